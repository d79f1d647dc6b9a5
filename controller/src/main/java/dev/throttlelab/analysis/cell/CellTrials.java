package dev.throttlelab.analysis.cell;

import static dev.throttlelab.stats.Aggregates.groupBy;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Search;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A cell with every attempt at measuring it.
 *
 * @param planned the number of repetitions; 0 when there is no planned number, as in a search
 */
public record CellTrials(StoredCell cell, List<Trial> trials, int planned) {
    /** Whether a cell has a valid trial for every planned repetition, and if not, why. */
    public record CellStatus(Status status, List<Diagnostic> reasons) {}

    /** A sweep's cells in the plan's order; for a search, the values tried for each origin, lowest first. */
    public static Stream<CellTrials> allOf(StoredRun run) {
        Manifest manifest = run.manifest();
        Map<String, List<Trial>> byOrigin = groupBy(
                run.trials().stream()
                        .filter(trial -> trial.purpose() != Trial.Purpose.TODAY)
                        .toList(),
                Trial::origin);
        Search search = manifest.search();
        return manifest.cells().stream().flatMap(origin -> {
            List<Trial> trials = byOrigin.getOrDefault(origin.id(), List.of());
            if (Baseline.gateOf(manifest.baseline()) != null) {
                return Stream.of(sliced(origin, trials));
            }
            return search == null
                    ? Stream.of(new CellTrials(origin, trials, manifest.repetitions()))
                    : searched(search.dimension().key(), trials);
        });
    }

    /** A gate replaces what it loses, and its verdict says how much that was. */
    private static CellTrials sliced(StoredCell cell, List<Trial> slices) {
        List<Trial> valid =
                slices.stream().filter(slice -> slice.status() == Status.VALID).toList();
        return new CellTrials(cell, valid.isEmpty() ? slices : valid, 0);
    }

    private static Stream<CellTrials> searched(String key, List<Trial> trials) {
        List<Trial> replaced = UnsettledStarts.among(trials);
        return groupBy(trials, trial -> trial.cell().id()).values().stream()
                .map(attempts -> new CellTrials(attempts.get(0).cell(), without(replaced, attempts), 0))
                .sorted(Comparator.comparingDouble(
                        each -> each.cell.params().get(key) instanceof Number value ? value.doubleValue() : 0));
    }

    /** A value's row rests on the same starts as the search's answer, once it has any. */
    private static List<Trial> without(List<Trial> replaced, List<Trial> attempts) {
        List<Trial> others =
                attempts.stream().filter(trial -> !replaced.contains(trial)).toList();
        return Measurements.valid(others).isEmpty() ? attempts : others;
    }

    public CellStatus status() {
        List<Trial> exhausted = new ArrayList<>();
        List<Trial> awaitingRetry = new ArrayList<>();
        int valid = 0;
        for (List<Trial> attempts : new TreeMap<>(groupBy(trials, Trial::repetition)).values()) {
            Trial last = Collections.max(attempts, Comparator.comparingInt(Trial::attempt));
            if (!Measurements.valid(attempts).isEmpty()) {
                valid++;
            } else if (planned == 0 || last.settles()) {
                exhausted.add(last);
            } else {
                awaitingRetry.add(last);
            }
        }
        if (!exhausted.isEmpty()) {
            boolean failed = exhausted.stream().anyMatch(trial -> trial.status() == Status.FAILED);
            return new CellStatus(
                    failed ? Status.FAILED : Status.INVALID,
                    reasonsOf(exhausted).toList());
        }
        if (valid < Math.max(1, planned)) {
            Diagnostic missing = TrialCode.TRIALS_MISSING.with(valid, Math.max(1, planned));
            return new CellStatus(
                    Status.INCOMPLETE,
                    Stream.concat(Stream.of(missing), reasonsOf(awaitingRetry)).toList());
        }
        return new CellStatus(Status.VALID, List.of());
    }

    private static Stream<Diagnostic> reasonsOf(List<Trial> trials) {
        return trials.stream().flatMap(trial -> trial.errors().stream()).distinct();
    }
}
