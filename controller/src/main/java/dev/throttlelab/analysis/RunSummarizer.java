package dev.throttlelab.analysis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.MeasuredCell;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.analysis.findings.Findings;
import dev.throttlelab.analysis.findings.ModelFindings;
import dev.throttlelab.analysis.findings.ProfileFindings;
import dev.throttlelab.analysis.findings.ReplayFindings;
import dev.throttlelab.analysis.findings.WatchFindings;
import dev.throttlelab.analysis.fleet.Standing;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.diagnostic.WatchCode;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredRun;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes a run's summary from what its folder holds, finished or not. */
public final class RunSummarizer {
    private RunSummarizer() {}

    /** Everything but predictions and a search's answers. */
    public static Summary of(StoredRun run) {
        return of(run, Predictions.NONE, List.of());
    }

    /** The complete summary, with the findings and warnings that the caller adds. */
    public static Summary of(StoredRun run, Predictions predictions, List<Diagnostic> added) {
        Manifest manifest = run.manifest();
        List<MeasuredCell> measured = MeasuredCell.allOf(run, predictions.cells());
        List<CellSummary> cells = measured.stream().map(MeasuredCell::summary).collect(toCollection(ArrayList::new));
        if (manifest.watched()) {
            cells.sort(Comparator.comparing(cell -> requireNonNull(cell.watch()).standing(), Standing.RANK));
        }
        Predictions fitting = manifest.predicted() ? predictions : predictions.fitting(cells);
        if (fitting.cells().size() < predictions.cells().size()) {
            return of(run, fitting, added);
        }
        Map<String, Diagnostic> omitted = fitting.omitted();
        List<String> axes = manifest.variedKeys();
        Baseline baseline = manifest.baseline();
        // The baseline's axis gets statistical verdicts, which a less rigorous finding could contradict.
        List<String> compared = axes.stream()
                .filter(axis -> baseline == null || !axis.equals(baseline.key()))
                .toList();
        List<Diagnostic> diagnostics = new ArrayList<>(
                manifest.watched() ? ofWatch(cells) : Findings.of(measured, compared, manifest.search() != null));
        run.damaged().forEach(problem -> diagnostics.add(TrialCode.TRIAL_UNREADABLE.with(problem)));
        // A search may end before it has a cell, such as when measuring today uses up its budget.
        boolean searchesEnded = !predictions.answers().isEmpty()
                && predictions.answers().stream().allMatch(answer -> answer.reason() != null);
        if ((cells.isEmpty() && !searchesEnded)
                || cells.stream().anyMatch(cell -> cell.status() == Status.INCOMPLETE)) {
            diagnostics.add((manifest.watched() ? WatchCode.WATCH_UNFINISHED : TrialCode.RUN_UNFINISHED).with());
        }
        diagnostics.addAll(ModelFindings.of(omitted.values()));
        diagnostics.addAll(ReplayFindings.of(manifest.cells()));
        Findings.unlikeCores(manifest.environment().get(Manifest.EFFICIENCY_CPUS), measured)
                .ifPresent(diagnostics::add);
        String departures = manifest.environment().get(Manifest.DEPARTURES);
        if (departures != null) {
            diagnostics.add(TrialCode.STACK_CHANGED.with(departures));
        }
        diagnostics.addAll(added);
        return new Summary(
                Summary.FORMAT,
                manifest.name(),
                manifest.runtime(),
                manifest.predicted(),
                manifest.startedAt(),
                manifest.invocation().command(),
                manifest.environment(),
                manifest.labels(),
                axes,
                List.copyOf(diagnostics),
                cells,
                omitted,
                predictions.answers(),
                baseline == null ? null : RunComparator.within(run, measured, baseline));
    }

    private static List<Diagnostic> ofWatch(List<CellSummary> cells) {
        return cells.size() == 1
                ? WatchFindings.of(cells.get(0))
                : Stream.concat(Summary.fleetOf(cells).findings().stream(), ProfileFindings.ofFleet(cells).stream())
                        .toList();
    }
}
