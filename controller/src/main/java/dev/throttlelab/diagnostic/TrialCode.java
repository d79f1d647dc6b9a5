package dev.throttlelab.diagnostic;

import static dev.throttlelab.diagnostic.Severity.ERROR;
import static dev.throttlelab.diagnostic.Severity.WARNING;

/** Why a trial or a cell has no figures, and warnings about a trial, a cell or a run. */
public enum TrialCode implements Code {
    // Why a trial or a cell has no figures.
    TRIAL_FAILED(ERROR, "{0}"),
    IMAGE_CHANGED(
            ERROR, "{0} named more than one image during the run ({1}); name one by its digest, and start a new run"),
    LIMITS_UNREADABLE(ERROR, "the limits could not be read back from the cgroup"),
    SERVICE_LIMITS_UNREADABLE(ERROR, "the limits of {0} could not be read back from its cgroup"),
    LIMIT_NOT_APPLIED(ERROR, "the {0} was not applied: asked for {1}, the cgroup has {2}"),
    LIMIT_NOT_ENFORCED(ERROR, "the CPU limit was accepted but not enforced: the target used {0} CPUs of {1}"),
    SERVICE_LIMIT_NOT_ENFORCED(ERROR, "the CPU limit of {2} was accepted but not enforced: it used {0} CPUs of {1}"),
    PARENT_QUOTA_TIGHTER(ERROR, "a parent cgroup allows only {0} CPUs, less than the limit of {1,plain}"),
    SERVICE_PARENT_QUOTA_TIGHTER(
            ERROR, "a parent cgroup of {2} allows only {0} CPUs, less than its limit of {1,plain}"),
    DRIVER_EXHAUSTED(ERROR, "the driver ran out of {0}"),
    DRIVER_FELL_BEHIND(ERROR, "the driver fell behind: its p99 lag was {0,millis} against a p99 latency of {1,millis}"),
    PROBE_LATE(ERROR, "the probe read the counters {0,millis} late"),
    TRIALS_MISSING(ERROR, "only {0,count} of {1,trial} finished"),

    // Warnings about a trial or a cell.
    QUOTA_ROUNDED(WARNING, "the runtime rounded the quota up from {0,plain} ms to {1,plain} ms"),
    EXCLUSIVE_CPUS(
            WARNING,
            "the node gave the target CPUs of its own ({0}) in place of a quota, as a static CPU manager does"),
    MEMORY_LIMIT_UNASKED(
            WARNING,
            "the target had a memory limit of {0,count} MiB that the plan does not set, as from a LimitRange; a runtime may size its heap by it"),
    SERVICE_MEMORY_LIMIT_UNASKED(
            WARNING,
            "the service {1} had a memory limit of {0,count} MiB that neither the plan nor its files set; a runtime may size its heap by it"),
    PARENT_QUOTA(WARNING, "a parent cgroup allows only {0} CPUs, so the target was not unlimited"),
    SERVICE_PARENT_QUOTA(WARNING, "a parent cgroup allows only {0} CPUs, so the service {1} was not unlimited"),
    FROZEN_BY_PARENT(
            WARNING,
            "the quota of a parent cgroup[ ({0} CPUs)] froze the target, which its throttled periods leave "
                    + "out; go by frozen time"),
    NOTHING_SUCCEEDED(WARNING, "no request succeeded"),
    REQUESTS_FAILED(WARNING, "{0,percent} of requests did not succeed, and count as the timeout"),
    UNAUTHORIZED_AFTER_SETUP(
            WARNING,
            "{0,request} got status 401 after the setup had succeeded[, and none in the window's first {1} s]; if its token or session expires, set load.setup_every below that lifetime[{2}, less the longest journey: one stays in the session of its cookies]"),
    RENEWAL_FAILED(WARNING, "load.setup_every failed {0,time}, so the load went on with older values: {1}"),
    JOURNEYS_NOT_UNDER_WAY(
            WARNING,
            "the window opens before journeys reach their last steps, so it holds less load than the rate says; set load.warmup to {0}s or more"),
    STEPS_NOT_SENT(
            WARNING,
            "{0,percent} of the steps were not sent, since an earlier step failed[{1}; with that much less load, the other figures are too good]"),
    TOO_FEW_REQUESTS(WARNING, "too few requests for a steady {0}: only {1,count}"),
    DRIVER_LAG(WARNING, "the driver's p99 lag was {0} ms, which counts as latency"),
    NO_EPOLL(WARNING, "the driver had no native epoll, so it timed requests to the millisecond"),
    STEAL_TIME(WARNING, "steal time: the hypervisor took {0,percent} of the machine"),
    CLOCKS_UNCERTAIN(WARNING, "the agents' clocks are matched only to {0} ms, which blurs the frozen share"),
    STILL_WARMING_UP(
            WARNING,
            "CPU per request was still falling, from {0} to {1} ms[, although auto had ended the warm-up after {2} s]; set load.warmup to a longer time[{3}, or to auto]"),
    WARMUP_UNSETTLED(WARNING, "the target was still warming up after {0} s; raise load.max_warmup"),
    QUOTA_NOT_LIFTED(WARNING, "the warm-up ran under the quota of {0}, which could not be lifted; a JIT is slow there"),
    STRAINED_BY_WARMUP(
            WARNING,
            "after the fast warm-up, requests failed more often or cost over twice as much as before it; set load.fast_warmup to false"),
    TRIAL_RETRIED(WARNING, "a trial was {0} and was run again: {1}"),
    INTERVAL_OPTIMISTIC(
            WARNING, "the p99 interval is too narrow to trust, since the target used {0,percent} of the CPU allowed"),
    INTERVAL_OPTIMISTIC_AT_PEAK(
            WARNING,
            "the p99 interval may be too narrow, since the busiest second used {0,percent} of the CPU allowed"),
    CELL_NODES_DIFFER(WARNING, "its trials ran on different kinds of node: {0}"),
    BACKLOG_GROWING(
            WARNING,
            "the target did not keep up: median latency rose from {0} to {1} ms through the window, and a longer one would be worse"),
    GOAL_ON_FAILURES(WARNING, "goal {0} is missed because too many requests did not succeed"),
    GOAL_UNCERTAIN(
            WARNING,
            "goal {0} could go either way: its 95% interval reaches both sides of the goal[{1}, and has no "
                    + "upper bound]"),
    GOAL_WITHOUT_TODAY(
            WARNING,
            "goal {0} has no bound, so it is not met: under today's limits too many requests failed, or none was measured"),
    GOAL_UNMEASURED(WARNING, "goal {0} could not be measured, so it is not met"),

    // Warnings about a run.
    TRIAL_UNREADABLE(WARNING, "{0}"),
    CORES_UNLIKE(
            WARNING,
            "the CPUs {0} are efficiency cores, on which the same work takes more of a quota, and targets could run on both kinds; set limits.cpuset to {1}"),
    STACK_CHANGED(WARNING, "unlike what its files say, the stack ran {0}"),
    IMAGES_DIFFER(WARNING, "trials ran different images from {0} ({1}); name one by its digest"),
    RUN_UNFINISHED(WARNING, "this run is not finished; `throttlelab resume` runs what is missing");

    private final Severity severity;
    private final String template;

    TrialCode(Severity severity, String template) {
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
