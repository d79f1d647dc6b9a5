package dev.throttlelab.plan.parse.keys;

import static dev.throttlelab.plan.parse.schema.ValueTypes.FLAG;
import static dev.throttlelab.plan.parse.schema.ValueTypes.duration;
import static dev.throttlelab.plan.parse.schema.ValueTypes.integer;
import static dev.throttlelab.plan.parse.schema.ValueTypes.matching;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.KeyTable.Scope;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.units.Units;
import java.time.Duration;

/** The keys under {@code limits} and {@code contention}: what a target may use, and who competes for it. */
public final class ResourceKeys {
    static final KeyTable TABLE = new KeyTable();

    private static final Scope STARTED = TABLE.withStacks(TargetKind.BUILT_IN, TargetKind.IMAGE, TargetKind.COMMAND);
    private static final Scope LIMITED =
            TABLE.withStacks(TargetKind.BUILT_IN, TargetKind.IMAGE, TargetKind.COMMAND, TargetKind.LAB);

    public static final Key<CpuLimit> CPUS = LIMITED.key("limits.cpus", ValueTypes.CPUS.or("none", "unlimited"), "none")
            .help("The CPU quota, such as 0.5 or 500m.");
    public static final Key<CpuSet> CPUSET = LIMITED.key("limits.cpuset", ValueTypes.CPUSET.or("none"), "none")
            .help("The CPUs to run on, such as 0-1 or '0,2'.");
    public static final Key<Duration> PERIOD = LIMITED.key(
                    "limits.period", wholeMicros("1ms", "1s"), Units.duration(Limits.DEFAULT_PERIOD))
            .help("The period over which the quota is counted.");
    public static final Key<Duration> BURST = LIMITED.key(
                    "limits.burst", wholeMicros("1us", "1h").or("none", "0", "0s", "0ms"), "none")
            .help("Unused quota that may be carried over, at most the quota.");
    public static final Key<Long> MEMORY = LIMITED.key(
                    "limits.memory", ValueTypes.size(6L << 20, 64L << 40).or("none", "unlimited"), "none")
            .help("The memory limit, such as 512MiB.");
    public static final Key<CpuLimit> REQUEST = LIMITED.key("limits.request", ValueTypes.CPUS.or("none"), "none")
            .help("The CPU request, which sets the cgroup's weight.");
    public static final LimitKeys LIMITS = new LimitKeys(CPUS, CPUSET, PERIOD, BURST, MEMORY, REQUEST);
    static final LimitKeys SERVICE_LIMITS = LIMITS.forServices(TABLE.withStacks(TargetKind.IMAGE));
    public static final Key<CpuLimit> STARTUP_CPUS = STARTED.key("limits.startup_cpus", ValueTypes.CPUS.or("none"))
            .help("The quota until the target is ready; cpus is then set in place. Default: cpus from the start.");
    public static final Key<Boolean> EXCLUSIVE =
            STARTED.key("limits.exclusive", FLAG).help("Keeps the tenants of contention off limits.cpuset.");

    public static final Key<Boolean> CONTENTION = STARTED.key("contention", FLAG.or("none", "false", "no", "off"))
            .help("Other tenants of the node: always busy, outside the target's limits, on the target's CPUs.");
    public static final Key<Integer> CONTENTION_THREADS = STARTED.key(
                    "contention.threads", integer(1, 1024).or("auto"), "auto")
            .help("Their busy threads; auto is one for each CPU.");
    public static final Key<CpuLimit> CONTENTION_REQUEST =
            STARTED.key("contention.request", ValueTypes.CPUS, "1").help("Their CPU requests together.");

    static {
        TABLE.names(LimitKeys.SERVICES, matching("[\\w/-]+", "a service's name, with _ for any dot"));
    }

    private ResourceKeys() {}

    private static ValueType<Duration> wholeMicros(String min, String max) {
        return duration(min, max).where(time -> time.toNanos() % 1000 == 0, "whole microseconds");
    }
}
