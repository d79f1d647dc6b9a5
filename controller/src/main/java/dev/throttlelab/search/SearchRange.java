package dev.throttlelab.search;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.load.LoadProfile;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Journey;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.text.NumberFormats;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The range that a search may try. A value's level is its logarithm, signed so that a higher level is looser: more CPUs,
 * or a lower rate. The same code then serves every kind of search.
 *
 * @param tightest the lowest limit, or the highest rate
 * @param unbounded whether the plan gives no highest rate
 * @param split where several services are searched together, how a value, which is their total, is divided
 * @param unit of a value
 */
record SearchRange(
        Search.Dimension dimension,
        double tightest,
        double loosest,
        double precision,
        boolean unbounded,
        @Nullable LimitSplit split,
        String unit) {
    private static final String CPUS = "CPUs";
    private static final double SMALLEST_DEFAULT_CPUS = 0.01;
    private static final double HIGHEST_DEFAULT_RATE = 1_000_000;
    private static final double LOWEST_DEFAULT_RATE = 5;
    private static final double MIN_RATE = 0.001;

    /** Latency changes far less with a request than with a limit, so the same step in level is this much longer. */
    private static final double REQUEST_STRETCH = 3;

    static SearchRange of(Cell origin, Search search, int cores) {
        Limits limits = origin.limits();
        Double from = search.from();
        Double to = search.to();
        int cpus = Scenario.of(origin, 0, cores).cpus();
        if (search.dimension() == Search.Dimension.CPUS) {
            Service service = origin.services().get(0);
            CpuLimit request = limits.request();
            // A request from a stack's own files gives way to the limit.
            boolean binds = !(service.source() instanceof Target.Stack
                    && Objects.equals(request, service.today().request()));
            return ofCpus(service, search, cpus, binds && request != null ? request.cpus() : 0);
        }
        if (search.dimension() == Search.Dimension.REQUEST) {
            double most = Math.min(
                    requireNonNullElse(to, (double) Math.min(cpus, Units.MAX_CPUS)),
                    Stream.of(limits.cpus(), limits.startupCpus())
                            .filter(Objects::nonNull)
                            .mapToDouble(CpuLimit::cpus)
                            .min()
                            .orElse(Units.MAX_CPUS));
            double least = Math.min(most, requireNonNullElse(from, SMALLEST_DEFAULT_CPUS));
            return new SearchRange(search.dimension(), least, most, search.precision(), false, null, CPUS);
        }
        double highest = requireNonNullElse(to, HIGHEST_DEFAULT_RATE);
        double lowest = from == null ? lowestRate(origin, cpus, highest) : from;
        return new SearchRange(
                search.dimension(),
                Math.max(lowest, highest),
                lowest,
                search.precision(),
                to == null,
                null,
                Journey.rateUnit(origin.load().journeys()));
    }

    static SearchRange of(LimitSplit split, Search search) {
        return new SearchRange(search.dimension(), split.least(), split.most(), search.precision(), false, split, CPUS);
    }

    /** For one of several services. */
    static SearchRange ofCpus(Service service, Search search, int cores) {
        CpuSet cpuset = service.limits().cpuset();
        return ofCpus(service, search, cpuset == null ? cores : Math.min(cores, cpuset.size()), 0);
    }

    private static SearchRange ofCpus(Service service, Search search, int cpus, double request) {
        Limits limits = service.limits();
        Double from = search.from();
        Double to = search.to();
        double leastNanos = Math.max(Limits.MIN_QUOTA_MICROS * 1000.0, (double)
                requireNonNullElse(limits.burst(), Duration.ZERO).toNanos());

        double least = Math.max(Math.ceil(leastNanos * 1000 / limits.period().toNanos()) / 1000, request);
        double highest = Math.max(
                least, to == null ? Math.max(Math.min(cpus, Units.MAX_CPUS), requireNonNullElse(from, 0.0)) : to);
        double lowest = Math.min(highest, Math.max(least, requireNonNullElse(from, SMALLEST_DEFAULT_CPUS)));
        DoubleUnaryOperator allowed = service.source() instanceof Target.Manifests files
                ? files.container()::allowedCpus
                : DoubleUnaryOperator.identity();
        return new SearchRange(
                search.dimension(),
                allowed.applyAsDouble(lowest),
                allowed.applyAsDouble(highest),
                search.precision(),
                false,
                null,
                CPUS);
    }

    /** Low enough to leave the target mostly idle, but high enough for one request in the window. */
    private static double lowestRate(Cell origin, int cpus, double highest) {
        LoadProfile profile = origin.load().profile();
        if (profile.withMeanRate(profile.meanRate() / 2).durationNanos() > profile.durationNanos()) {
            // A log that is replayed more slowly takes that much longer.
            return new BigDecimal(Math.min(profile.meanRate(), highest) / 2, new MathContext(2)).doubleValue();
        }
        double rate = Math.min(LOWEST_DEFAULT_RATE, highest / 10);
        if (origin.target() instanceof Target.BuiltIn builtIn) {
            CpuLimit limit = origin.limits().cpus();
            rate = Math.min(
                    rate,
                    0.1e9
                            * (limit == null ? cpus : Math.min(cpus, limit.cpus()))
                            / builtIn.serve().burnNanos()
                            / origin.load().requestsPerArrival());
        }
        rate = Math.max(Math.max(rate, MIN_RATE), 1e9 / origin.load().duration().toNanos());
        return Math.min(highest, new BigDecimal(rate, new MathContext(2)).doubleValue());
    }

    boolean isCpus() {
        return dimension == Search.Dimension.CPUS;
    }

    boolean isRate() {
        return dimension == Search.Dimension.RATE;
    }

    boolean isRequest() {
        return dimension == Search.Dimension.REQUEST;
    }

    double level(double value) {
        return Math.log(value) / scale();
    }

    private double scale() {
        return isRate() ? -1 : isRequest() ? REQUEST_STRETCH : 1;
    }

    /** The names of the services whose limits follow from a value. */
    List<String> moved(Cell origin) {
        return split == null ? List.of(origin.services().get(0).name()) : split.sized;
    }

    /** A value as it is reported: a total includes the limits that were kept. */
    double shown(double value) {
        return split == null ? value : CpuLimit.of(value + split.kept()).cpus();
    }

    double valueOf(Cell cell) {
        if (split != null) {
            // Replicas may keep limits from adding up to the very value that was asked for.
            return at(level(split.total(cell)));
        }
        return isRate()
                ? cell.load().profile().meanRate()
                : requireNonNull(isCpus() ? cell.limits().cpus() : cell.limits().request())
                        .cpus();
    }

    /** The width of a closed bracket. */
    double resolution() {
        return Math.log1p(precision) / Math.abs(scale());
    }

    /** The nearest value in range with no more digits than the precision calls for. */
    double at(double level) {
        return round(level, RoundingMode.HALF_UP);
    }

    /** The same, but no tighter than this level. */
    double atLeast(double level) {
        return round(level, isRate() ? RoundingMode.FLOOR : RoundingMode.CEILING);
    }

    /** The same, but no looser than this level. */
    double atMost(double level) {
        return round(level, isRate() ? RoundingMode.CEILING : RoundingMode.FLOOR);
    }

    private double round(double level, RoundingMode mode) {
        if (level <= level(tightest) || level >= level(loosest)) {
            return level <= level(tightest) ? tightest : loosest;
        }
        double value = Math.exp(level * scale());
        int decimals = Math.min(3, (int) -Math.floor(Math.log10(value * Math.min(precision, 0.05))));
        double rounded = new BigDecimal(value, new MathContext(12))
                .setScale(decimals, mode)
                .doubleValue();
        return Math.min(Math.max(rounded, Math.min(tightest, loosest)), Math.max(tightest, loosest));
    }

    Cell cellAt(Cell origin, double value) {
        return split == null ? Cells.at(origin, dimension, value) : split.cellAt(value);
    }

    Scenario move(Scenario scenario, double value) {
        return isCpus() ? scenario.withCpus(value) : scenario.withRate(value);
    }

    Answer.Range bounds() {
        return new Answer.Range(
                shown(Math.min(tightest, loosest)), unbounded ? null : shown(Math.max(tightest, loosest)));
    }

    String withUnit(double value) {
        if (split != null) {
            return NumberFormats.cpus(NumberFormats.plain(shown(value))) + " in all";
        }
        return NumberFormats.plain(value) + " " + (value == 1 && !isRate() ? "CPU" : unit);
    }
}
