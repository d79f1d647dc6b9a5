package dev.throttlelab.diagnostic;

/** Warnings about a load that a k6 script sent. */
public enum K6Code implements Code {
    K6_CLOSED_LOOP(
            "the k6 script is a closed loop ({0}): it sends less when the service freezes, which hides the tail, so it"
                    + " confirms no limit; use the executor constant-arrival-rate or ramping-arrival-rate"),
    GOAL_ON_CLOSED_LOOP("goal {0} is not met, since a closed loop cannot show that it is"),
    K6_DROPPED("k6 had no free user for {0,iteration}, whose requests count as dropped; if the service was keeping up,"
            + " raise the script's preAllocatedVUs"),
    K6_LAG("k6's p99 lag was {0} ms: it began iterations that late, and the latency leaves that out"),
    K6_THREW("the k6 script threw an error in {0,iteration}, and each counts as a failed request[: {1}]"),
    K6_CHECKS_FAILED("{0,check} of the k6 script failed; that does not count against the requests"),
    K6_ELSEWHERE("the figures leave out {0,request} that the k6 script sent to other addresses than BASE_URL");

    private final String template;

    K6Code(String template) {
        this.template = template;
    }

    @Override
    public Severity severity() {
        return Severity.WARNING;
    }

    @Override
    public String template() {
        return template;
    }
}
