package dev.throttlelab.watch.prometheus;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.TargetLabels;
import dev.throttlelab.store.result.WatchVerdict;
import dev.throttlelab.watch.FleetSnapshot;
import dev.throttlelab.watch.Tally;
import dev.throttlelab.watch.TargetSnapshot;
import dev.throttlelab.watch.WatchConditions;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The metrics of a watch's targets. One thread updates them, and any may collect them. */
final class FleetMetrics implements MultiCollector {
    private static final String PREFIX = "throttlelab_";

    private final Duration maxDelay;
    private volatile Map<String, Row> rows = Map.of();

    /** Freezes between fine samples are estimated, and an estimate can fall. A counter must not, so these are the highest. */
    private record Row(TargetSnapshot target, double frozenSeconds, double longFreezes) {}

    FleetMetrics(Duration maxDelay) {
        this.maxDelay = maxDelay;
    }

    void update(FleetSnapshot snapshot) {
        Map<String, Row> next = new HashMap<>();
        for (TargetSnapshot target : snapshot.targets()) {
            Row before = rows.getOrDefault(target.name(), new Row(target, 0, 0));
            Tally.Freezes sampled = target.total().freezes();
            double frozenNanos = requireNonNullElse(target.total().frozenNanos(), 0L);
            double longFreezes = sampled.longCount() * Math.max(1, frozenNanos / Math.max(1, sampled.nanos()));
            next.put(
                    target.name(),
                    new Row(
                            target,
                            Math.max(before.frozenSeconds, frozenNanos / 1e9),
                            Math.max(before.longFreezes, Math.floor(longFreezes))));
        }
        rows = next;
    }

    @Override
    public MetricSnapshots collect() {
        List<Row> all = List.copyOf(rows.values());
        // What was never read has no counts, which is not the same as counts of 0.
        List<Row> read =
                all.stream().filter(row -> row.target.conditions() != null).toList();
        List<TargetSnapshot> running =
                all.stream().map(Row::target).filter(target -> !target.gone()).toList();
        return MetricSnapshots.of(
                counter("frozen_seconds", "Time in which a quota let nothing run.", read, Row::frozenSeconds),
                counter("long_freezes", "Freezes longer than --max-delay.", read, Row::longFreezes),
                counter(
                        "periods",
                        "The kernel's count of periods.",
                        read,
                        row -> row.target.total().surveyed().periods()),
                counter(
                        "throttled_periods",
                        "The kernel's count of throttled periods.",
                        read,
                        row -> row.target.total().surveyed().throttledPeriods()),
                gauge(
                        "stalled_share",
                        "Of the last five minutes' time with work, the part in long freezes.",
                        running,
                        target -> target.unreadable() == null ? target.recent().stalledShare() : null),
                gauge("limit_cpus", "The target's own CPU limit.", running, TargetSnapshot::cpus),
                verdicts(running));
    }

    private MetricSnapshot verdicts(List<TargetSnapshot> targets) {
        GaugeSnapshot.Builder gauge = GaugeSnapshot.builder()
                .name(PREFIX + "verdict")
                .help("1, with the verdict on the last five minutes as a label.");
        Set<String> parents = TargetSnapshot.parentsIn(targets);
        targets.forEach(target -> gauge.dataPoint(GaugeDataPointSnapshot.builder()
                .labels(labels(target).add("verdict", verdict(target, parents).word()))
                .value(1)
                .build()));
        return gauge.build();
    }

    private WatchVerdict verdict(TargetSnapshot target, Set<String> parents) {
        WatchConditions conditions = target.conditions();
        return conditions == null || target.unreadable() != null
                ? WatchVerdict.UNKNOWN
                : target.own(target.recent(), parents)
                        .harm(conditions, maxDelay)
                        .verdict();
    }

    private static MetricSnapshot counter(String name, String help, List<Row> rows, ToDoubleFunction<Row> value) {
        CounterSnapshot.Builder counter =
                CounterSnapshot.builder().name(PREFIX + name).help(help);
        rows.forEach(row -> counter.dataPoint(CounterDataPointSnapshot.builder()
                .labels(labels(row.target))
                .value(value.applyAsDouble(row))
                .build()));
        return counter.build();
    }

    private static MetricSnapshot gauge(String name, String help, List<TargetSnapshot> targets, Getter value) {
        GaugeSnapshot.Builder gauge =
                GaugeSnapshot.builder().name(PREFIX + name).help(help);
        for (TargetSnapshot target : targets) {
            Double known = value.get(target);
            if (known != null) {
                gauge.dataPoint(GaugeDataPointSnapshot.builder()
                        .labels(labels(target))
                        .value(known)
                        .build());
            }
        }
        return gauge.build();
    }

    private interface Getter {
        @Nullable
        Double get(TargetSnapshot target);
    }

    /** Named as cAdvisor names them. Prometheus takes an empty label for none. */
    private static Labels labels(TargetSnapshot target) {
        TargetLabels own = target.labels();
        return Labels.of(
                "name", target.name(),
                "namespace", requireNonNullElse(own.namespace(), ""),
                "pod", requireNonNullElse(own.pod(), ""),
                "container", requireNonNullElse(own.container(), ""),
                "image", requireNonNullElse(own.image(), ""),
                "id", requireNonNullElse(own.cgroup(), ""));
    }
}
