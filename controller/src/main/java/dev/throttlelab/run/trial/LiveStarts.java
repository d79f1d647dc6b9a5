package dev.throttlelab.run.trial;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The starts that are up for one trial: one alone, or the two of a gate's pair. A start is made with its first window, and
 * later windows change its limits in place. For one thread at a time.
 */
public final class LiveStarts implements AutoCloseable {
    private final TargetRuntime runtime;
    private final Secrets secrets;
    private final Function<Cell, Slot> slots;
    private final List<RunningTrial> up = new ArrayList<>();
    private volatile TrialListener listener = TrialListener.SILENT;
    private int started;
    private int windows;

    /** {@code slots} says where a start runs, given the cell that it starts with. */
    public LiveStarts(TargetRuntime runtime, Secrets secrets, Function<Cell, Slot> slots) {
        this.runtime = runtime;
        this.secrets = secrets;
        this.slots = slots;
    }

    public void reportTo(TrialListener next) {
        listener = next;
    }

    /** Measures the next window of the only start. */
    public TrialOutcome measure(Window window) {
        windows++;
        if (up.isEmpty()) {
            start(window.cell(), slots.apply(window.cell()), this::report, Partner.NONE);
        }
        return up.get(0).measure(window);
    }

    /**
     * Starts and warms up two targets at once, and measures their windows at the same instant. A side has no outcome if it was
     * given up because the other failed.
     */
    public List<Optional<TrialOutcome>> measurePair(List<Window> pair) {
        windows++;
        List<PairSide> sides = PairSide.both();
        List<Supplier<Optional<TrialOutcome>>> steps = new ArrayList<>();
        for (int i = 0; i < sides.size(); i++) {
            PairSide side = sides.get(i);
            Window window = pair.get(i);
            TrialListener progress = (phase, p99Micros) -> {
                // Progress is reported twice a second, which ends a long warm-up that has become useless.
                if (phase == TrialPhase.WARMING_UP || phase == TrialPhase.MEASURING) {
                    side.requirePartner();
                }
                report(phase, p99Micros);
            };
            RunningTrial trial = start(window.cell(), slots.apply(window.cell()).forSide(i), progress, side);
            steps.add(() -> measure(trial, window, side));
        }
        return AtOnce.run(steps);
    }

    /** How many starts it has made, those that it has removed included. */
    public int started() {
        return started;
    }

    /** How many windows the starts that are up have had. */
    public int windows() {
        return windows;
    }

    /** Removes every start. A later window starts afresh. */
    @Override
    public void close() {
        List<RunningTrial> closing = List.copyOf(up);
        up.clear();
        windows = 0;
        AtOnce.finish(closing.stream().<Runnable>map(trial -> trial::close).toList());
    }

    private static Optional<TrialOutcome> measure(RunningTrial trial, Window window, PairSide side) {
        TrialOutcome outcome = null;
        try {
            outcome = trial.measure(window);
            return Optional.of(outcome);
        } catch (Partner.Lost e) {
            return Optional.empty();
        } finally {
            if (!(outcome instanceof TrialOutcome.Measured)) {
                side.leave();
            }
        }
    }

    private void report(TrialPhase phase, @Nullable Long p99Micros) {
        listener.onProgress(phase, p99Micros);
    }

    private RunningTrial start(Cell cell, Slot where, TrialListener progress, Partner partner) {
        started++;
        RunningTrial trial = new RunningTrial(runtime, cell, where, progress, new SecretRedactor(secrets), partner);
        up.add(trial);
        return trial;
    }
}
