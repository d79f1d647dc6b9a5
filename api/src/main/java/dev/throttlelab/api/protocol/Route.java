package dev.throttlelab.api.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.api.load.ReplayLog;

/** A control route, with the types that it accepts and returns. All are POSTs of JSON that need the run's token. */
public record Route<I, O>(String path, Class<I> in, Class<O> out) {
    /** The agent's monotonic time. Any call renews its lease; this is the one that heartbeats use. */
    public static final Route<Nothing, Long> CLOCK = of("clock", Nothing.class, Long.class);

    public static final Route<Endpoint, ClockOffset> OFFSET = of("offset", Endpoint.class, ClockOffset.class);
    public static final Route<Nothing, Machine> MACHINE = of("machine", Nothing.class, Machine.class);
    public static final Route<PinOrder, Nothing> PIN = of("pin", PinOrder.class, Nothing.class);
    public static final Route<ReadinessCheck, ReadinessCheck.Reply> CHECK_READY =
            of("knock", ReadinessCheck.class, ReadinessCheck.Reply.class);
    public static final Route<ReflectionOrder, ReflectionOrder.Reply> REFLECT =
            of("reflect", ReflectionOrder.class, ReflectionOrder.Reply.class);
    public static final Route<RelayedCall, JsonNode> RELAY = of("relay", RelayedCall.class, JsonNode.class);

    /** Warms up the driver's JIT for a rate, against a server inside the agent. */
    public static final Route<Double, Nothing> JIT_WARMUP = of("rehearse", Double.class, Nothing.class);

    /** Sends pieces of a log to replay, and returns how many the driver has. It keeps them from trial to trial. */
    public static final Route<ReplayLog.Batch, Integer> LOAD_REPLAY =
            of("load/replay", ReplayLog.Batch.class, Integer.class);

    public static final Route<LoadOrder, LoadOrder.Captured> LOAD_PREPARE =
            of("load/prepare", LoadOrder.class, LoadOrder.Captured.class);

    /** What all setups since the last reset have got, with renewals and those that failed. */
    public static final Route<Nothing, LoadOrder.Captured> LOAD_CAPTURED =
            of("load/captured", Nothing.class, LoadOrder.Captured.class);

    public static final Route<LoadOrder.Start, Nothing> LOAD_START =
            of("load/start", LoadOrder.Start.class, Nothing.class);
    public static final Route<Nothing, LoadProgress> LOAD_PROGRESS =
            of("load/progress", Nothing.class, LoadProgress.class);
    public static final Route<Nothing, LoadReport> LOAD_REPORT = of("load/report", Nothing.class, LoadReport.class);

    public static final Route<CgroupLocator, CgroupSnapshot> INSPECT =
            of("probe/inspect", CgroupLocator.class, CgroupSnapshot.class);
    public static final Route<ProbeOrder, Nothing> PROBE_START = of("probe/start", ProbeOrder.class, Nothing.class);
    public static final Route<ProbeReport.Request, ProbeReport> PROBE_REPORT =
            of("probe/report", ProbeReport.Request.class, ProbeReport.class);

    public static final Route<SurveyOrder, SurveyReport> SURVEY =
            of("probe/survey", SurveyOrder.class, SurveyReport.class);

    /** Fails, saying what is missing, unless the probe could carry out the order. With no groups it checks only its rights. */
    public static final Route<ProfileOrder, Nothing> PROFILE_CHECK =
            of("profile/check", ProfileOrder.class, Nothing.class);

    public static final Route<ProfileOrder, Nothing> PROFILE_START =
            of("profile/start", ProfileOrder.class, Nothing.class);
    public static final Route<ProfileOrder.Request, StackSamples> PROFILE_REPORT =
            of("profile/report", ProfileOrder.Request.class, StackSamples.class);

    public static final Route<CgroupLocator, ProfileOrder.Variables> PROFILE_VARIABLES =
            of("profile/variables", CgroupLocator.class, ProfileOrder.Variables.class);

    /** Stops any load and sampling, and closes every connection to a target. */
    public static final Route<Nothing, Nothing> RESET = of("reset", Nothing.class, Nothing.class);

    public static final Route<Nothing, ContextSwitches> SWITCHES = of("switches", Nothing.class, ContextSwitches.class);
    public static final Route<LabOrder, Nothing> LAB_PREPARE = of("lab/prepare", LabOrder.class, Nothing.class);
    public static final Route<Nothing, LabOutcome> LAB_RUN = of("lab/run", Nothing.class, LabOutcome.class);

    /** What every control path starts with. */
    public static final String PREFIX = "/.throttlelab/";

    private static <I, O> Route<I, O> of(String name, Class<I> in, Class<O> out) {
        return new Route<>(PREFIX + name, in, out);
    }

    /** The message of a route that has no request or response body. */
    public enum Nothing {
        NOTHING
    }
}
