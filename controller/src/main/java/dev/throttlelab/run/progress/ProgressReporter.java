package dev.throttlelab.run.progress;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.run.source.PendingTrial;
import dev.throttlelab.run.trial.TrialListener;
import dev.throttlelab.run.trial.TrialPhase;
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
    private static final Duration PLAIN_EVERY = Duration.ofSeconds(10);

    private final Console console;
    private final int lanes;
    private final boolean searching;
    private final Map<Integer, UnderWay> underWay = new LinkedHashMap<>();
    private int queued;
    private int started;
    private int ended;
    private long waitingNanos;
    private long overheadNanos;
    private long printedNanos = System.nanoTime();

    private record UnderWay(String name, String title, long plannedNanos, long beganNanos) {}

    /** A search does not know how many trials it will take. */
    public ProgressReporter(Console console, int lanes, boolean searching) {
        this.console = console;
        this.lanes = lanes;
        this.searching = searching;
    }

    public synchronized void queued(PendingTrial job) {
        queued++;
        waitingNanos += TimeEstimates.planned(job.cell()).toNanos();
    }

    public synchronized TrialListener started(PendingTrial job, int lane) {
        long planned = TimeEstimates.planned(job.cell()).toNanos();
        waitingNanos -= planned;
        String name = "trial " + ++started;
        String title = name + (searching ? "" : " of " + queued) + "  "
                + job.cell().id() + (job.purpose() == Trial.Purpose.CONFIRM ? " (to confirm)" : "")
                + (job.attempt() > 1 ? " (again)" : "");
        underWay.put(lane, new UnderWay(name, title, planned, System.nanoTime()));
        try (var tag = tagLog(lane)) {
            LOG.info(
                    "cell {}, repetition {}, attempt {}, lane {}",
                    job.cell().id(),
                    job.repetition(),
                    job.attempt(),
                    lane);
        }
        Set<TrialPhase> logged = ConcurrentHashMap.newKeySet();
        return (phase, p99Micros) -> {
            if (logged.add(phase)) {
                LOG.debug("{}", phase);
            }
            see(lane, title, phase, p99Micros);
        };
    }

    /** Until the result is closed, this thread's log entries carry the name of the trial in that lane. */
    public synchronized MDC.MDCCloseable tagLog(int lane) {
        return DiagnosticLog.inTrial(requireNonNull(underWay.get(lane)).name());
    }

    public synchronized void ended(int lane, Trial trial) {
        String reasons = trial.reasons().isEmpty() ? "" : ": " + String.join("; ", trial.reasons());
        try (var tag = tagLog(lane)) {
            LOG.atLevel(trial.status() == Status.VALID ? Level.INFO : Level.WARN)
                    .log("{}, stored as number {}{}", trial.status().word(), trial.sequence(), reasons);
        }
        UnderWay done = requireNonNull(underWay.remove(lane));
        if (trial.status() != Status.FAILED) {
            ended++;
            overheadNanos += System.nanoTime() - done.beganNanos() - done.plannedNanos();
        }
        console.show("");
        if (trial.status() != Status.VALID) {
            console.print(done.title() + "  " + trial.status().word() + reasons);
        } else if (!console.isTerminal()) {
            console.print(done.title() + "  done");
        }
    }

    @Override
    public void close() {
        console.show("");
    }

    /** With several trials under way, the line follows the oldest. */
    private synchronized void see(int lane, String title, TrialPhase phase, @Nullable Long p99Micros) {
        if (underWay.keySet().iterator().next() != lane) {
            return;
        }
        String line = title + (underWay.size() > 1 ? " and " + (underWay.size() - 1) + " more" : "") + "  " + phase
                + (p99Micros == null ? "" : "  p99 " + NumberFormats.millis(p99Micros / 1000.0))
                + "  " + TimeEstimates.words(left()) + (searching ? " left of it" : " left");
        console.show(line);
        if (!console.isTerminal()
                && (phase == TrialPhase.STARTING || System.nanoTime() - printedNanos > PLAIN_EVERY.toNanos())) {
            printedNanos = System.nanoTime();
            console.print(line);
        }
    }

    private Duration left() {
        long overhead = ended == 0 ? TimeEstimates.OVERHEAD.toNanos() : overheadNanos / ended;
        LongSummaryStatistics running = underWay.values().stream()
                .mapToLong(
                        trial -> Math.max(0, trial.beganNanos() + trial.plannedNanos() + overhead - System.nanoTime()))
                .summaryStatistics();
        long waiting = searching ? 0 : waitingNanos + (queued - started) * overhead;
        return Duration.ofNanos(Math.max(running.getMax(), (running.getSum() + waiting) / lanes));
    }
}
