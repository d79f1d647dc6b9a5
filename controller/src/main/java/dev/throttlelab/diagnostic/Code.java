package dev.throttlelab.diagnostic;

import static dev.throttlelab.diagnostic.Severity.ERROR;
import static dev.throttlelab.diagnostic.Severity.INFO;
import static dev.throttlelab.diagnostic.Severity.WARNING;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Every diagnostic, with its wording. Reword freely; but trials store a code's name and its arguments in order, so
 * neither may change once released.
 *
 * <p>{@code {0}} is the first argument. A number has three significant digits unless a style follows: {@code {0,millis}},
 * {@code percent}, {@code plain}, {@code count}, or a noun to count, as in {@code {0,trial}}. A part in square brackets
 * is left out when an argument in it is null or false; a boolean prints nothing. A template that opens with
 * {@code [At {0}, ]} starts with a capital when that part is left out.
 */
public enum Code {
    // Why a trial or a cell has no figures.
    TRIAL_FAILED(ERROR, "{0}"),
    LIMITS_UNREADABLE(ERROR, "the limits could not be read back from the cgroup"),
    LIMIT_NOT_APPLIED(ERROR, "the {0} was not applied: asked for {1}, the cgroup has {2}"),
    LIMIT_NOT_ENFORCED(ERROR, "the CPU limit was accepted but not enforced: the target used {0} CPUs of {1}"),
    PARENT_QUOTA_TIGHTER(ERROR, "a parent cgroup allows only {0} CPUs, less than the limit of {1,plain}"),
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
    PARENT_QUOTA(WARNING, "a parent cgroup allows only {0} CPUs, so the target was not unlimited"),
    FROZEN_BY_PARENT(
            WARNING,
            "the quota of a parent cgroup[ ({0} CPUs)] froze the target, which its throttled periods leave "
                    + "out; go by frozen time"),
    NOTHING_SUCCEEDED(WARNING, "no request succeeded"),
    REQUESTS_FAILED(WARNING, "{0,percent} of requests did not succeed, and count as the timeout"),
    TOO_FEW_REQUESTS(WARNING, "too few requests for a steady {0}: only {1,count}"),
    DRIVER_LAG(WARNING, "the driver's p99 lag was {0} ms, which counts as latency"),
    NO_EPOLL(WARNING, "the driver had no native epoll, so it timed requests to the millisecond"),
    STEAL_TIME(WARNING, "steal time: the hypervisor took {0,percent} of the machine"),
    CLOCKS_UNCERTAIN(WARNING, "the agents' clocks are matched only to {0} ms, which blurs the frozen share"),
    STILL_WARMING_UP(
            WARNING, "CPU per request was still falling, from {0} to {1} ms; lengthen load.warmup, or set it to auto"),
    WARMUP_UNSETTLED(WARNING, "the target was still warming up after {0} s; raise load.max_warmup"),
    TRIAL_RETRIED(WARNING, "a trial was {0} and was run again: {1}"),
    INTERVAL_OPTIMISTIC(WARNING, "the p99 interval is optimistic at {0,percent} of the CPU allowed"),
    INTERVAL_OPTIMISTIC_AT_PEAK(
            WARNING, "the p99 interval may be optimistic: the busiest second used {0,percent} of the CPU allowed"),
    CELL_NODES_DIFFER(WARNING, "its trials ran on different kinds of node: {0}"),
    BACKLOG_GROWING(
            WARNING,
            "the target did not keep up: median latency rose from {0} to {1} ms through the window, and a longer one would be worse"),
    GOAL_ON_FAILURES(WARNING, "goal {0} is missed because it lands on requests that did not succeed"),
    GOAL_UNCERTAIN(
            WARNING, "goal {0} could go either way: its 95% interval straddles the goal[{1}, having no upper bound]"),
    GOAL_UNMEASURED(WARNING, "goal {0} could not be measured, so it is not met"),

