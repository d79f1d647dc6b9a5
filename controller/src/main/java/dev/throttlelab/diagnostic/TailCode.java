package dev.throttlelab.diagnostic;

/** What causes a tail. The first argument is the cell, or null for the only cell of a run. */
public enum TailCode implements Code {
    TAIL_QUOTA("[At {0}, ]the quota causes the tail: p99 is {1,millis}[, and would be about {2,millis} without "
            + "the limit]. The slowest 1% of requests spent {3,percent} of their time frozen[, though the "
            + "target used only {4,percent} of its quota on average]. Raise the limit."),
    TAIL_QUOTA_EXHAUSTED("[At {0}, ]the quota causes the tail: the target used {3,percent} of it, so a backlog drains "
            + "slowly or never. The slowest 1% of requests spent {1,percent} of their time frozen[, and p99 "
            + "would be about {2,millis} without the limit]. Raise the limit."),
    TAIL_CPU_WAIT("[At {0}, ]a busy CPU causes the tail (p99 {1,millis}). The slowest 1% of requests spent "
            + "{2,percent} of their time waiting while other processes had the CPU. Give the target CPUs of its "
            + "own or a quieter machine[{3}; a higher limit will not help]."),
    TAIL_OWN_WORK("[At {0}, ]the target's own work causes the tail (p99 {1,millis}[, and about {3,millis} without "
            + "the limit]). While the slowest 1% of requests were open, it was running for {2,percent} of the "
            + "time. Make that work cheaper[, starting with {4}], or spread it over more workers and CPUs."),
    TAIL_OWN_WORK_BELOW_FREEZES(
            "[At {0}, ]the target's own work sets p99 ({1,millis}, and about {3,millis} without the limit). "
                    + "Beyond p99 the quota matters more: the slowest 1% of requests spent {2,percent} of their time frozen."),
    TAIL_WAITING("[At {0}, ]waiting causes the tail (p99 {1,millis}[, and about {3,millis} without the limit]).[ "
            + "While the slowest 1% of requests were open, the target was idle for {2,percent} of the time.] "
            + "Look for a dependency, a lock, a timer or too few workers[{4}; a higher limit will not help]."),
    TAIL_DRIVER("[At {0}, ]the driver causes much of the tail (p99 {1,millis}): it sent requests {2,millis} late "
            + "at p99. Give it a CPU of its own or a quieter machine."),
    TAIL_DRIVER_STALLED("[At {0}, ]stalls of the driver or its machine cause much of the tail (p99 {1,millis}). The "
            + "slowest 1% of requests lost {2,percent} of their time to them[, and {3,percent} to steal time]. "
            + "Give the driver a CPU of its own or a quieter machine."),
    TAIL_STEAL("[At {0}, ]steal time causes much of the tail (p99 {1,millis}). The slowest 1% of requests lost "
            + "{2,percent} of their time to the hypervisor's pauses. Measure on a quieter machine."),
    TAIL_FAILURES("[At {0}, ]the tail is made of requests that did not succeed."),
    TAIL_FROZEN("[At {0}, ]the slowest 1% of requests spent {1,percent} of their time frozen by the quota[, "
            + "though the target used only {2,percent} of it on average].[{3} The target used nearly all of "
            + "its quota, so a backlog drains slowly or never.]"),
    TAIL_UNKNOWN("[At {0}, ]throttling is not the main cause of the tail (p99 {1,millis}): [{2}there is no "
            + "quota][it would be about {3,millis} without the limit]. The measurements do not show what is."),
    STACK_QUOTA("[At {0}, ]the quota of {1} causes the tail[: p99 is {2,millis}][, and would be about {3,millis} "
            + "without that limit]. The slowest 1% of requests spent {4,percent} of their time in its freezes.[ It used "
            + "{5,percent} of its quota, so a backlog drains slowly or never.] Raise the limit of {1}."),
    STACK_QUOTAS("[At {0}, ]the quotas of {1} share the blame for the tail[: p99 is {2,millis}][, and would be about "
            + "{3,millis} without those limits]. Raise them, in that order."),
    STACK_UNDECIDED(
            "[At {0}, ]the evidence does not decide whether the quota of {1} causes the tail[ (p99 {2,millis})]. "
                    + "Slow requests overlap freezes, but nothing shows that they waited for them. Lift one limit at a time to find out."),
    STACK_OWN_WORK(
            "[At {0}, ]the work of {1} itself causes the tail[ (p99 {2,millis})], not a quota. While the slowest 1% "
                    + "of requests were open, it was running for {3,percent} of the time.[ Make that work cheaper, starting with {4}.]"),
    STACK_CPU_WAIT("[At {0}, ]a busy CPU causes the tail[ (p99 {2,millis})], not a quota: {1} waited while other "
            + "processes had the CPU. Use more CPUs or a quieter machine."),
    STACK_NO_QUOTA(
            "[At {0}, ]no service's quota causes the tail (p99 {1,millis}).[{2} The services were mostly idle while "
                    + "the slowest 1% of requests were open. Look for a lock, a timer, a disk or an outside dependency.]"),
    SERVICE_CLEARED("[At {0}, ]the quota of {1} delays no request[, though it ran out in {2,percent} of its periods]."),
    SERVICE_MINOR("[At {0}, ]the quota of {1} matters little[: without it, p99 would be about {2,millis}]."),
    SERVICE_UNDECIDED("[At {0}, ]the evidence does not decide whether the freezes of {1} delay requests too."),
    REQUEST_MAKES_TAIL("[At {0}, ]most of the slowest 1% of requests are {1} requests."),
    REQUEST_HURT_MOST("[At {0}, ]the limit hurts the request {1} most: its p99 is {2,millis}, and would be about "
            + "{3,millis} without it.");

    private final String template;

    TailCode(String template) {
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
