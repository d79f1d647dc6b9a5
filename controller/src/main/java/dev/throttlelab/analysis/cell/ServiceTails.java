package dev.throttlelab.analysis.cell;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.tail.StackTail;
import dev.throttlelab.analysis.tail.TailSummarizer;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.demand.CpuCosts;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Measurement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The use and the tail of each of a cell's services, and the cell's own tail that follows from those. */
final class ServiceTails {
    private record One(List<Measurement> measurements, CellSummary.@Nullable Cpu cpu, TailSummarizer tails) {}

    private final List<One> services = new ArrayList<>();
    private final List<ServiceSummary> summaries = new ArrayList<>();
    private final boolean stack;
    private final @Nullable TailSummary whole;

    /** Takes the first service's use, which is the cell's own, and the latencies of all requests if there was load. */
    ServiceTails(List<Measurement> valid, CellSummary.@Nullable Cpu firstCpu, @Nullable Latencies latencies) {
        for (List<Measurement> own : Measurements.byService(valid)) {
            CellSummary.Cpu cpu = services.isEmpty() ? firstCpu : CpuSummarizer.total(own, CpuCosts.of(own));
            services.add(new One(
                    own, cpu, new TailSummarizer(own, cpu == null ? 0 : requireNonNullElse(cpu.quotaUsed(), 0.0))));
        }
        stack = StackTail.covers(valid);
        StackTail blame = stack && latencies != null
                ? new StackTail(tiers(services, tails -> tails.whole(latencies)), latencies, true)
                : null;
        for (int i = 0; i < services.size(); i++) {
            One service = services.get(i);
            TailSummary tail =
                    blame != null ? blame.tail(i) : latencies == null ? null : service.tails.whole(latencies);
            summaries.add(
                    ServiceSummary.of(service.measurements, service.cpu, tail, blame == null ? null : blame.blame(i)));
        }
        whole = blame != null
                ? blame.whole()
                : summaries.isEmpty() ? null : summaries.get(0).tail();
    }

    List<ServiceSummary> summaries() {
        return List.copyOf(summaries);
    }

    /** Null without load. */
    @Nullable
    TailSummary whole() {
        return whole;
    }

    /** Of one named request. */
    TailSummary of(String name, Latencies latencies) {
        return stack
                ? new StackTail(tiers(services, tails -> tails.of(name, latencies)), latencies, false).whole()
                : services.get(0).tails.of(name, latencies);
    }

    private static List<StackTail.Tier> tiers(List<One> services, Function<TailSummarizer, TailSummary> tail) {
        return services.stream()
                .map(service -> new StackTail.Tier(service.measurements, tail.apply(service.tails)))
                .toList();
    }
}
