package dev.throttlelab.analysis.comparison;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CpuSummarizer;
import dev.throttlelab.analysis.cell.MeasuredCell;
import dev.throttlelab.analysis.cell.ServiceSummary;
import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import dev.throttlelab.analysis.profile.FunctionChange;
import dev.throttlelab.analysis.profile.ProfileComparison;
import dev.throttlelab.analysis.profile.ProfiledStart;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.ProfileCode;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Profile;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Sets two cells' profiles side by side, and says which function is the likeliest cause of a rise. */
final class ComparedProfiles {
    private ComparedProfiles() {}

    /** One for each service that both profiled. Of a gate's windows, only whole pairs count. */
    static List<ProfileComparison> between(MeasuredCell base, MeasuredCell candidate, boolean gate) {
        List<ServiceSummary> services = candidate.summary().services();
        List<ProfileComparison> all = new ArrayList<>();
        for (ServiceSummary service : services) {
            Map<Integer, ProfiledStart> before = starts(base, service.name());
            Map<Integer, ProfiledStart> after = starts(candidate, service.name());
            if (gate) {
                before.keySet().retainAll(after.keySet());
                after.keySet().retainAll(before.keySet());
            }
            if (!before.isEmpty() && !after.isEmpty()) {
                all.add(new ProfileComparison(
                        services.size() > 1 ? service.name() : null,
                        List.copyOf(before.values()),
                        List.copyOf(after.values()),
                        gate));
            }
        }
        return all;
    }

    /** The largest rise first, and the largest fall last. A compiler that is still at work is not the likeliest cause. */
    static List<FunctionChange> changes(List<ProfileComparison> services) {
        return services.stream()
                .flatMap(service -> service.changes().stream())
                .sorted(Comparator.comparing((FunctionChange change) -> change.changeMs() < 0)
                        .thenComparing(FunctionChange::isRuntime)
                        .thenComparingDouble(change -> -change.changeMs()))
                .toList();
    }

    /** Names the largest rise of any cell, unless other functions fell by as much, as when one is renamed. */
    static Optional<Diagnostic> finding(List<CellVerdict> cells) {
        return cells.stream()
                .filter(cell -> !cell.functions().isEmpty() && largestRiseMs(cell) > 0)
                .filter(cell -> cell.functions().stream()
                                .mapToDouble(FunctionChange::changeMs)
                                .sum()
                        > largestRiseMs(cell) / 2)
                .max(Comparator.comparing((CellVerdict cell) -> cell.verdict() == Comparison.Verdict.REGRESSED)
                        .thenComparingDouble(ComparedProfiles::largestRiseMs))
                .map(cell -> {
                    FunctionChange first = cell.functions().get(0);
                    return ProfileCode.FUNCTION_GREW.with(
                            cells.size() > 1 ? cell.id() : null,
                            first.service(),
                            first.function(),
                            first.caller(),
                            first.isRuntime(),
                            !first.isRuntime(),
                            first.baseMs() == 0 ? null : first.baseMs(),
                            first.newMs(),
                            first.baseMs() == 0);
                });
    }

    private static double largestRiseMs(CellVerdict cell) {
        return cell.functions().get(0).changeMs();
    }

    /** By repetition, which the two sides of a gate's pair share. */
    private static Map<Integer, ProfiledStart> starts(MeasuredCell cell, String service) {
        Map<Integer, ProfiledStart> starts = new TreeMap<>();
        for (Trial trial : cell.trials()) {
            for (Measurement own : trial.valid().map(Measurement::byService).orElse(List.of())) {
                Profile profile =
                        own.service().name().equals(service) ? own.service().profile() : null;
                CellSummary.Cpu cpu = profile == null ? null : CpuSummarizer.total(List.of(own));
                Double ms = cpu == null ? null : cpu.perRequestMs();
                if (profile != null && ms != null && ms > 0) {
                    starts.put(trial.repetition(), new ProfiledStart(profile, ms));
                }
            }
        }
        return starts;
    }
}
