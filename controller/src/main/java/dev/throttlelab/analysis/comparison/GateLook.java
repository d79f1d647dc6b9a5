package dev.throttlelab.analysis.comparison;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CostScope;
import dev.throttlelab.analysis.comparison.GateStatus.Ending;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.Warmth;
import dev.throttlelab.diagnostic.ComparisonCode;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One look at the pairs that a gate has of a cell and its base: the verdict so far, and whether to go on. It depends only
 * on stored trials, so a run, its resumption and its report agree.
 */
public final class GateLook {
    /** A pair is lost when less than this share of its windows is valid on both sides. */
    private static final double MIN_VALID_SHARE = 0.25;

    private static final int MAX_LOST_IN_A_ROW = 2;

    private final List<List<Measurement>> before = new ArrayList<>();
    private final List<List<Measurement>> after = new ArrayList<>();
    private final List<Diagnostic> losses = new ArrayList<>();
    private final Pairing pairing;
    private final CellJudge.Judged judged;
    private final GateStatus status;
    private int lostInARow;
    private boolean latestIsLost;
    private int leftOut;

    /** Takes the trials of the whole run, and the id of a cell that is not a base. */
    public GateLook(Manifest manifest, List<Trial> trials, String cell) {
        Map<String, String> bases = bases(manifest);
        Map<Integer, List<Trial>> pairs = Aggregates.groupBy(trials, trial -> Gate.pairOf(trial.repetition()));
        pairs.values()
                .removeIf(
                        pair -> pair.stream().noneMatch(trial -> trial.origin().equals(cell)));
        pairing = trials.stream().allMatch(Trial::isFreshStart) ? Pairing.SIMULTANEOUS : Pairing.SLICED;
        pairs.values().forEach(pair -> add(pair, cell));
        CostScope scope = CostScope.of(manifest.cells().get(0).settings());
        judged = new CellJudge(pairing, RunComparator.threshold(manifest), bases.size())
                .judge(ChangeEstimator.between(before, after, pairing, scope));
        long elapsed = Aggregates.sumOf(pairs.values(), pair -> Aggregates.sumOf(pair, Trial::elapsedMillis));
        long budget = requireNonNull(Baseline.gateOf(manifest.baseline())).budgetMillis();
        boolean spent = elapsed + elapsed / Math.max(1, pairs.size()) > budget || after.size() >= Gate.MAX_PAIRS;
        status = new GateStatus(
                ending(spent), after.size(), losses.size(), Sample.merged(after).size(), elapsed, compilers(scope));
    }

    /** The id of each compared cell, with that of its base. */
    public static Map<String, String> bases(Manifest manifest) {
        Baseline baseline = requireNonNull(manifest.baseline());
        List<String> others = manifest.axes().stream()
                .filter(axis -> !axis.equals(baseline.key()))
                .toList();
        Map<String, String> bases = new LinkedHashMap<>();
        for (List<StoredCell> group : Aggregates.groupBy(
                        manifest.cells(), cell -> RunComparator.identity(cell.settings(), others))
                .values()) {
            group.stream()
                    .filter(cell -> baseline.value().equals(cell.settings().get(baseline.key())))
                    .findFirst()
                    .ifPresent(base -> group.stream()
                            .filter(cell -> !cell.equals(base))
                            .forEach(cell -> bases.put(cell.id(), base.id())));
        }
        return bases;
    }

    public GateStatus status() {
        return status;
    }

    public Comparison.Verdict verdict() {
        return judged.verdict();
    }

    public List<Comparison.Figure> figures() {
        return judged.figures();
    }

    /** Why the latest pair was lost, if it was. */
    public Optional<Diagnostic> latestLoss() {
        return latestIsLost ? Optional.of(losses.get(losses.size() - 1)) : Optional.empty();
    }

    CellJudge.Judged judged() {
        return judged;
    }

