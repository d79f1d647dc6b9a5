package dev.throttlelab.diagnostic;

import static dev.throttlelab.diagnostic.Severity.INFO;
import static dev.throttlelab.diagnostic.Severity.WARNING;

/** What a watch says. */
public enum WatchCode implements Code {
    WATCH_NO_LIMIT(INFO, "It has no CPU limit, so it was not throttled. It used {0} CPUs on average."),
    WATCH_NOT_THROTTLED(
            INFO,
            "It was never throttled[ under its limit of {2,plain} CPUs][ under a parent's limit of {3,plain} CPUs]. It used {0} CPUs on average[, which is {1,percent} of its limit]."),
    WATCH_THROTTLING_MATTERS(
            INFO,
            "It is throttled[ under its limit of {6,plain} CPUs][ under a parent's limit of {7,plain} CPUs], and that matters: it stood still for {1,percent} of the time, and for up to {2,millis} at once"
                    + "[ (the kernel counts {0,percent} of periods)]. Freezes of over {3,millis} took {4,percent} of the time in which it had work."),
    WATCH_THROTTLING_HARMLESS(
            INFO,
            "It is throttled[ in {0,percent} of periods][ under its limit of {6,plain} CPUs][ under a parent's limit of {7,plain} CPUs], but that does not reach p99: it stood still for {1,percent} of the time. "
                    + "[{5}No freeze was longer than {3,millis}.][Freezes of over {3,millis} took {4,percent} of the time in which it had work; the longest was {2,millis}.]"),
    WATCH_THROTTLED_BETWEEN(
            INFO,
            "It is throttled[ in {0,percent} of periods][ under its limit of {6,plain} CPUs][ under a parent's limit of {7,plain} CPUs], and stood still for between {1,percent} and {2,percent} of the time. "
                    + "[{3}That matters.][{4}That does not reach p99.][{5}Only finer samples can say whether that matters.]"),
    WATCH_NEVER_CATCHES_UP(
            INFO,
            "It is throttled in {0,percent} of periods under a limit of {1,plain} CPUs, and that matters: each freeze is short, but it never catches up with its work."),
    WATCH_CONTENDED(
            INFO,
            "It is contended: its threads waited {0,millis} for a CPU, and ran for {1,millis}. No quota caused that wait."),
    WATCH_KEEP_LIMIT(
            INFO,
            "No limit is named, since waiting for a CPU hides its bursts. Give it a higher request or a less busy node, and watch again."),
    WATCH_NO_VERDICT(INFO, "There is no verdict, since it could not be read[: {0}]."),
    WATCH_ALONE(
            INFO,
            "No limit is named, since a survey once a second does not show how bunched its work is. Watch it alone for one."),
    LIMIT_RESTS_ON(
            INFO,
            "That limit rests on {0,millis} of traffic[ after {1}], whose busiest second used {2} CPUs. Busier traffic needs more."),
    SURVEYED_LIMIT(
            INFO,
            "Set a limit of {0,plain} CPUs, which includes a margin. It would hold even if the work of its busiest second all came in one period."),
    TAIL_FROZEN_BETWEEN(
            INFO,
            "The slowest 1% of requests spent between {0,percent} and {1,percent} of their time frozen. The log has whole seconds; "
                    + "for the exact share and the cause, log milliseconds, as nginx's $msec does."),
    SMALLEST_LIMIT(
            INFO,
            "[Set a limit of {4,plain} CPUs, which includes a margin. ]Without a margin, the model needs "
                    + "[{3}at least ]{0,plain} CPUs to keep the added delay within {1,millis} at p99. The mean use is "
                    + "{2} CPUs.[{3} The freezes hide how bunched the demand is, so watch again under the higher limit.]"),
    WATCH_CHILDREN_THROTTLED(
            INFO,
            "Groups beneath it were throttled: {0}[; and {1,count} more]. [{2}It has no CPU limit of its own. ][Its own limit is {3,plain} CPUs. ]"
                    + "Watch a throttled group itself to learn whether that matters, and what limit it needs."),
    WATCH_CHILD(INFO, "{0} in {1,percent} of periods, under {2,plain} CPUs"),
    WATCH_HELD_BY_PARENT(
            INFO,
            "The limit of a parent cgroup[, {0,plain} CPUs,] held it back, which hides how much it needs. Raise that limit, and watch again."),
    WATCH_TOO_LITTLE_WORK(
            INFO, "It did too little work to name a limit. Watch it for longer, or while it has its usual traffic."),
    LOG_COVERS_PART(
            WARNING,
            "the log has no requests for a part of the watch that took {0,percent} of the CPU time; latency and CPU per request are of the rest"),
    WATCH_SATURATED(
            INFO,
            "It used {0,percent} of its limit, which hides how much it needs. Double the limit, and watch again."),
    SAMPLES_COARSE(
            WARNING,
            "the samples are too far apart to show a freeze ({0,millis} on average). Frozen time has only "
                    + "bounds, [{1}the log cannot be set against freezes, ]and no limit is named. Sample every 5 to 20 "
                    + "ms."),
    SAMPLES_CUT(WARNING, "left out line {0,plain} of the samples, the last, which is cut short"),
    SAMPLES_UNREADABLE(
            WARNING,
            "left out {0,line} of the samples that could not be read, or that the lines around contradict: {1}[{2} and more]"),
    SAMPLES_RESET(
            WARNING,
            "the counters were reset {0,time}, first at line {1,plain} of the samples; the interval across each reset counts as idle"),
    // Only stored watches have these two.
    CORES_ASSUMED(
            WARNING,
            "the samples are taken to be from {0,core}, as this machine has; frozen time and the model depend on that, so give --cores"),
    KERNEL_ASSUMED(
            WARNING,
            "the samples are taken to be from a kernel before 6.6, where throttled time that little work follows is not a freeze; on a later one frozen time is then too low, so give --kernel"),
    WHAT_IF_SAMPLED(
            WARNING,
            "the model replays evenly spaced pieces that make up {0,percent} of the recording, so it can miss a rare burst"),
    LOG_UNUSABLE(WARNING, "the log was left out: {0}"),
    LOG_UNTIMED(WARNING, "left out {0,request} of the log without a duration"),
    LOG_TOO_LONG(WARNING, "only the first {0,request} of the log were read"),
    LOG_OUTSIDE_WATCH(
            WARNING,
            "no request of the log arrived while the samples were taken; check its time zone, and that both are on one clock"),
    LOG_CLOCK_DIFFERS(
            WARNING,
            "the log was not set against the freezes, because {0,request} in it ended while the target was "
                    + "frozen. Check its clock and --stamp, and that it is this service's log"),
    LOG_INSIDE_LIMIT(
            WARNING,
            "hardly any logged request arrived during a freeze, so the log is written inside the limit and leaves out the wait before a request is read. "
                    + "Clients see a worse tail; a proxy's log shows it"),
    WATCH_INTERRUPTED(WARNING, "the watch was interrupted after {0,millis}"),
    WATCH_RESTARTED(WARNING, "the watch ended after {0,millis}, because the target restarted"),
    WATCH_GONE(WARNING, "the watch ended after {0,millis}, because the target stopped or was removed"),
    WATCH_LIMIT_CHANGED(
            WARNING,
            "the watch ended after {0,millis}, because the target's CPU limit changed; up to 5 s of it are under the new one"),
    WATCH_BROKEN(WARNING, "the watch ended after {0,millis}: {1}"),
    WATCH_PROBE_GAP(WARNING, "part of the watch is missing from this target's figures, since {0}"),
    WATCH_UNFINISHED(
            WARNING, "this watch did not finish; `throttlelab watch --samples` reads the samples.csv in its folder");

    private final Severity severity;
    private final String template;

    WatchCode(Severity severity, String template) {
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
