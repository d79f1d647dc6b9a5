package dev.throttlelab.run;

import dev.throttlelab.run.placement.Placement;
import dev.throttlelab.run.progress.ProgressReporter;
import dev.throttlelab.run.source.PendingTrial;
import dev.throttlelab.run.source.TrialSource;
import dev.throttlelab.run.trial.TrialListener;
import dev.throttlelab.run.trial.TrialOutcome;
import dev.throttlelab.run.trial.TrialRunner;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.store.result.Trial;
import java.time.Duration;
import java.time.Instant;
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

/** Keeps the lanes busy until the source has nothing more. Trials run on threads of their own; all else is on the caller's. */
final class TrialDispatcher {
    private static final Duration REMOVAL_TIMEOUT = Duration.ofMinutes(1);

    private final TrialRunner trials;
    private final TrialSource source;
    private final Placement placement;
    private final TrialRecorder recorder;
    private final ProgressReporter progress;
    private final List<PendingTrial> waiting = new ArrayList<>();
    private final Map<Integer, Slot> running = new HashMap<>();

    private record Ended(PendingTrial job, int lane, Instant startedAt, Duration elapsed, TrialOutcome outcome) {}

    TrialDispatcher(
            TrialRunner trials,
            TrialSource source,
            Placement placement,
            TrialRecorder recorder,
            ProgressReporter progress) {
        this.trials = trials;
        this.source = source;
        this.placement = placement;
        this.recorder = recorder;
        this.progress = progress;
    }

    /** On {@link Interruption}, trials under way are removed and leave no record. */
    void run() {
        ExecutorService threads = Executors.newFixedThreadPool(placement.lanes(), work -> new Thread(work, "trial"));
        CompletionService<Ended> ended = new ExecutorCompletionService<>(threads);
        try {
            enqueue(source.first());
            while (!waiting.isEmpty() || !running.isEmpty()) {
                startWhatFits(ended);
                Ended next = ended.take().get();
                Trial trial = record(next);
                enqueue(trial.settles() ? List.of() : List.of(next.job().retry()));
                enqueue(source.after(trial));
            }
        } catch (InterruptedException e) {
            throw new Interruption();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
        } finally {
            stop(threads, ended);
        }
    }

    /** Ahead of the rest, so that a retry stays beside the trials that it is paired with. */
    private void enqueue(List<PendingTrial> jobs) {
        waiting.addAll(0, jobs);
        jobs.forEach(progress::queued);
    }

    private void startWhatFits(CompletionService<Ended> ended) {
        while (!waiting.isEmpty() && running.size() < placement.lanes()) {
            int lane = IntStream.range(0, placement.lanes())
                    .filter(each -> !running.containsKey(each))
                    .findFirst()
                    .orElseThrow();
            Optional<Placement.Choice> choice =
                    placement.choose(waiting.stream().map(PendingTrial::cell).toList(), running.values(), lane);
            if (choice.isEmpty()) {
                return;
            }
            PendingTrial job = waiting.remove(choice.get().index());
            Slot slot = choice.get().slot();
            running.put(lane, slot);
            TrialListener listener = progress.started(job, lane);
            var unused = ended.submit(() -> {
                Instant startedAt = Instant.now();
                long began = System.nanoTime();
                try (var tag = progress.tagLog(lane)) {
                    TrialOutcome outcome = trials.run(job.cell(), job.repetition(), slot, listener);
                    return new Ended(job, lane, startedAt, Duration.ofNanos(System.nanoTime() - began), outcome);
                }
            });
        }
    }

    private Trial record(Ended ended) {
        running.remove(ended.lane());
        Trial trial = recorder.add(ended.job(), ended.startedAt(), ended.elapsed(), ended.outcome());
        progress.ended(ended.lane(), trial);
        return trial;
    }

    /** Keeps what was measured before the stop. A failure at that moment may be the stop's own doing, and is not kept. */
    private void stop(ExecutorService threads, CompletionService<Ended> ended) {
        threads.shutdownNow();
        try {
            threads.awaitTermination(REMOVAL_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            for (var last = ended.poll(); last != null; last = ended.poll()) {
                try {
                    if (last.get().outcome() instanceof TrialOutcome.Measured) {
                        record(last.get());
                    }
                } catch (ExecutionException interrupted) {
                    // It was cut short, so there is nothing to keep.
                }
            }
        } catch (InterruptedException e) {
            throw new Interruption();
        }
    }
}
