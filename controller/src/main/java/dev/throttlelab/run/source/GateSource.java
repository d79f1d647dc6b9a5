package dev.throttlelab.run.source;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.GateLook;
import dev.throttlelab.analysis.comparison.GateStatus;
import dev.throttlelab.analysis.comparison.GateStatus.Ending;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.run.progress.TimeEstimates;
import dev.throttlelab.run.trial.LiveStarts;
import dev.throttlelab.run.trial.TrialOutcome;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A gate's trials: one pair of starts at a time. Both targets of a pair are up, each with drivers and a network of its own,
 * and only one is under load at any moment.
 */
public final class GateSource implements TrialSource {
    private final Plan plan;
    private final Gate gate;
    private final Console console;
    private final Manifest manifest;
    private final List<Trial> trials;
    private final Map<String, String> bases;

    /** The ids of the cells that this run has still to judge. The first is under way. */
    private final Deque<String> candidates;

    /** Of the pair under way: its number, the order in which its sides start, and what is left of the budget. */
    private int number;

    private List<Cell> sides = List.of();
    private Duration left = Duration.ZERO;

    public GateSource(Plan plan, StoredRun stored, Console console) {
        this.plan = plan;
        this.gate = requireNonNull(Baseline.gateOf(plan.baseline()));
        this.console = console;
        this.manifest = stored.manifest();
        this.trials = new ArrayList<>(stored.trials());
        this.bases = GateLook.bases(manifest);
        this.candidates = new ArrayDeque<>(bases.keySet());
    }

    /** Why the plan's gate cannot have two targets up at once on this runtime. */
    public static List<String> refusals(Plan plan, TargetRuntime runtime) {
        if (Baseline.gateOf(plan.baseline()) == null) {
            return List.of();
        }
        List<String> reasons = new ArrayList<>();
        if (runtime.isCluster()) {
            reasons.add(
                    "a gate needs both versions on one machine; use --runtime docker or local, or remove the gate and keep the baseline");
        }
        reasons.addAll(conflicts(plan));
        return reasons;
    }

    /** What the two versions would share on any runtime, and must not. */
    static List<String> conflicts(Plan plan) {
        List<String> reasons = new ArrayList<>();
        if (plan.cells().stream().anyMatch(cell -> cell.contention() != null)) {
            reasons.add(
                    "a gate has both versions up at once, so each would meet the other's tenants too; remove contention, or the gate");
        }
        List<Target> targets = plan.cells().stream().map(Cell::target).toList();
        if (targets.stream().anyMatch(target -> target instanceof Target.Command command && command.port() != null)) {
            reasons.add(
                    "a gate has both versions up at once, so they cannot share target.port; leave it out, and listen on the port in $PORT");
        }
        plan.cells().stream()
                .flatMap(cell -> cell.writableMounts().stream())
                .map(mount ->
                        "a gate has both versions and their services up at once, so they cannot share the writable mount at "
                                + mount.destination() + "; add :ro to it, leave it out, or remove the gate")
                .distinct()
                .forEach(reasons::add);
        return reasons;
    }

    /** A failure may have been an outage that is over, so a resumed run tries one more pair. */
    @Override
    public List<PendingTrial> first() {
        while (!candidates.isEmpty()) {
            GateStatus status = look(candidates.getFirst()).status();
            if (!status.finished()) {
                return List.of(nextPair(status));
            }
            candidates.removeFirst();
        }
        return List.of();
    }

    @Override
    public List<PendingTrial> after(PendingTrial done, List<Trial> results) {
        trials.addAll(results);
        GateLook look = look(candidates.getFirst());
        console.say("pair " + number + "  " + describe(look));
        if (look.status().ending() == Ending.UNFINISHED) {
            return List.of(nextPair(look.status()));
        }
        candidates.removeFirst();
        return first();
    }

    /**
     * Slice 0 follows each side's warm-up and is not kept; the first side then gets another, since it stood idle while the
     * second warmed up. After that the order is ABBA, which cancels a steady drift.
     */
    @Override
    public List<MeasuredWindow> measure(PendingTrial pair, LiveStarts starts) {
        long deadlineNanos = System.nanoTime() + left.toNanos();
        List<Cell> warm = sides.stream()
                .map(cell -> Cells.withWarmup(cell, Duration.ZERO))
                .toList();
        List<MeasuredWindow> kept = new ArrayList<>();
        int last = 1 + gate.slices(sides.get(0).load());
        for (int slice = 0; slice <= last && (slice < 4 || System.nanoTime() < deadlineNanos); slice++) {
            for (int side : slice == 0 ? List.of(0, 1) : slice == 1 ? List.of(0) : List.of(1 - slice % 2, slice % 2)) {
                PendingTrial own = slice((slice == 0 ? sides : warm).get(side), pair.repetition() + slice);
                MeasuredWindow measured =
                        new MeasuredWindow(own, slice + 1, Instant.now(), starts.measure(side, own.window()));
                if (measured.outcome() instanceof TrialOutcome.Failed) {
                    return lost(measured, sides.get(1 - side));
                }
                if (slice > 1) {
                    kept.add(measured);
                }
            }
        }
        return kept;
    }

    private PendingTrial nextPair(GateStatus status) {
        Cell candidate = cell(candidates.getFirst());
        Cell base = cell(requireNonNull(bases.get(candidate.id())));
        number = status.pairs() + status.lostPairs() + 1;
        left = Duration.ofMillis(gate.budgetMillis() - status.elapsedMs());
        // Being started first, and the drivers of a slot, may favour a side, so the sides take turns.
        sides = number % 2 == 1 ? List.of(base, candidate) : List.of(candidate, base);
        console.say("pair " + number + "  " + candidate.id() + " against " + base.id() + "  at most "
                + TimeEstimates.format(left) + " left");
        int pair = trials.stream()
                .mapToInt(trial -> Gate.pairOf(trial.repetition()) + 1)
                .max()
                .orElse(0);
        return slice(sides.get(0), Gate.repetition(pair, 0));
    }

    /** A pair is found by its cells, so the other side gets a record too. */
    private static List<MeasuredWindow> lost(MeasuredWindow failed, Cell other) {
        TrialOutcome abandoned =
                new TrialOutcome.Failed(List.of("its partner " + failed.trial().origin() + " failed"), "");
        PendingTrial partner = slice(other, failed.trial().repetition());
        return List.of(failed, new MeasuredWindow(partner, failed.place(), failed.startedAt(), abandoned));
    }

    private static PendingTrial slice(Cell cell, int repetition) {
        return new PendingTrial(cell, repetition, cell.id(), Trial.Purpose.GATE, 1);
    }

    private GateLook look(String id) {
        return new GateLook(manifest, trials, id);
    }

    private Cell cell(String id) {
        return plan.cells().stream()
                .filter(cell -> cell.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    private static String describe(GateLook look) {
        if (look.latestLoss().isPresent()) {
            return "lost: " + look.latestLoss().orElseThrow().message();
        }
        String cpu = look.figures().stream()
                .filter(figure -> figure.is(Comparison.CPU_PER_REQUEST))
                .map(figure -> "CPU per request " + NumberFormats.millis(figure.base()) + " → "
                        + NumberFormats.millis(figure.candidate()) + "  ")
                .collect(Collectors.joining());
        return cpu + (look.status().finished() ? look.verdict().word() : "undecided");
    }
}
