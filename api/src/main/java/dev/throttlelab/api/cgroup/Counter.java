package dev.throttlelab.api.cgroup;

import org.jspecify.annotations.Nullable;

/**
 * The kernel's counters for a cgroup. Each is declared here once; probes, stored trials, summaries and reports iterate
 * over this list. All are cumulative: a window's value is a difference, and replicas and trials add up.
 */
@SuppressWarnings("ImmutableEnumChecker") // A Location is immutable.
public enum Counter {
    USAGE("usage", "Time used", new Location("cpuacct.usage", "", 1), cpuStat("usage_usec", 1000)),
    // cpuacct.stat counts in USER_HZ, which is 100 on every architecture that Linux still supports.
    USER("user", "In user code", new Location("cpuacct.stat", "user", 10_000_000), cpuStat("user_usec", 1000)),
    SYSTEM("system", "In the kernel", new Location("cpuacct.stat", "system", 10_000_000), cpuStat("system_usec", 1000)),
    PERIODS("periods", "Periods", "nr_periods"),
    THROTTLED_PERIODS("throttled_periods", "Periods throttled", "nr_throttled"),
    THROTTLED(
            "throttled", "Throttled, summed over CPUs", cpuStat("throttled_time", 1), cpuStat("throttled_usec", 1000)),
    BURSTS("bursts", "Periods that burst", "nr_bursts"),
    BURST("burst", "Burst used", cpuStat("burst_time", 1), cpuStat("burst_usec", 1000)),
    PRESSURE_SOME("pressure_some", "Pressure, some tasks waiting", null, new Location("cpu.pressure", "some", 1000)),
    PRESSURE_FULL("pressure_full", "Pressure, all tasks waiting", null, new Location("cpu.pressure", "full", 1000));

    /** What a counter counts. Times are stored as {@code NAME_nanos} and summarised as {@code NAME_ms}. */
    public enum Unit {
        NANOS,
        COUNT
    }

    /**
     * Where one cgroup version keeps a counter: the number that ends a line of a file.
     *
     * @param key the line's first word; empty when the file holds only the number
     * @param factor converts the file's number to the counter's unit
     */
    record Location(String file, String key, long factor) {}

    private final String storedName;
    private final String summaryName;
    private final Unit unit;
    private final String label;
    private final @Nullable Location v1;
    private final @Nullable Location v2;

    /** A time, with its location in each cgroup version that has it. */
    Counter(String name, String label, @Nullable Location v1, @Nullable Location v2) {
        this.storedName = name + "_nanos";
        this.summaryName = name + "_ms";
        this.unit = Unit.NANOS;
        this.label = label;
        this.v1 = v1;
        this.v2 = v2;
    }

    /** A count, which both versions and the summary list under the same {@code cpu.stat} key. */
    Counter(String name, String label, String key) {
        this.storedName = name;
        this.summaryName = key;
        this.unit = Unit.COUNT;
        this.label = label;
        this.v1 = cpuStat(key, 1);
        this.v2 = v1;
    }

    private static Location cpuStat(String key, long factor) {
        return new Location("cpu.stat", key, factor);
    }

    /** Its key in a stored trial. */
    public String storedName() {
        return storedName;
    }

    /** Its key under {@code cpu} in the summary. */
    public String summaryName() {
        return summaryName;
    }

    public Unit unit() {
        return unit;
    }

    public String label() {
        return label;
    }

    /** Null where that cgroup version has no such counter. */
    @Nullable
    Location location(int version) {
        return version == 1 ? v1 : v2;
    }
}