    // Warnings about a run.
    TRIAL_UNREADABLE(WARNING, "{0}"),
    CORES_UNLIKE(
            WARNING,
            "the CPUs {0} are efficiency cores, on which the same work takes more of a quota, and targets could run on both kinds; set limits.cpuset to {1}"),
    IMAGES_DIFFER(WARNING, "trials ran different images under the name {0} ({1}); name one by its digest"),
    RUN_UNFINISHED(WARNING, "this run is not finished; `throttlelab resume` runs what is missing"),

    // Findings. Where the first argument is a cell, it is null for the only cell of a run.
    CELLS_UNMEASURED(INFO, "[{0,count} of {1,cell}][{2}The only cell] could not be measured in full."),
    GOALS_MISSED(INFO, "[{0,count} of {1,cell}][{2}The only cell] missed a goal."),
    GOALS_MET(
            INFO,
            "[{0,count} of {1,cell}][{2}The only cell] met every goal[, but that is not established for {3,cell}]."),
    ARRIVALS_HID_THROTTLING(
            INFO,
            "[At {0}, ]evenly spaced load hid throttling that random arrivals exposed: at the same rate they "
                    + "took p99 from {4} to {5}[, and throttled periods from {6,percent} to {7,percent}]. Random "
                    + "requests bunch up and spend a period's quota early."),
    LIMIT_RAISED(
            INFO,
            "[At {0}, ]raising the limit from {2} to {3} CPUs took p99 from {4} to {5}[, and throttled "
                    + "periods from {6,percent} to {7,percent}][{8}; p99 can differ that much by chance]."),
    LIMIT_LIFTED(
            INFO,
            "[At {0}, ]lifting the limit of {2} CPUs took p99 from {4} to {5}[, and throttled periods from "
                    + "{6,percent} to {7,percent}][{8}; p99 can differ that much by chance]."),
    SETTING_CHANGED(
            INFO,
            "[At {0}, ]changing {1} from {2} to {3} took p99 from {4} to {5}[, and throttled periods from "
                    + "{6,percent} to {7,percent}][{8}; p99 can differ that much by chance]."),
    LIMIT_CHOSEN(
            INFO,
            "[At {0}, ]choose {1}: p99 is {2,millis} on the busy node[ and {3,millis} on the quiet one], and the other tenants "
                    + "get {4} CPUs. No choice that [{5}meets the goals][{6}has so short a tail] leaves them clearly more.[ About as good: {7}.]"),
    NO_LIMIT_CHOICE(
            INFO,
            "[At {0}, ]no choice of request and limit met the goals throughout. The nearest is {1}, with a p99 of up to {2,millis}."),
    LAB_RESULT(INFO, "[{0}: ]{1}"),
    RUNTIME_THREADS_BUSY(
            INFO,
            "[At {0}, ]collector and compiler threads ({1}) took {2,percent} of the CPU time, which counts "
                    + "against any quota. A longer warm-up lets the compiler finish; a larger heap eases the collector."),
    STARTUP_THROTTLED(
            INFO,
            "[At {0}, ]start-up took {1,millis} and was throttled in {2,percent} of its periods; readiness "
                    + "checks must allow for that."),
    NODES_DIFFER(
            INFO,
            "Trials ran on different kinds of node ({0}), so a difference between cells may be one between "
                    + "nodes."),
    RUN_TOO_SHORT(
            INFO,
            "An interval for p99 needs {0,count} requests per cell, not {1,count}: with {2,trial} at {3} a "
                    + "second, set load.duration to {4,plain}s or longer."),
    TOO_FEW_REPETITIONS(
            INFO,
            "An interval for p99 needs {0,count} requests per cell, not {1,count}: set repetitions to {2,plain} or more."),
    TRAFFIC_PEAKS(
            INFO,
            "[At {0}, ]the traffic used {1} CPUs on average and {2} in its busiest second[, {3} times as much][{4}, even "
                    + "though the limit held that second down].[ {5}]"),
    TRAFFIC_NEEDS(
            INFO,
            "The smallest limit that [{0}met the goals][{1}was not throttled] is {2,plain} CPUs, {3} times the mean use[; "
                    + "{4,plain} CPUs, or {5} times, was too little][{6}; no smaller one was tried]."),
    TRAFFIC_NEEDS_MORE(
            INFO,
            "A limit of {2,plain} CPUs, {3} times the mean use, [{0}missed a goal][{1}was throttled]; no higher one was tried."),
    THROTTLING_BEGAN(INFO, "[At {0}, ]throttling began at {1} requests per second, in stage {2,plain}."),
    THROTTLED_FROM_START(
            INFO,
            "[At {0}, ]the target was throttled from the start, at {1} requests per second; to see where that begins, "
                    + "start with a lower rate."),
    THROTTLING_NEVER_BEGAN(
            INFO, "[At {0}, ]throttling never began, up to {1} requests per second[, apart from {2,stray period}]."),
    SPIKE_RECOVERED(
            INFO,
            "[At {0}, ]latency took up to {3} s to return to normal after the spike to {1} requests per second in stage "
                    + "{2,plain}[, the longest of {4,spike}]."),
    SPIKE_NOT_RECOVERED(
            INFO,
            "[At {0}, ]latency did not return to normal in the {3} s after the spike to {1} requests per second in stage "
                    + "{2,plain}."),
    TAIL_QUOTA(
            INFO,
            "[At {0}, ]the quota causes the tail: p99 is {1,millis}[, and would be about {2,millis} without "
                    + "the limit]. The slowest 1% of requests spent {3,percent} of their time frozen[, though the "
                    + "target used only {4,percent} of its quota on average]. Raise the limit."),
    TAIL_QUOTA_EXHAUSTED(
            INFO,
            "[At {0}, ]the quota causes the tail: the target used {3,percent} of it, so a backlog drains "
                    + "slowly or never. The slowest 1% of requests spent {1,percent} of their time frozen[, and p99 "
                    + "would be about {2,millis} without the limit]. Raise the limit."),
    TAIL_CPU_WAIT(
            INFO,
            "[At {0}, ]a busy CPU causes the tail (p99 {1,millis}): for {2,percent} of the slowest 1% of "
                    + "requests' time, the target was ready to run but other processes had the CPU. Give it CPUs of "
                    + "its own or a quieter machine[{3}; a higher limit will not help]."),
    TAIL_OWN_WORK(
            INFO,
            "[At {0}, ]the target's own work causes the tail (p99 {1,millis}[, and about {3,millis} without "
                    + "the limit]): it was running for {2,percent} of the slowest 1% of requests' time. Make that work "
                    + "cheaper, or spread it over more workers and CPUs."),
    TAIL_OWN_WORK_BELOW_FREEZES(
            INFO,
            "[At {0}, ]the target's own work sets p99 ({1,millis}, and about {3,millis} without the limit). "
                    + "Beyond p99 the quota matters more: the slowest 1% of requests spent {2,percent} of their time frozen."),
    TAIL_WAITING(
            INFO,
            "[At {0}, ]waiting causes the tail (p99 {1,millis}[, and about {3,millis} without the limit])[: "
                    + "the target was idle for {2,percent} of the slowest 1% of requests' time]. Look for a "
                    + "dependency, a lock, a timer or too few workers[{4}; a higher limit will not help]."),
    TAIL_DRIVER(
            INFO,
            "[At {0}, ]the driver causes much of the tail (p99 {1,millis}): it sent requests {2,millis} late "
                    + "at p99. Give it a CPU of its own or a quieter machine."),
    TAIL_FAILURES(INFO, "[At {0}, ]the tail is made of requests that did not succeed."),
    TAIL_FROZEN(
            INFO,
            "[At {0}, ]the slowest 1% of requests spent {1,percent} of their time frozen by the quota[, "
                    + "though the target used only {2,percent} of it on average].[{3} The target used nearly all of "
                    + "its quota, so a backlog drains slowly or never.]"),
    TAIL_UNKNOWN(
            INFO,
            "[At {0}, ]throttling is not the main cause of the tail (p99 {1,millis}): [{2}there is no "
                    + "quota][it would be about {3,millis} without the limit]. The measurements do not show what is."),
    REQUEST_MAKES_TAIL(INFO, "[At {0}, ]the request {1} makes the tail: most of the slowest 1% are of that name."),
    REQUEST_HURT_MOST(
            INFO,
            "[At {0}, ]the limit hurts the request {1} most: its p99 is {2,millis}, and would be about "
                    + "{3,millis} without it."),

