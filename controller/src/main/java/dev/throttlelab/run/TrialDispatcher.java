package dev.throttlelab.run;

import dev.throttlelab.run.placement.Placement;
import dev.throttlelab.run.progress.ProgressReporter;
import dev.throttlelab.run.source.PendingTrial;
import dev.throttlelab.run.source.TrialSource;
import dev.throttlelab.run.trial.TrialListener;
import dev.throttlelab.run.trial.TrialOutcome;
import dev.throttlelab.run.trial.TrialRunner;
import dev.throttlelab.run.trial.Window;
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
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Runs the source's trials until it has no more. Trials run on worker threads, and everything else on the caller's. */
final class TrialDispatcher {
    private static final Duration REMOVAL_TIMEOUT = Duration.ofMinutes(1);

    private final TrialRunner runner;
    private final TrialSource source;
    private final Placement placement;
    private final TrialRecorder recorder;
    private final ProgressReporter progress;
    private final List<PendingTrial> waiting = new ArrayList<>();
    private final Map<Integer, Slot> running = new HashMap<>();

    /** By slot, the targets that outlive a window. */
    private final Map<Integer, WarmTarget> warm = new HashMap<>();

    private record Ended(
            PendingTrial pending, int slotId, Instant startedAt, Duration elapsed, List<MeasuredWindow> results) {}

    TrialDispatcher(
            TrialRunner runner,
            TrialSource source,
            Placement placement,
            TrialRecorder recorder,
            ProgressReporter progress) {
        this.runner = runner;
        this.source = source;
        this.placement = placement;
        this.recorder = recorder;
        this.progress = progress;
    }

    /** On {@link Interruption}, trials under way are removed and leave no record. */
    void run() {
        ExecutorService threads =
                Executors.newFixedThreadPool(placement.parallelism(), work -> new Thread(work, "trial"));
        CompletionService<Ended> ended = new ExecutorCompletionService<>(threads);
        try {
            enqueue(source.first());
            while (!waiting.isEmpty() || !running.isEmpty()) {
                startWhatFits(ended);
                Ended next = ended.take().get();
                List<Trial> results = record(next, outcome -> true);
                enqueue(next.pending().retry(results).stream().toList());
                results.forEach(trial -> enqueue(source.after(trial)));
                continueOrRemove(next.slotId(), results.get(results.size() - 1), ended);
            }
        } catch (InterruptedException e) {
            throw new Interruption();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
        } finally {
            stop(threads, ended);
        }
    }

    /** Queues at the front, so that a retry runs close in time to the trials that it is paired with. */
    private void enqueue(List<PendingTrial> batch) {
        waiting.addAll(0, batch);
        batch.forEach(progress::queued);
    }

    /** Gives a warm target the next window of its search, which is at the front of the queue, or else removes it. */
    private void continueOrRemove(int slotId, Trial last, CompletionService<Ended> ended) {
        WarmTarget target = warm.get(slotId);
        if (target == null) {
            return;
        }
        if (!waiting.isEmpty()
                && waiting.get(0).canFollow(last)
                && target.canMeasure(waiting.get(0).cell())) {
            start(waiting.remove(0), slotId, target.slot(), ended);
        } else {
            warm.remove(slotId);
            target.close();
        }
    }

    private void startWhatFits(CompletionService<Ended> ended) {
        while (!waiting.isEmpty() && running.size() < placement.parallelism()) {
            int slotId = IntStream.range(0, placement.parallelism())
                    .filter(each -> !running.containsKey(each))
                    .findFirst()
                    .orElseThrow();
            Optional<Placement.Choice> choice =
                    placement.choose(waiting.stream().map(PendingTrial::cell).toList(), running.values(), slotId);
            if (choice.isEmpty()) {
                return;
            }
            PendingTrial pending = waiting.remove(choice.get().index());
            Slot slot = choice.get().slot();
            if (pending.purpose() == Trial.Purpose.SEARCH && !source.timesStarts()) {
                warm.put(slotId, new WarmTarget(runner, pending.cell(), slot));
            }
            start(pending, slotId, slot, ended);
        }
    }

    private void start(PendingTrial pending, int slotId, Slot slot, CompletionService<Ended> ended) {
        running.put(slotId, slot);
        WarmTarget target = warm.get(slotId);
        TrialListener listener = progress.started(target == null ? pending : pending.map(target::expected), slotId);
        var unused = ended.submit(() -> {
            Instant startedAt = Instant.now();
            long began = System.nanoTime();
            try (var tag = progress.tagLog(slotId)) {
                List<MeasuredWindow> results = target == null
                        ? measureAll(pending.windows(), slot, listener)
                        : List.of(target.measure(pending.windows().get(0), listener));
                return new Ended(pending, slotId, startedAt, Duration.ofNanos(System.nanoTime() - began), results);
            }
        });
    }

    private List<MeasuredWindow> measureAll(List<Window> windows, Slot slot, TrialListener listener) {
        List<TrialOutcome> outcomes = runner.run(windows, slot, listener);
        return IntStream.range(0, windows.size())
                .mapToObj(i -> new MeasuredWindow(windows.get(i), i + 1, outcomes.get(i)))
                .toList();
    }

    /** Stores a trial's windows, up to the first whose outcome is not to be kept. */
    private List<Trial> record(Ended ended, Predicate<TrialOutcome> keep) {
        running.remove(ended.slotId());
        Duration each = ended.elapsed().dividedBy(ended.results().size());
        List<Trial> results = ended.results().stream()
                .takeWhile(result -> keep.test(result.outcome()))
                .map(result -> recorder.add(ended.pending(), result, ended.startedAt(), each))
                .toList();
        if (!results.isEmpty()) {
            progress.ended(ended.slotId(), results.get(results.size() - 1));
        }
        return results;
    }

    /** Keeps what was measured before the stop. A failure may have been caused by the stop, so it is discarded. */
    private void stop(ExecutorService threads, CompletionService<Ended> ended) {
        threads.shutdownNow();
        try {
            threads.awaitTermination(REMOVAL_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            for (var last = ended.poll(); last != null; last = ended.poll()) {
                try {
                    record(last.get(), TrialOutcome.Measured.class::isInstance);
                } catch (ExecutionException interrupted) {
                    // It was cut short, so there is nothing to keep.
                }
            }
        } catch (InterruptedException e) {
            throw new Interruption();
        } finally {
            warm.values().forEach(WarmTarget::close);
        }
    }
}
