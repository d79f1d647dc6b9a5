package dev.throttlelab.diagnostic;

import static dev.throttlelab.diagnostic.Severity.INFO;
import static dev.throttlelab.diagnostic.Severity.WARNING;

/** What the model assumes, and how well it fits. */
public enum ModelCode implements Code {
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
    MODEL_ERROR(INFO, "The model's p99 is {1,percent} too {2} on a trial at {0} that it was not fitted to."),
    MODEL_ERROR_LARGE(
            WARNING,
            "The model does not fit this service: on a trial at {0} that it was not fitted to, its p99 is "
                    + "{1,percent} too {2}."),
    MODEL_OUT_OF_RANGE(
            WARNING,
            "The model does not fit this service: at {0}, the measured p99 of {1,millis} is far outside its range."),
    MODEL_ERROR_UNKNOWN(
            INFO,
            "The model's error is not known: there is no throttled trial to check it against. For that, a run "
                    + "needs a generous limit and one that throttles."),
    PREDICTED_RANGE(INFO, "from {0,millis} to {1,millis}"),
    PREDICTED_OPEN_RANGE(INFO, "from {0,millis}, with no upper end"),
    MODEL_MISFIT(INFO, "the model does not fit[{0}, perhaps by chance]"),
    UNPREDICTED_SOURCE(INFO, "the model learns from this cell"),
    UNPREDICTED_SEARCH(INFO, "a search has the model's figures in its answer"),
    SEARCH_MISFIT(INFO, "The model does not fit what was measured at {0}, so none of its figures are given."),
    UNPREDICTED_NO_TRIAL(INFO, "no valid trial"),
    UNPREDICTED_TARGET(INFO, "the model has no labs, stacks, neighbors or tenants"),
    UNPREDICTED_SCRIPT(INFO, "the model does not run k6 scripts"),
    UNPREDICTED_JOURNEYS(INFO, "the model has no journeys"),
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
            "[At {0}, ]the measured p99 is {1,millis}, far less than the model expects: "
                    + "some of its CPU time is probably spent off the requests' path, as in compiling or collecting."),
    SLOWER_THAN_MODEL(
            INFO,
            "[At {0}, ]the measured p99 is {1,millis}, far more than the model expects: "
                    + "something besides the quota slows it, such as pauses, a lock, a dependency or a busy machine."),
    FAILED_UNLIKE_MODEL(INFO, "[At {0}, ]p99 is at least {1,millis}: requests failed that succeed in the model."),
    MODEL_FAR_IN_MORE_CELLS(INFO, "The model is far from the measured p99 in {0,more cell}."),
    CELL_NOT_MODELLED(
            WARNING, "{0} is left out: the model does not describe a stack, journeys, a neighbor or contention");

    private final Severity severity;
    private final String template;

    ModelCode(Severity severity, String template) {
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