    // The model.
    OVERHEAD_UNKNOWN(
            INFO,
            "A request is assumed to cost only its burn. A real one costs a little more, which matters near "
                    + "the quota; --from RUN supplies the difference."),
    OVERHEAD_MEASURED(INFO, "A request is assumed to cost its burn plus the measured {0,millis}."),
    SERVICE_REPLAYED(
            INFO,
            "The model replays {0,request} recorded over {1,millis} at {2}, with {3,millis} of CPU for each, "
                    + "background included.[ The service serves on at most {4,CPU} at a time.][{5} The service uses every CPU that it has.]"),
    REQUESTS_NOT_RECORDED(
            WARNING, "The recording lacks these requests, so each is assumed to cost as much as any other: {0}"),
    MODEL_ERROR(INFO, "On a trial at {0} that it was not fitted to, the model's p99 is {1,percent} too {2}."),
    MODEL_ERROR_LARGE(
            WARNING,
            "The model does not fit this service: on a trial at {0} that it was not fitted to, its p99 is "
                    + "{1,percent} too {2}."),
    MODEL_ERROR_UNKNOWN(
            INFO,
            "The model's error is not known: no throttled trial could be held out. For that, a run needs a generous "
                    + "limit and one that throttles."),
    MODEL_MISFIT(INFO, "the model does not fit[{0}, perhaps by chance]"),
    UNPREDICTED_SOURCE(INFO, "the model learns from this cell"),
    UNPREDICTED_NO_TRIAL(INFO, "no valid trial"),
    UNPREDICTED_TARGET(INFO, "the model has no labs, neighbors or tenants"),
    UNPREDICTED_NO_COUNTERS(INFO, "the target's counters were not read"),
    UNPREDICTED_PARENT_QUOTA(INFO, "a parent's quota is tighter"),
    UNPREDICTED_COST_UNKNOWN(INFO, "too few answers to know their cost"),
    UNPREDICTED_TOO_LONG(INFO, "too long to simulate; use predict"),
    SERVICE_FITTED(
            INFO,
            "The stored run has no recording at a generous limit, so the model is a rougher fit: "
                    + "a request takes {0,millis} of CPU with a spread of {1,percent} and then "
                    + "waits {2,millis}[ with a spread of {3,percent}], and the service uses [at most {4,CPU} at a "
                    + "time][{5}every CPU that it has]."),
    SERVICE_DIFFERS(
            INFO,
            "The stored run's target or requests differ from the plan's; the model assumes that they cost the"
                    + " same."),
    FASTER_THAN_MODEL(
            INFO,
            "[At {0}, ]the measured p99 is {1,millis} where the model expects {2,millis}: "
                    + "some of its CPU time is probably spent off the requests' path, as in compiling or collecting."),
    SLOWER_THAN_MODEL(
            INFO,
            "[At {0}, ]the measured p99 is {1,millis} where the model expects {2,millis}: "
                    + "something besides the quota slows it, such as pauses, a lock, a dependency or a busy machine."),
    FAILED_UNLIKE_MODEL(
            INFO,
            "[At {0}, ]the measured p99 is {1,millis} where the model expects {2,millis}: "
                    + "requests failed that succeed in the model."),
    MODEL_FAR_IN_MORE_CELLS(INFO, "The model is far from the measured p99 in {0,more cell}."),
    CELL_NOT_MODELLED(WARNING, "{0} is left out: the model does not describe a neighbor or contention"),

