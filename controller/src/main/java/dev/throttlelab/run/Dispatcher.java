package dev.throttlelab.run;

import dev.throttlelab.result.Trial;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.trial.Onlooker;
import dev.throttlelab.trial.Outcome;
import dev.throttlelab.trial.Trials;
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
final class Dispatcher {
    private static final Duration REMOVAL_PATIENCE = Duration.ofMinutes(1);

    private final Trials trials;
    private final Source source;
    private final Placement placement;
    private final Ledger ledger;
    private final Progress progress;
    private final List<Job> waiting = new ArrayList<>();
    private final Map<Integer, Slot> running = new HashMap<>();

    private record Ended(Job job, int lane, Instant startedAt, Duration elapsed, Outcome outcome) {}

    Dispatcher(Trials trials, Source source, Placement placement, Ledger ledger, Progress progress) {
        this.trials = trials;
        this.source = source;
        this.placement = placement;
        this.ledger = ledger;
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
    private void enqueue(List<Job> jobs) {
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
                    placement.choose(waiting.stream().map(Job::cell).toList(), running.values(), lane);
            if (choice.isEmpty()) {
                return;
            }
            Job job = waiting.remove(choice.get().index());
            Slot slot = choice.get().slot();
            running.put(lane, slot);
            Onlooker onlooker = progress.started(job, lane);
            var unused = ended.submit(() -> {
                Instant startedAt = Instant.now();
                long began = System.nanoTime();
                Outcome outcome = trials.run(job.cell(), job.repetition(), slot, onlooker);
                return new Ended(job, lane, startedAt, Duration.ofNanos(System.nanoTime() - began), outcome);
            });
        }
    }

    private Trial record(Ended ended) {
        running.remove(ended.lane());
        Trial trial = ledger.add(ended.job(), ended.startedAt(), ended.elapsed(), ended.outcome());
        progress.ended(ended.lane(), trial);
        return trial;
    }

    /** Keeps what was measured before the stop. A failure at that moment may be the stop's own doing, and is not kept. */
    private void stop(ExecutorService threads, CompletionService<Ended> ended) {
        threads.shutdownNow();
        try {
            threads.awaitTermination(REMOVAL_PATIENCE.toSeconds(), TimeUnit.SECONDS);
            for (var last = ended.poll(); last != null; last = ended.poll()) {
                try {
                    if (last.get().outcome() instanceof Outcome.Measured) {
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
