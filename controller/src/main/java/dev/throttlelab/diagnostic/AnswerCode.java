package dev.throttlelab.diagnostic;

import static dev.throttlelab.diagnostic.Severity.INFO;
import static dev.throttlelab.diagnostic.Severity.WARNING;

/** A search's answer. A value that was tried is given with its unit. */
public enum AnswerCode implements Code {
    ANSWER_CONFIRMED(INFO, "{0} met {1}, confirmed on {2,count} requests that the search had not seen."),
    ANSWER_CONFIRMED_BY_STARTS(
            INFO,
            "{0} met {1}, confirmed on [{2,fresh start}][{3,separate window}] with {4,count} requests in {5,millis}."),
    ANSWER_UNCERTAIN(
            WARNING,
            "{0} met {1}, but is not confirmed: the 95% interval does not stay within the goals, and no looser value is left to try."),
    ANSWER_UNMEASURABLE(WARNING, "{0} met {1}, but is not confirmed: the confirmation could not be measured."),
    ANSWER_OUT_OF_BUDGET(
            WARNING,
            "{0} met {1}, but is not confirmed: the budget ran out. It needs about {2} longer, so a "
                    + "search.budget of at least {3}. To continue, run `throttlelab resume --budget`."),
    ANSWER_STOPPED(
            WARNING,
            "{0} met {1}, but is not confirmed: that takes more trials than the run has; `throttlelab resume`"
                    + " continues it."),
    BINDING_GOAL(INFO, "The hardest goal to meet is {0}."),
    BOUND_BY_DEMAND(
            INFO,
            "Nothing tighter was tried: the load needs {0} CPUs on average, and with less its backlog would "
                    + "keep growing."),
    STARTS_UNSETTLED(
            WARNING,
            "The search left out {0,fresh start} in which CPU per request was still falling. Later starts "
                    + "warmed up for longer."),
    MISSED_ON_FRESH_STARTS(WARNING, "No answer: {0} missed {1} over {2,fresh start}."),
    MORE_QUOTA_CANNOT_HELP(
            INFO,
            "More quota cannot help: at {0} the target was throttled in {1,percent} of periods, which does not explain its tail."),
    MISSED_BY_DEMAND(INFO, "The load needs {0} CPUs on average, which leaves none to work off a backlog; {1}."),
    ANSWER_IS_MEAN_RATE(
            INFO, "That is the mean rate: the plan's traffic times {0}, with a peak of {1} requests per second."),
    ANSWER_IS_MEAN_JOURNEY_RATE(
            INFO, "That is the mean rate: the plan's traffic times {0}, with a peak of {1} journeys per second."),
    ANSWER_OVER_MEAN_USE(INFO, "That is {0} times the {1} CPUs that this traffic uses on average."),
    NEAREST_MISS(INFO, "The nearest value that missed is {0}: {1}."),
    MET_WITHOUT_MARGIN(INFO, "{0} met the goals too, but too narrowly to be sure."),
    RANGE_ENDED(INFO, "The range ends at {0}, so nothing beyond that was tried."),
    ALL_AT_LEAST(
            INFO,
            "Nothing under {0} was tried: there each service has 1.2 times its mean use, or the lowest limit in range."),
    LIMIT_KEPT(
            INFO,
            "{0} keeps its limit: its use of the CPU was not seen to follow the requests, so the goals cannot tell what it needs."),
    SCALES_SOONER(
            WARNING,
            "The request of {0} falls with its limit, so its autoscaler will add replicas sooner. To keep the saving, raise its target for CPU."),
    TODAY_UNKNOWN(
            WARNING,
            "No answer: under today's limits too many requests failed, or none was measured, so a goal against today has no bound. Write one, such as p99 < 100ms."),
    MISSED_BY_OTHER_SERVICE(
            INFO,
            "The quota of {0} causes the tail, and this search leaves it alone; raise it, or name it in search.services."),
    NO_MISS_SEEN(INFO, "No value that was tried missed the goals, so a much tighter one may meet them too."),
    SEARCH_STOPPED(
            WARNING, "No answer yet: the run stopped before the search ended; `throttlelab resume` continues it."),
    SEARCH_OUT_OF_BUDGET(WARNING, "No answer: the budget ran out before a value was seen to meet the goals."),
    SEARCH_UNMEASURABLE(WARNING, "No answer: a trial that the search needs could not be measured."),
    NOTHING_IN_RANGE(
            WARNING, "Nothing in range ([{0,plain} to {1}][{2} or more]) meets the goals: even {3} missed {4}."),
    VALUE_UNMEASURABLE(WARNING, "{0} could not be measured, so it neither met nor missed the goals[: {1}]"),
    MISSED_BY_OWN_CPU(INFO, "One request's CPU time, {0,millis}, already exceeds the goal {1}."),
    MISSED_BY_FAILURES(INFO, "{0,percent} of requests failed ({1}), and a failure counts as the timeout."),
    MISSED_WITHOUT_COUNTERS(INFO, "Without the target's counters the cause is unknown; if it is the load, {0}."),
    MISSED_BY_QUOTA(
            INFO,
            "The slowest requests spent {0,percent} of their time frozen by the quota, which causes the tail; {1}."),
    MISSED_BY_MACHINE(
            INFO,
            "[{0}Other processes kept the target off the CPU][{1}The driver sent requests late]; try a quieter machine."),
    MISSED_BY_STEAL(
            INFO,
            "The hypervisor's pauses account for {0,percent} of the slowest requests' time; try a quieter machine."),
    MISSED_BY_BUSY_CPUS(
            INFO,
            "The load keeps {0} of {1,CPU} busy, so requests queue for one; it needs more cores or more "
                    + "replicas."),
    MISSED_BY_WAITING(
            INFO,
            "The slowest requests waited while the target stood idle: look for pauses, locks and slow dependencies."),
    MISSED_BY_OTHER_CAUSE(
            INFO,
            "The quota is not the main cause: the target used {0} CPUs and was throttled in {1,percent} of "
                    + "periods. Look at its threads, its locks and what it waits for."),
    MISSED_BY_STARTUP(INFO, "The target starts too slowly; give it limits.startup_cpus, or a longer startup goal."),
    MISSED_BY_CONTENTION(
            INFO, "The other tenants kept the target off the CPU; raise its request, or give it CPUs of its own."),
    RAISE_LIMIT(INFO, "raise limits.cpus, or remove it"),
    WIDEN_CPU_RANGE(INFO, "raise search.to, or add replicas"),
    WIDEN_RATE_RANGE(INFO, "lower search.from, or raise the limit"),
    IN_THE_MODEL(INFO, "In the model: {0}"),
    ALTERNATIVE(INFO, "With {0}, the model expects a {1} of {2,millis} in place of {3,millis}; this was not measured."),
    UNMEASURED_ALTERNATIVE(
            INFO,
            "Not measured: with {0}, the model expects a {1} of {2,millis}[ ({5})] in place of [{4}the measured ]{3,millis}."),
    BURST_ALLOWANCE(INFO, "a burst allowance of {0,millis}"),
    SHORTER_PERIOD(INFO, "a period of {0,millis}[{1} and no burst]"),
    FEWER_THREADS(INFO, "{0,worker thread}"),
    WHOLE_CPUS(INFO, "{0,whole CPU} and no quota[{1} for each replica]");

    private final Severity severity;
    private final String template;

    AnswerCode(Severity severity, String template) {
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
