package dev.throttlelab.diagnostic;

/** The first lines of a watch of several targets. */
public enum FleetCode implements Code {
    FLEET_HARMED("Throttling harms {0,count} of {1,container}. The worst is {2}."
            + "[ For {3,count} of them the limit is a parent's.][ There is no verdict on {4,count}.]"),
    FLEET_UNHARMED("Throttling harms none of {0,container}.[ There is no verdict on {1,count} more.]"),
    FLEET_USUAL_ALERT("The usual alert, at over {0,percent} of periods throttled, would flag {1,container}"
            + "[, {2,count} of them harmless].[ It would miss {3,count} of the harmed.]"),
    FLEET_SPARE("Of {1} CPUs of limits, {0} could be given back, if the traffic watched is the busiest."
            + "[ That leaves out {2,container} for which no limit is named.]"),
    FLEET_CONTENDED("Waiting for a CPU delays {0,container}. A higher limit would not help; a higher request, or a "
            + "less busy node, would.");

    private final String template;

    FleetCode(String template) {
        this.template = template;
    }

    @Override
    public Severity severity() {
        return Severity.INFO;
    }

    @Override
    public String template() {
        return template;
    }
}
