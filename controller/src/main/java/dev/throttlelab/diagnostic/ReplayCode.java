package dev.throttlelab.diagnostic;

import static dev.throttlelab.diagnostic.Severity.INFO;
import static dev.throttlelab.diagnostic.Severity.WARNING;

/** How a replayed log was read. The first argument is its id, or null for the only log of a run. */
public enum ReplayCode implements Code {
    REPLAY_READ(
            INFO,
            "The log[ {0}] has {1,request} to replay over {2} s[, under {3,name}][{4}, with no paths: the plan's "
                    + "own are sent][{6}, and each begins one of the plan's journeys].[{5} Logged durations were subtracted from the times.]"),
    LOG_FIELDS(INFO, "The log[ {0}] was read as {1}."),
    REPLAY_WHOLE_SECONDS(
            INFO,
            "The log[ {0}] has whole seconds, so each second's requests are spread at random. Bunching under a "
                    + "second is unknown, and would throttle more."),
    REPLAY_DURATION_UNUSED(
            INFO,
            "The log[ {0}] has a number that may be a duration, but no unit, so its times are taken as arrivals. "
                    + "Apache's are; for times of completion, give load.replay the log's format."),
    REPLAY_LINES_SKIPPED(WARNING, "skipped {1,line} of the log[ {0}] that could not be read, first at line {2,plain}"),
    LOG_DURATION_UNREADABLE(
            WARNING,
            "the log[ {0}] has durations that are not numbers, first at line {1,plain}; they count as unknown"),
    REPLAY_METHODS_SKIPPED(
            WARNING,
            "skipped {1,request} of the log[ {0}] with other methods, so the load is lighter than it was; "
                    + "load.replay takes methods to send them"),
    REPLAY_EARLY_SKIPPED(
            WARNING, "skipped {1,request} that arrived before the log[ {0}] began, as a long stream or download does"),
    REPLAY_UPGRADES_SKIPPED(WARNING, "skipped {1,request} of the log[ {0}] that switched protocol, as WebSocket does");

    private final Severity severity;
    private final String template;

    ReplayCode(Severity severity, String template) {
        this.severity = severity;
        this.template = template;
    }

    @Override
    public Severity severity() {
        return severity;
    }

    @Override
    public String template() {
        return template;
    }
}
