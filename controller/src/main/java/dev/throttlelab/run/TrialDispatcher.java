package dev.throttlelab.run;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.run.placement.Placement;
import dev.throttlelab.run.progress.ProgressReporter;
import dev.throttlelab.run.source.MeasuredWindow;
import dev.throttlelab.run.source.PendingTrial;
import dev.throttlelab.run.source.TrialSource;
import dev.throttlelab.run.trial.LiveStarts;
import dev.throttlelab.run.trial.TrialListener;
import dev.throttlelab.run.trial.TrialOutcome;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.store.result.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * The run loop: it runs a source's trials until there are no more, and owns every start that is up. Trials run on worker
 * threads, and everything else on the caller's.
 */
final class TrialDispatcher {
    private static final Duration REMOVAL_TIMEOUT = Duration.ofMinutes(1);

    private final TargetRuntime runtime;
    private final Secrets secrets;
    private final TrialSource source;
    private final Placement placement;
    private final TrialRecorder recorder;
    private final ProgressReporter progress;
    private final ExecutorService threads;
    private final CompletionService<Ended> ended;
    private final List<PendingTrial> waiting = new ArrayList<>();
    private final Map<Integer, BusySlot> busy = new HashMap<>();

    /**
     * A slot in use.
     *
     * @param cell the one that the slot was chosen for
     * @param kept whether its starts outlive a trial; otherwise the trial's thread removes them
     */
    private record BusySlot(int id, Slot slot, Cell cell, LiveStarts starts, boolean kept) {}

    private record Ended(PendingTrial pending, BusySlot in, Duration elapsed, List<MeasuredWindow> windows) {}

    TrialDispatcher(
            TargetRuntime runtime,
            Secrets secrets,
            TrialSource source,
            Placement placement,
            TrialRecorder recorder,
            ProgressReporter progress) {
        this.runtime = runtime;
        this.secrets = secrets;
        this.source = source;
        this.placement = placement;
        this.recorder = recorder;
        this.progress = progress;
        this.threads = Executors.newFixedThreadPool(placement.parallelism(), work -> new Thread(work, "trial"));
        this.ended = new ExecutorCompletionService<>(threads);
    }

    /** On {@link Interruption}, trials under way are removed and leave no record. */
    void run() {
        try {
            enqueue(source.first());
            while (!waiting.isEmpty() || !busy.isEmpty()) {
                startWhatFits();
                Ended next = ended.take().get();
                List<Trial> results = record(next);
                enqueue(source.after(next.pending, results));
                continueOrRemove(next.in, results.get(results.size() - 1));
            }
        } catch (InterruptedException e) {
            throw new Interruption();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
        } finally {
            stop();
        }
    }

    /** Queues at the front, so that a retry runs close in time to the trials that it is paired with. */
    private void enqueue(List<PendingTrial> batch) {
        waiting.addAll(0, batch);
        batch.forEach(pending -> progress.queued(pending.cell()));
    }

    /** A target that had to be started twice cannot be relied on to take another window. */
    private void continueOrRemove(BusySlot in, Trial last) {
        if (in.kept
                && in.starts.started() == 1
                && !waiting.isEmpty()
                && source.canFollow(waiting.get(0), in.cell, last)) {
            start(waiting.remove(0), in);
        } else {
            busy.remove(in.id);
            in.starts.close();
        }
    }

    private void startWhatFits() {
        while (!waiting.isEmpty() && busy.size() < placement.parallelism()) {
            int id = IntStream.range(0, placement.parallelism())
                    .filter(each -> !busy.containsKey(each))
                    .findFirst()
                    .orElseThrow();
            Optional<Placement.Choice> choice = placement.choose(
                    waiting.stream().map(PendingTrial::cell).toList(),
                    busy.values().stream().map(BusySlot::slot).toList(),
                    id);
            if (choice.isEmpty()) {
                return;
            }
            PendingTrial pending = waiting.remove(choice.get().index());
            Slot slot = choice.get().slot();
            LiveStarts starts = new LiveStarts(
                    runtime, secrets, cell -> pending.purpose() == Trial.Purpose.GATE ? alone(cell, id) : slot);
            start(pending, new BusySlot(id, slot, pending.cell(), starts, source.keepsStart(pending)));
        }
    }

    /** A gate's pair runs by itself, and each of its cells may name other CPUs. */
    private Slot alone(Cell cell, int id) {
        return placement.choose(List.of(cell), List.of(), id).orElseThrow().slot();
    }

    private void start(PendingTrial pending, BusySlot in) {
        busy.put(in.id, in);
        PendingTrial shown = in.starts.windows() == 0 ? pending : pending.onWarmTarget();
        in.starts.reportTo(progress.started(shown.window(), pending.purpose(), pending.attempt(), in.id));
        var unused = ended.submit(() -> {
            long began = System.nanoTime();
            List<MeasuredWindow> windows;
            try (var tag = progress.tagLog(in.id);
                    LiveStarts removed = in.kept ? null : in.starts) {
                windows = source.measure(pending, in.starts);
            } finally {
                in.starts.reportTo(TrialListener.SILENT);
            }
            return new Ended(pending, in, Duration.ofNanos(System.nanoTime() - began), windows);
        });
    }

    private List<Trial> record(Ended done) {
        Duration each = done.elapsed.dividedBy(done.windows.size());
        List<Trial> results =
                done.windows.stream().map(window -> recorder.add(window, each)).toList();
        progress.ended(done.in.id, results.get(results.size() - 1));
        return results;
    }

    /** Keeps what was measured before the stop. A failure may have been caused by the stop, so it is discarded. */
    private void stop() {
        threads.shutdownNow();
        try {
            threads.awaitTermination(REMOVAL_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            for (var last = ended.poll(); last != null; last = ended.poll()) {
                try {
                    if (last.get().windows.stream()
                            .allMatch(window -> window.outcome() instanceof TrialOutcome.Measured)) {
                        record(last.get());
                    }
                } catch (ExecutionException interrupted) {
                    // It was cut short, so there is nothing to keep.
                }
            }
        } catch (InterruptedException e) {
            throw new Interruption();
        } finally {
            busy.values().stream().filter(BusySlot::kept).forEach(in -> in.starts.close());
        }
    }
}
