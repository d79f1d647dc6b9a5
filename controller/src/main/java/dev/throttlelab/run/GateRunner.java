package dev.throttlelab.run;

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
import dev.throttlelab.run.placement.Placement;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.run.progress.TimeEstimates;
import dev.throttlelab.run.source.PendingTrial;
import dev.throttlelab.run.trial.RunningTrial;
import dev.throttlelab.run.trial.TrialOutcome;
import dev.throttlelab.run.trial.TrialRunner;
import dev.throttlelab.run.trial.Window;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs a gate, one pair of starts at a time. Both targets of a pair are up, each with the drivers and the network of its
 * own slot, and only one is under load at any moment.
 */
final class GateRunner {
    private final Plan plan;
    private final Gate gate;
    private final TrialRunner runner;
    private final Placement placement;
    private final TrialRecorder recorder;
    private final Console console;
    private final Manifest manifest;
    private final List<Trial> trials;

    /** A slice that has been measured and is still to be stored. */
    private record Slice(Window window, Instant startedAt, TrialOutcome outcome) {}

    GateRunner(Plan plan, TrialRunner runner, Placement placement, TrialRecorder recorder, Console console) {
        StoredRun stored = recorder.run();
        this.plan = plan;
        this.gate = requireNonNull(Baseline.gateOf(plan.baseline()));
        this.runner = runner;
        this.placement = placement;
        this.recorder = recorder;
        this.console = console;
        this.manifest = stored.manifest();
        this.trials = new ArrayList<>(stored.trials());
    }

    /** Why the plan's gate cannot have two targets up at once on this runtime. */
    static List<String> refusals(Plan plan, TargetRuntime runtime) {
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
        targets.stream()
                .flatMap(target ->
                        target instanceof Target.Image image ? image.writableMounts().stream() : Stream.empty())
                .map(mount ->
                        "a gate has both versions and their services up at once, so they cannot share the writable mount at "
                                + mount.destination() + "; add :ro to it, leave it out, or remove the gate")
                .distinct()
                .forEach(reasons::add);
        return reasons;
    }

    /** On {@link Interruption}, the pair under way is removed and leaves no record. */
    void run() {
        GateLook.bases(manifest).forEach((id, baseId) -> compare(cell(baseId), cell(id)));
    }

    private void compare(Cell base, Cell candidate) {
        GateLook look = new GateLook(manifest, trials, candidate.id());
        if (look.status().finished()) {
            return;
        }
        // A failure may have been an outage that is over, so a resumed run tries one more pair.
        do {
            GateStatus before = look.status();
            int number = before.pairs() + before.lostPairs() + 1;
            console.say("pair " + number + "  " + candidate.id() + " against " + base.id() + "  at most "
                    + TimeEstimates.format(Duration.ofMillis(gate.budgetMillis() - before.elapsedMs())) + " left");
            // Being started first, and the drivers of a slot, may favour a side, so the sides take turns.
            measurePair(
                    number % 2 == 1 ? List.of(base, candidate) : List.of(candidate, base),
                    gate.budgetMillis() - before.elapsedMs());
            look = new GateLook(manifest, trials, candidate.id());
            console.say("pair " + number + "  " + describe(look));
        } while (look.status().ending() == Ending.UNFINISHED);
    }

    private void measurePair(List<Cell> sides, long budgetMillis) {
        int pair = trials.stream()
                .mapToInt(trial -> Gate.pairOf(trial.repetition()) + 1)
                .max()
                .orElse(0);
        long began = System.nanoTime();
        List<Slice> slices;
        try (RunningTrial first = start(sides.get(0), 0);
                RunningTrial second = start(sides.get(1), 1)) {
            slices = alternate(
                    List.of(first, second),
                    sides,
                    pair,
                    began + Duration.ofMillis(budgetMillis).toNanos());
        }
        Duration each = Duration.ofNanos(System.nanoTime() - began).dividedBy(slices.size());
        for (Slice slice : slices) {
            PendingTrial pending =
                    new PendingTrial(List.of(slice.window), slice.window.cell().id(), Trial.Purpose.GATE, 1);
            int place = slice.window.repetition() - Gate.repetition(pair, 0) + 1;
            trials.add(recorder.add(
                    pending, new MeasuredWindow(slice.window, place, slice.outcome), slice.startedAt, each));
        }
    }

    /**
     * Gives the slices to keep. Slice 0 follows each side's warm-up and is not kept; the first side then gets another, since
     * it stood idle while the second warmed up. After that the order is ABBA, which cancels a steady drift.
     */
    private List<Slice> alternate(List<RunningTrial> running, List<Cell> sides, int pair, long deadlineNanos) {
        List<Cell> warm = sides.stream()
                .map(cell -> Cells.withSetting(cell, "load.warmup", "0"))
                .toList();
        List<Slice> kept = new ArrayList<>();
        int last = 1 + gate.slices(sides.get(0).load());
        for (int slice = 0; slice <= last && (slice < 4 || System.nanoTime() < deadlineNanos); slice++) {
            for (int side : slice == 0 ? List.of(0, 1) : slice == 1 ? List.of(0) : List.of(1 - slice % 2, slice % 2)) {
                Window window = new Window((slice == 0 ? sides : warm).get(side), Gate.repetition(pair, slice));
                Slice measured =
                        new Slice(window, Instant.now(), running.get(side).measure(window));
                if (measured.outcome instanceof TrialOutcome.Failed) {
                    return lost(measured, sides.get(1 - side));
                }
                if (slice > 1) {
                    kept.add(measured);
                }
            }
        }
        return kept;
    }

    /** A pair is found by its cells, so the other side gets a record too. */
    private static List<Slice> lost(Slice failed, Cell other) {
        TrialOutcome abandoned = new TrialOutcome.Failed(
                List.of("its partner " + failed.window.cell().id() + " failed"), "");
        return List.of(failed, new Slice(new Window(other, failed.window.repetition()), failed.startedAt, abandoned));
    }

    private RunningTrial start(Cell cell, int slotId) {
        Slot slot =
                placement.choose(List.of(cell), List.of(), slotId).orElseThrow().slot();
        return runner.start(cell, new Slot(slotId, slot.targetCpus(), slot.driverCpus()), (phase, p99Micros) -> {});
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
