package dev.throttlelab.report.metrics;

import java.util.Locale;

/** A figure that is exported. Each format has its own convention for units, so times are kept in milliseconds here. */
public enum Metric {
    VALID(false, "1 if the cell was measured. Otherwise it has no other figures."),
    GOALS_MET(false, "1 if the cell met every goal."),
    LATENCY_P50(true, "Median latency, from the time at which a request was due."),
    LATENCY_P99(true, "99th percentile of latency. A request that did not succeed counts as the timeout."),
    ERROR_RATIO(false, "Share of the requests that did not succeed."),
    CPU_PER_REQUEST(true, "CPU time for each answered request."),
    THROTTLED_PERIODS_RATIO(false, "Share of the periods in which the quota ran out."),
    LAB_HEADLINE(false, "The headline figure of a lab, in its own unit."),
    ANSWER_CONFIRMED(false, "1 if the search confirmed an answer."),
    ANSWER_CPUS(false, "The confirmed smallest limit that meets the goals."),
    ANSWER_RATE(
            false,
            "The confirmed highest rate that meets the goals, in requests per second, or in journeys if the plan has them."),
    REGRESSED(false, "1 if the cell regressed against its baseline."),
    INCONCLUSIVE(false, "1 if the comparison with the baseline was not decided."),
    LATENCY_P99_CHANGE_RATIO(false, "The 99th percentile over that of the baseline."),
    CPU_PER_REQUEST_CHANGE_RATIO(false, "CPU time for each request over that of the baseline.");

    final boolean isTime;
    final String help;

    Metric(boolean isTime, String help) {
        this.isTime = isTime;
        this.help = help;
    }

    String key() {
        return name().toLowerCase(Locale.ROOT);
    }
}