    /** What the verdict is based on, and what was left out of it. */
    List<Diagnostic> notes(CellSummary base, CellSummary candidate) {
        List<Diagnostic> notes = new ArrayList<>();
        notes.add(ComparisonCode.GATE_MEASURED.with(
                status.pairs(),
                pairing == Pairing.SLICED ? status.slices() : null,
                (double) status.elapsedMs(),
                leftOut == 0 ? null : leftOut));
        GateStatus.Compilers compilers = status.compilers();
        if (compilers != null) {
            notes.add(ComparisonCode.GATE_COMPILERS_APART.with(compilers.baseMs(), compilers.candidateMs()));
        }
        if (!losses.isEmpty()) {
            notes.add(ComparisonCode.GATE_PAIRS_LOST.with(losses.size(), losses.get(losses.size() - 1)));
        }
        figures().stream().filter(figure -> figure.is(Comparison.P99)).forEach(p99 -> {
            otherP99(base, p99.base()).ifPresent(notes::add);
            otherP99(candidate, p99.candidate()).ifPresent(notes::add);
        });
        if (status.compilers() == null || verdict() == Comparison.Verdict.INCONCLUSIVE) {
            stillCompiling("The base", before).ifPresent(notes::add);
            stillCompiling("The new version", after).ifPresent(notes::add);
        }
        if (status.ending() == Ending.BUDGET && verdict() == Comparison.Verdict.INCONCLUSIVE) {
            notes.add(
                    status.pairs() >= Gate.MAX_PAIRS
                            ? ComparisonCode.GATE_OUT_OF_PAIRS.with(Gate.MAX_PAIRS)
                            : ComparisonCode.GATE_OUT_OF_BUDGET.with());
        }
        return notes;
    }

    private GateStatus.@Nullable Compilers compilers(CostScope scope) {
        double baseMs = scope.compilersPerRequestMs(Sample.merged(before));
        double candidateMs = scope.compilersPerRequestMs(Sample.merged(after));
        return pairing == Pairing.SIMULTANEOUS && baseMs + candidateMs > 0
                ? new GateStatus.Compilers(baseMs, candidateMs)
                : null;
    }

    /** A cell also has the windows whose partner was not valid, and a base has those of its other comparisons. */
    private static Optional<Diagnostic> otherP99(CellSummary cell, double judgedMs) {
        return Optional.ofNullable(cell.latencyMs())
                .filter(all -> !NumberFormats.millis(all.p99()).equals(NumberFormats.millis(judgedMs)))
                .map(all -> ComparisonCode.GATE_P99_DIFFERS.with(cell.id(), judgedMs, all.p99()));
    }

    /** Code that is still being compiled costs more in one start than in another. */
    private static Optional<Diagnostic> stillCompiling(String side, List<List<Measurement>> starts) {
        List<Measurement> windows = Sample.merged(starts);
        long active = Warmth.compilingNanos(Measurements.probes(windows));
        long usage = Measurements.usageNanos(windows);
        return Warmth.isCompiling(active, usage, Measurements.windowNanos(windows))
                ? Optional.of(ComparisonCode.GATE_STILL_COMPILING.with(side, (double) active / usage))
                : Optional.empty();
    }

    /** Why there is no verdict. */
    Diagnostic unfinished(String cell) {
        return status.ending() == Ending.FAILED
                ? ComparisonCode.GATE_FAILED.with(cell, latestLoss().orElse(null))
                : ComparisonCode.GATE_UNFINISHED.with(cell, status.pairs());
    }

    private void add(List<Trial> pair, String cell) {
        Collection<List<Trial>> windows =
                Aggregates.groupBy(pair, Trial::repetition).values();
        List<Trial> kept = windows.stream()
                .filter(both -> Measurements.valid(both).size() == 2)
                .flatMap(List::stream)
                .toList();
        List<Measurement> ofCell = Measurements.valid(
                kept.stream().filter(trial -> trial.origin().equals(cell)).toList());
        latestIsLost = ofCell.size() < MIN_VALID_SHARE * windows.size();
        if (latestIsLost) {
            lostInARow += metAStall(pair) ? 0 : 1;
            losses.add(pair.stream()
                    .flatMap(trial -> trial.errors().stream()
                            .map(reason -> ComparisonCode.GATE_SIDE_LOST.with(trial.origin(), reason)))
                    .findFirst()
                    .orElse(ComparisonCode.GATE_SLICES_MISSING.with()));
            return;
        }
        lostInARow = 0;
        leftOut += windows.size() - ofCell.size();
        before.add(Measurements.valid(
                kept.stream().filter(trial -> !trial.origin().equals(cell)).toList()));
        after.add(ofCell);
    }

    /** Its counters miss some requests, so it is lost. But that is the machine's doing, and no reason to give up. */
    private boolean metAStall(List<Trial> pair) {
        return pairing == Pairing.SIMULTANEOUS
                && pair.stream()
                        .flatMap(trial -> trial.errors().stream())
                        .anyMatch(error -> error.code() == TrialCode.PROBE_LATE);
    }

    private Ending ending(boolean spent) {
        if (after.size() >= Gate.MIN_PAIRS && judged.verdict() != Comparison.Verdict.INCONCLUSIVE) {
            return Ending.DECIDED;
        }
        if (lostInARow >= MAX_LOST_IN_A_ROW || (spent && after.isEmpty())) {
            return Ending.FAILED;
        }
        return spent ? Ending.BUDGET : Ending.UNFINISHED;
    }
}