    // A search's answer. Runs store these. A value that was tried is given with its unit.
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
                    + "search.budget of at least {3}; `throttlelab resume --budget` continues it."),
    ANSWER_STOPPED(
            WARNING,
            "{0} met {1}, but is not confirmed: the run stopped before the search ended; `throttlelab resume`"
                    + " continues it."),
    BINDING_GOAL(INFO, "The goal that binds is {0}."),
    BOUND_BY_DEMAND(
            INFO,
            "The load needs {0} CPUs on average, and a backlog would grow without end under that, so nothing tighter was tried."),
    STARTS_UNSETTLED(
            WARNING,
            "CPU per request was still falling in {0,fresh start}, which did not count; later ones warmed up for longer."),
    MISSED_ON_FRESH_STARTS(WARNING, "No answer: {0} missed {1} over {2,fresh start}."),
    MORE_QUOTA_CANNOT_HELP(
            INFO,
            "More quota cannot help: at {0} the target was throttled in {1,percent} of periods, which does not explain its tail."),
    MISSED_BY_DEMAND(INFO, "The load needs {0} CPUs on average, which leaves none to work off a backlog; {1}."),
    ANSWER_IS_MEAN_RATE(
            INFO, "That is the mean rate: the plan's traffic times {0}, with a peak of {1} requests per second."),
    ANSWER_OVER_MEAN_USE(INFO, "That is {0} times the {1} CPUs that this traffic uses on average."),
    NEAREST_MISS(INFO, "The nearest miss is {0}: {1}."),
    MET_WITHOUT_MARGIN(INFO, "{0} met the goals too, but with too little margin for a 95% interval."),
    RANGE_ENDED(INFO, "The range ends at {0}, so nothing beyond that was tried."),
    NO_MISS_SEEN(INFO, "No value was seen to miss the goals, so the true boundary may lie well beyond this one."),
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
    MISSED_BY_BUSY_CPUS(
            INFO,
            "The load keeps {0} of {1,CPU} busy, so requests queue for one; it needs more cores or more "
                    + "replicas."),
    MISSED_BY_WAITING(
            INFO,
            "The slowest requests waited while the target stood idle: look for pauses, locks and slow dependencies."),
    MISSED_BY_OTHER_CAUSE(
            INFO,
            "The target used {0} CPUs and was throttled in {1,percent} of periods, so the quota is not the "
                    + "main cause: look at its threads, its locks and what it waits for."),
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
            "Not measured: with {0}, the model expects a {1} of {2,millis} in place of [{4}the measured ]{3,millis}."),
    BURST_ALLOWANCE(INFO, "a burst allowance of {0,millis}"),
    SHORTER_PERIOD(INFO, "a period of {0,millis}[{1} and no burst]"),
    FEWER_THREADS(INFO, "{0,worker thread}"),
    WHOLE_CPUS(INFO, "{0,whole CPU} and no quota[{1} for each replica]"),

    // Comparisons and histories.
    NOTHING_COMPARED(WARNING, "No cells could be compared."),
    REGRESSION_FOUND(INFO, "A regression was found: {0}."),
    NO_REGRESSION_FOUND(INFO, "No regression was found: {0}."),
    VERDICT_COUNT(INFO, "{0,cell} {1}"),
    MACHINES_DIFFER(
            WARNING,
            "The runs were made on different kinds of machine, which may explain every difference. A plan's "
                    + "baseline compares old and new within one run."),
    SEARCH_COMPARED(
            INFO,
            "A search is compared only at the values that both runs tried; `throttlelab history` follows its "
                    + "answer."),
    BASE_DAMAGED(WARNING, "In the base, {0}."),
    NEW_RUN_DAMAGED(WARNING, "In the new run, {0}."),
    BASE_UNMEASURED(WARNING, "The base has no valid trial of this cell."),
    BASE_INCOMPLETE(WARNING, "The base is {0}, with {1,valid trial}."),
    NO_COMMON_FIGURE(WARNING, "The two have no figure in common."),
    SINGLE_TRIALS(WARNING, "One trial per side cannot show how much trials differ; use 3 repetitions or more."),
    FIGURES_COMPARED(INFO, "{0}."),
    FIGURE_HELD(INFO, "{0} held"),
    FIGURE_ROSE(INFO, "{0} rose from {1} to {2}"),
    FIGURE_FELL(INFO, "{0} fell from {1} to {2}"),
    FIGURE_DRIFTED(INFO, "{0} drifted from {1} to {2}"),
    FIGURE_NOISY(INFO, "{0} went from {1} to {2}, with too much noise to judge"),
    P99_ON_FAILURES(
            INFO, "p99 went from [{0}≥]{1,millis} to [{2}≥]{3,millis}, landing on requests that did not succeed"),
    MORE_WORK(INFO, "Each request takes more work, as when the code gets slower."),
    MORE_WAITING(
            INFO,
            "Requests waited longer for the same work: look at limits, load and dependencies, or suspect a "
                    + "noisy machine."),
    NOISY_MACHINE(INFO, "The work is the same, so that may be a noisy machine, or a fault that only some starts have."),
    FIGURE_LEANS(INFO, "{0} went from {1} to {2}, and leans worse"),
    FIGURE_INTERMITTENT(INFO, "{0}, unevenly"),
    INTERMITTENT_HARM(
            INFO,
            "The regression is intermittent: several starts were far worse than the base, and some much more so than others."),
    MORE_FIGURES(INFO, "and {0,count} more"),
    VERDICT_RESTS_ON(INFO, "The verdict rests on: {0}."),
    FIGURES_UNDECIDED(INFO, "Undecided, with the change that could have been seen: {0}."),
    EXTRA_CPU(INFO, "Where the extra CPU per request went.[ By request: {0}.][ By thread: {1}.][ By mode: {2}.]"),
    GATE_MEASURED(
            INFO,
            "Measured on {0,pair} of starts, with {1,slice} per side, in {2,millis}[; {3,count} more were not valid on both sides]."),
    GATE_PAIRS_LOST(WARNING, "It lost {0,pair}; the last because of {1}."),
    GATE_SIDE_LOST(WARNING, "{0}: {1}"),
    GATE_SLICES_MISSING(WARNING, "missing slices"),
    GATE_STILL_COMPILING(
            WARNING,
            "{0} was not warm: its JIT compilers ran or waited for {1,percent} of its CPU time, which blurs CPU per request. Lengthen the warm-up."),
    GATE_OUT_OF_BUDGET(WARNING, "The budget ran out; raise gate.budget or gate.threshold."),
    GATE_FAILED(WARNING, "The gate gave up on {0}[, having lost its last pair because of {1}]."),
    GATE_UNFINISHED(WARNING, "The gate stopped after {1,pair} of {0}; `throttlelab resume` continues it."),
    AGAINST_EARLIER_RUN(INFO, "Against the earlier run: {0}"),
    RUNS_WITH_GAPS(
            INFO, "{0,count} of {1,run} left a cell unmeasured or an answer unconfirmed; no shift rests on those."),
    SHIFT_FOUND(
            INFO, "{0}, {1}: {2}[ at {3}][, starting around {4}].[ The plan or environment changed there too: {5}.]"),
    NO_SHIFT_FOUND(INFO, "No lasting shift was found."),
    TOO_FEW_RUNS(INFO, "Too few runs to find a shift: it takes {0} before it and {0} after."),
    RUN_SKIPPED(WARNING, "{0}: {1}"),

    // A watch.
    WATCH_NO_LIMIT(INFO, "It has no CPU limit, so it was not throttled. It used {0} CPUs on average."),
    WATCH_NOT_THROTTLED(
            INFO, "It was never throttled. It used {0} CPUs on average[, which is {1,percent} of its limit]."),
    WATCH_THROTTLING_MATTERS(
            INFO,
            "It is throttled, and that matters: it stood still for {1,percent} of the time, and for up to {2,millis} at once"
                    + "[ (the kernel counts {0,percent} of periods)]. Freezes of over {3,millis} took {4,percent} of the time in which it had work."),
    WATCH_THROTTLING_HARMLESS(
            INFO,
            "It is throttled[ in {0,percent} of periods], but that does not reach p99: it stood still for {1,percent} of the time. "
                    + "[{5}No freeze was longer than {3,millis}.][Freezes of over {3,millis} took {4,percent} of the time in which it had work; the longest was {2,millis}.]"),
    WATCH_THROTTLED_BETWEEN(
            INFO,
            "It is throttled[ in {0,percent} of periods], and stood still for between {1,percent} and {2,percent} of the time. "
                    + "[{3}That matters.][{4}That does not reach p99.][{5}Only finer samples can say whether that matters.]"),
    TAIL_FROZEN_BETWEEN(
            INFO,
            "The slowest 1% of requests spent between {0,percent} and {1,percent} of their time frozen. The log has whole seconds; "
                    + "for the exact share and the cause, log milliseconds, as nginx's $msec does."),
    SMALLEST_LIMIT(
            INFO,
            "In the model, the smallest limit that adds at most {1,millis} of delay at p99 is [{3}at least ]{0,plain} CPUs, for a mean use of {2}."
                    + "[{3} The freezes hide how bunched the demand is, so watch again under the higher limit.]"),
    WATCH_SATURATED(
            INFO,
            "It used {0,percent} of its limit, which hides how much it needs. Double the limit, and watch again."),
    SAMPLES_COARSE(
            WARNING,
            "much of the use lies between samples that are too far apart to show a freeze ({0,millis} on average), so frozen time has only bounds, "
                    + "other limits may do worse than shown[{1}, the log cannot be set against freezes], and no limit is named. Sample every 5 to 20 ms."),
    SAMPLES_CUT(WARNING, "left out line {0,plain} of the samples, the last, which is cut short"),
    SAMPLES_UNREADABLE(
            WARNING,
            "left out {0,line} of the samples that could not be read, or that the lines around contradict: {1}[{2} and more]"),
    SAMPLES_RESET(
            WARNING,
            "the counters were reset {0,time}, first at line {1,plain} of the samples; the interval across each reset counts as idle"),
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
            "{0,request} of the log ended while the target was frozen, so its clock or its --stamp is off, or it is another service's; it was not set against the freezes"),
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
    WATCH_UNFINISHED(
            WARNING, "this watch did not finish; `throttlelab watch --samples` reads the samples.csv in its folder"),

    // A replayed log. The first argument is its id, or null for the only log of a run.
    REPLAY_READ(
            INFO,
            "The log[ {0}] has {1,request} to replay over {2} s[, under {3,name}][{4}, with no paths: the plan's "
                    + "own are sent].[{5} Logged durations were subtracted from the times.]"),
    REPLAY_WHOLE_SECONDS(
            INFO,
            "The log[ {0}] has whole seconds, so each second's requests are spread at random. Bunching under a "
                    + "second is unknown, and would throttle more."),
    REPLAY_DURATION_UNUSED(
            INFO,
            "The log[ {0}] has a number that may be a duration, but no unit, so its times are taken as arrivals. "
                    + "Apache's are; for times of completion, give load.replay a duration_unit and stamp: completion."),
    REPLAY_LINES_SKIPPED(WARNING, "skipped {1,line} of the log[ {0}] that could not be read, first at line {2,plain}"),
    REPLAY_METHODS_SKIPPED(
            WARNING,
            "skipped {1,request} of the log[ {0}] with other methods, so the load is lighter than it was; "
                    + "load.replay takes methods to send them"),
    REPLAY_UPGRADES_SKIPPED(WARNING, "skipped {1,request} of the log[ {0}] that switched protocol, as WebSocket does"),

    // Sentences that trials stored before there were codes.
    STORED_SENTENCE(WARNING, "{0}"),
    STORED_SENTENCE_RECOMPUTED(WARNING, "{0}");

    private final Severity severity;
    private final String template;

    Code(Severity severity, String template) {
        this.severity = severity;
        this.template = template;
    }

    public Diagnostic with(@Nullable Object... arguments) {
        return new Diagnostic(this, severity, Arrays.asList(arguments));
    }

    @JsonValue
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    String template() {
        return template;
    }
}
