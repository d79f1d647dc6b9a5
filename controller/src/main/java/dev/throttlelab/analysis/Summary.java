package dev.throttlelab.analysis;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.fleet.FleetSummary;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.Severity;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Watched;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A run's figures, as {@code report --format json} prints them.
 *
 * @param predicted true when every figure comes from the model and nothing was measured
 * @param diagnostics findings and warnings about the whole run, the most important first
 * @param notPredicted by id, why a measured cell has no prediction
 * @param comparison the verdicts of a plan's {@code baseline}, and those against an earlier run
 */
public record Summary(
        int format,
        String name,
        String runtime,
        boolean predicted,
        String startedAt,
        String command,
        Map<String, String> environment,
        Map<String, String> labels,
        List<String> axes,
        List<Diagnostic> diagnostics,
        List<CellSummary> cells,
        Map<String, Diagnostic> notPredicted,
        List<Answer> answers,
        @Nullable Comparison comparison) {
    /** The version of this JSON, which has only gained fields. It is not that of the stored trials. */
    public static final int FORMAT = 1;

    @JsonProperty
    public List<String> findings() {
        return Diagnostic.messages(diagnostics, Severity.INFO);
    }

    @JsonProperty
    public List<String> warnings() {
        return Diagnostic.messages(diagnostics, Severity.WARNING);
    }

    /** Null unless it is a watch. */
    @JsonProperty
    public @Nullable FleetSummary fleet() {
        return runtime.equals(Manifest.WATCH) ? fleetOf(cells) : null;
    }

    static FleetSummary fleetOf(List<CellSummary> watched) {
        return FleetSummary.of(watched.stream()
                .map(cell -> requireNonNull(cell.watch()).standing())
                .toList());
    }

    /** That of a watch's first cell. */
    @JsonProperty
    public List<Watched.WhatIf> whatIf() {
        return cells.isEmpty() ? List.of() : cells.get(0).whatIf();
    }

    public Summary with(Comparison other) {
        return new Summary(
                format,
                name,
                runtime,
                predicted,
                startedAt,
                command,
                environment,
                labels,
                axes,
                diagnostics,
                cells,
                notPredicted,
                answers,
                other);
    }

    /** Whether a cell is valid and some request succeeded. A search may overload one of the values that it tries. */
    public boolean couldMeasure(CellSummary cell) {
        return cell.status() == Status.VALID
                && !(answers.isEmpty()
                        ? cell.nothingSucceeded()
                        : cells.stream().allMatch(CellSummary::nothingSucceeded));
    }

    /** Whether a search found what it was asked for. A prediction has nothing to confirm. */
    public boolean accepts(Answer answer) {
        return answer.value() != null && (predicted || answer.confirmed());
    }
}
