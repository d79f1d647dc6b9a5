package dev.throttlelab.run.progress;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.run.trial.TrialListener;
import dev.throttlelab.run.trial.TrialPhase;
import dev.throttlelab.run.trial.Window;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.event.Level;

/** Tells the user which trial runs, its phase, its p99 so far and the time left. For any thread. */
public final class ProgressReporter implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressReporter.class);
    private static final Duration PLAIN_LINE_INTERVAL = Duration.ofSeconds(10);

    private final Console console;
    private final int parallelism;
    private final boolean searching;
    private final Map<Integer, Running> running = new LinkedHashMap<>();
    private int queued;
    private int started;
    private int ended;
    private long waitingNanos;
    private long overheadNanos;
    private long printedNanos = System.nanoTime();

    private record Running(String name, String title, Cell cell, long startedNanos, Set<TrialPhase> phases) {
        long plannedNanos() {
            return TimeEstimates.planned(cell).toNanos();
        }

        /** However long the start and the warm-up take, the whole window follows them. */
        long leftNanos(long overheadNanos) {
            long least = phases.contains(TrialPhase.MEASURING) || cell.isLab()
                    ? 0
                    : cell.load().duration().toNanos();
            return Math.max(least, startedNanos + plannedNanos() + overheadNanos - System.nanoTime());
        }
    }

    /** A search does not know how many trials it will take. */
    public ProgressReporter(Console console, int parallelism, boolean searching) {
        this.console = console;
        this.parallelism = parallelism;
        this.searching = searching;
    }

    public synchronized void queued(Cell cell) {
        queued++;
        waitingNanos += TimeEstimates.planned(cell).toNanos();
    }

    public synchronized TrialListener started(Window window, Trial.Purpose purpose, int attempt, int slotId) {
        waitingNanos -= TimeEstimates.planned(window.cell()).toNanos();
        String name = "trial " + ++started;
        String title = name + (searching ? "" : " of " + queued) + "  "
                + window.cell().id() + (purpose == Trial.Purpose.CONFIRM ? " (to confirm)" : "")
                + (attempt > 1 ? " (again)" : "");
        Set<TrialPhase> phases = ConcurrentHashMap.newKeySet();
        running.put(slotId, new Running(name, title, window.cell(), System.nanoTime(), phases));
        try (var tag = tagLog(slotId)) {
            LOG.info(
                    "cell {}, repetition {}, attempt {}, slot {}",
                    window.cell().id(),
                    window.repetition(),
                    attempt,
                    slotId);
        }

        return (phase, p99Micros) -> {
            if (phases.add(phase)) {
                LOG.debug("{}", phase);
            }
            update(slotId, title, phase, p99Micros);
        };
    }

    /** Until the result is closed, this thread's log entries carry the name of the trial in that slot. */
    public synchronized MDC.MDCCloseable tagLog(int slotId) {
        return DiagnosticLog.inTrial(requireNonNull(running.get(slotId)).name());
    }

    public synchronized void ended(int slotId, Trial trial) {
        String reasons = trial.reasons().isEmpty() ? "" : ": " + String.join("; ", trial.reasons());
        try (var tag = tagLog(slotId)) {
            LOG.atLevel(trial.status() == Status.VALID ? Level.INFO : Level.WARN)
                    .log("{}, stored as number {}{}", trial.status().word(), trial.sequence(), reasons);
        }
        Running done = requireNonNull(running.remove(slotId));
        if (trial.status() != Status.FAILED) {
            ended++;
            overheadNanos += System.nanoTime() - done.startedNanos() - done.plannedNanos();
        }
        console.setStatus("");
        if (trial.status() != Status.VALID) {
            console.print(done.title() + "  " + trial.status().word() + reasons);
        } else if (!console.isTerminal()) {
            console.print(done.title() + "  done");
        }
    }

    @Override
    public void close() {
        console.setStatus("");
    }

    /** With several trials under way, the line follows the oldest. */
    private synchronized void update(int slotId, String title, TrialPhase phase, @Nullable Long p99Micros) {
        if (running.keySet().iterator().next() != slotId) {
            return;
        }
        boolean openEnded = phase == TrialPhase.WARMING_UP
                && TimeEstimates.isOpenEnded(requireNonNull(running.get(slotId)).cell());
        String line = title + (running.size() > 1 ? " and " + (running.size() - 1) + " more" : "") + "  " + phase
                + (p99Micros == null ? "" : "  p99 " + NumberFormats.millis(p99Micros / 1000.0))
                + (openEnded ? "  at least " : "  ") + TimeEstimates.format(left())
                + (searching ? " left of it" : " left");
        console.setStatus(line);
        if (!console.isTerminal()
                && (phase == TrialPhase.STARTING || System.nanoTime() - printedNanos > PLAIN_LINE_INTERVAL.toNanos())) {
            printedNanos = System.nanoTime();
            console.print(line);
        }
    }

    private Duration left() {
        long overhead = ended == 0 ? TimeEstimates.OVERHEAD.toNanos() : overheadNanos / ended;
        LongSummaryStatistics remaining = running.values().stream()
                .mapToLong(trial -> trial.leftNanos(overhead))
                .summaryStatistics();
        long waiting = searching ? 0 : waitingNanos + (queued - started) * overhead;
        return Duration.ofNanos(Math.max(remaining.getMax(), (remaining.getSum() + waiting) / parallelism));
    }
}
