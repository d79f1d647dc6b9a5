package dev.throttlelab.diagnostic;

/** What a run found. Where the first argument is a cell, it is null for the only cell of a run. */
public enum FindingCode implements Code {
    CELLS_UNMEASURED("[{0,count} of {1,cell}][{2}The target] could not be measured in full."),
    GOALS_MISSED("[{0,count} of {1,cell}][{2}The target] missed a goal."),
    GOALS_MET("[{0,count} of {1,cell}][{2}The target] met every goal.[ There is too little data to be sure of "
            + "that in {3,cell}.]"),
    ARRIVALS_HID_THROTTLING(
            "[At {0}, ]evenly spaced load hid throttling that random arrivals exposed: at the same rate they "
                    + "took p99 from {4} to {5}[, and throttled periods from {6,percent} to {7,percent}]. Random "
                    + "requests bunch up and spend a period's quota early."),
    LIMIT_RAISED("[At {0}, ]raising the limit from {2} to {3} CPUs took p99 from {4} to {5}[, and throttled "
            + "periods from {6,percent} to {7,percent}][{8}; p99 can differ that much by chance]."),
    LIMIT_LIFTED("[At {0}, ]lifting the limit of {2} CPUs took p99 from {4} to {5}[, and throttled periods from "
            + "{6,percent} to {7,percent}][{8}; p99 can differ that much by chance]."),
    SETTING_CHANGED("[At {0}, ]changing {1} from {2} to {3} took p99 from {4} to {5}[, and throttled periods from "
            + "{6,percent} to {7,percent}][{8}; p99 can differ that much by chance]."),
    LIMIT_CHOSEN("[At {0}, ]choose {1}: p99 is {2,millis} on the busy node[ and {3,millis} on the quiet one], and "
            + "the other tenants get {4} CPUs. They get no clearly larger share from any other choice that "
            + "[{5}meets the goals][{6}has as short a tail].[ About as good: {7}.]"
            + "[ To get that share of the node, a pod needs a request of {8,plain} CPUs, and no limit below that.]"),
    NO_WORKING_CHOICE(
            "[At {0}, ]no choice of request and limit works: under each, at least {1,percent} of requests failed or timed out."),
    NO_LIMIT_CHOICE(
            "[At {0}, ]no choice of request and limit met the goals throughout. The nearest is {1}, with a p99 of up to {2,millis}."),
    LAB_RESULT("[{0}: ]{1}"),
    RUNTIME_THREADS_BUSY(
            "[At {0}, ]collector and compiler threads ({1}) took {2,percent} of the CPU time, which counts "
                    + "against any quota. A longer warm-up lets the compiler finish; a larger heap eases the collector."),
    STARTUP_THROTTLED("[At {0}, ]start-up took {1,millis} and was throttled in {2,percent} of its periods; readiness "
            + "checks must allow for that."),
    NODES_DIFFER("Trials ran on different kinds of node ({0}), so the nodes may explain a difference between cells."),
    RUN_TOO_SHORT("An interval for p99 needs {0,count} requests per cell, not {1,count}: with {2,trial} at {3} a "
            + "second, set load.duration to {4,plain}s or longer."),
    TOO_FEW_REPETITIONS(
            "An interval for p99 needs {0,count} requests per cell, not {1,count}: set repetitions to {2,plain} or more."),
    TRAFFIC_PEAKS(
            "[{5} ][At {0}, the][{6}The] traffic used {1} CPUs on average and {2} in its busiest second[, {3} times as much][{4}, even "
                    + "though the limit held that second down]."),
    LATENCY_MEASURED(
            "[At {0}, ]the p99 latency was {1} at {2} requests per second[ on average and {3} at the peak].[ Of all requests, "
                    + "{4,percent} did not succeed.][ Stage {5,plain} was the slowest, with a p99 of {6}.]"),
    TRAFFIC_NEEDS(
            "The smallest limit that [{0}met the goals][{1}was not throttled] is {2,plain} CPUs, {3} times the mean use[; "
                    + "{4,plain} CPUs, or {5} times, was too little][{6}; no smaller one was tried]."),
    TRAFFIC_NEEDS_MORE(
            "A limit of {2,plain} CPUs, {3} times the mean use, [{0}missed a goal][{1}was throttled]; no higher one was tried."),
    THROTTLING_BEGAN("[At {0}, ]throttling began at {1} requests per second, in stage {2,plain}."),
    THROTTLED_FROM_START(
            "[At {0}, ]the target was throttled from the start, at {1} requests per second; to see where that begins, "
                    + "start with a lower rate."),
    THROTTLING_NEVER_BEGAN(
            "[At {0}, ]throttling never began, up to {1} requests per second[, apart from {2,stray period}]."),
    SPIKE_RECOVERED(
            "[At {0}, ]latency took up to {3} s to return to normal after the spike to {1} requests per second in stage "
                    + "{2,plain}[, the longest of {4,spike}]."),
    SPIKE_NOT_RECOVERED(
            "[At {0}, ]latency did not return to normal in the {3} s after the spike to {1} requests per second in stage "
                    + "{2,plain}.");

    private final String template;

    FindingCode(String template) {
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
