package dev.throttlelab.search;

import dev.throttlelab.analysis.Sizing;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sets a search's answer beside today. */
record BeforeAndAfter(SearchState state, MeasuredValue chosen) {
    /** With fewer, p99 is the maximum. */
    private static final int MIN_REQUESTS = 100;

    List<Sizing.Limit> limits() {
        return Stream.ofNullable(state.range.split())
                .flatMap(split -> split.answered().stream())
                .map(chosen.last().cell()::service)
                .map(service -> new Sizing.Limit(
                        service.name(),
                        cpus(service.limits()),
                        service.replicas(),
                        cpus(state.origin.service(service.name()).today()),
                        used(ServiceNeed.ofService(service.name(), chosen.measured())),
                        !state.range.moved(state.origin).contains(service.name())))
                .toList();
    }

    /** For all requests, and then for each name if there are several. Empty if today was not measured. */
    List<Sizing.Change> p99() {
        if (state.today.measured().isEmpty()) {
            return List.of();
        }
        List<String> names = state.origin.load().names();
        List<Sizing.Change> changes = new ArrayList<>(List.of(change(null)));
        if (names.size() > 1) {
            names.forEach(name -> changes.add(change(name)));
        }
        return changes;
    }

    private Sizing.Change change(@Nullable String request) {
        List<String> lowerBounds = new ArrayList<>();
        Double before = p99(TrialLatencies.named(state.today.measured(), request), "before", lowerBounds);
        Double after = p99(TrialLatencies.named(chosen.measured(), request), "after", lowerBounds);
        return new Sizing.Change(request, before, after, List.copyOf(lowerBounds));
    }

    private static @Nullable Double p99(Latencies latencies, String side, List<String> lowerBounds) {
        if (latencies.count() < MIN_REQUESTS) {
            return null;
        }
        if (latencies.isLowerBound(99)) {
            lowerBounds.add(side);
        }
        return latencies.percentileMs(99);
    }

    /** Within the windows, since what was used after them would lift it above a limit. */
    private static double used(List<Measurement> own) {
        return NumberFormats.tidy((double) Measurements.usageNanos(own) / Math.max(1, Measurements.replicaNanos(own)));
    }

    private static @Nullable Double cpus(Limits limits) {
        CpuLimit cpus = limits.cpus();
        return cpus == null ? null : cpus.cpus();
    }
}
