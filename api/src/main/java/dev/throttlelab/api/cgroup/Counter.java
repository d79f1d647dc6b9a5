package dev.throttlelab.api.cgroup;

import org.jspecify.annotations.Nullable;

/**
 * The kernel's counters for a cgroup. Each is declared here once; probes, stored trials, summaries and reports iterate
 * over this list. All are cumulative: a window's value is a difference, and replicas and trials add up.
 */
@SuppressWarnings("ImmutableEnumChecker") // A Location is immutable.
public enum Counter {
    USAGE(
            "usage",
            Unit.NANOS,
            "Time used",
            new Location("cpuacct.usage", "", 1),
            new Location("cpu.stat", "usage_usec", 1000)),
    // cpuacct.stat counts in USER_HZ, which is 100 on every architecture that Linux still supports.
    USER(
            "user",
            Unit.NANOS,
            "In user code",
            new Location("cpuacct.stat", "user", 10_000_000),
            new Location("cpu.stat", "user_usec", 1000)),
    SYSTEM(
            "system",
            Unit.NANOS,
            "In the kernel",
            new Location("cpuacct.stat", "system", 10_000_000),
            new Location("cpu.stat", "system_usec", 1000)),
    PERIODS(
            "periods",
            "nr_periods",
            Unit.COUNT,
            "Periods",
            new Location("cpu.stat", "nr_periods", 1),
            new Location("cpu.stat", "nr_periods", 1)),
    THROTTLED_PERIODS(
            "throttled_periods",
            "nr_throttled",
            Unit.COUNT,
            "Periods throttled",
            new Location("cpu.stat", "nr_throttled", 1),
            new Location("cpu.stat", "nr_throttled", 1)),
    THROTTLED(
            "throttled",
            Unit.NANOS,
            "Throttled, summed over CPUs",
            new Location("cpu.stat", "throttled_time", 1),
            new Location("cpu.stat", "throttled_usec", 1000)),
    BURSTS(
            "bursts",
            "nr_bursts",
            Unit.COUNT,
            "Periods that burst",
            new Location("cpu.stat", "nr_bursts", 1),
            new Location("cpu.stat", "nr_bursts", 1)),
    BURST(
            "burst",
            Unit.NANOS,
            "Burst used",
            new Location("cpu.stat", "burst_time", 1),
            new Location("cpu.stat", "burst_usec", 1000)),
    PRESSURE_SOME(
            "pressure_some",
            Unit.NANOS,
            "Pressure, some tasks waiting",
            null,
            new Location("cpu.pressure", "some", 1000)),
    PRESSURE_FULL(
            "pressure_full",
            Unit.NANOS,
            "Pressure, all tasks waiting",
            null,
            new Location("cpu.pressure", "full", 1000));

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

    Counter(String name, Unit unit, String label, @Nullable Location v1, @Nullable Location v2) {
        this(
                unit == Unit.NANOS ? name + "_nanos" : name,
                unit == Unit.NANOS ? name + "_ms" : name,
                unit,
                label,
                v1,
                v2);
    }

    Counter(
            String storedName,
            String summaryName,
            Unit unit,
            String label,
            @Nullable Location v1,
            @Nullable Location v2) {
        this.storedName = storedName;
        this.summaryName = summaryName;
        this.unit = unit;
        this.label = label;
        this.v1 = v1;
        this.v2 = v2;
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
