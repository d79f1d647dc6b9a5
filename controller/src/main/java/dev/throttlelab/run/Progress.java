package dev.throttlelab.run;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.Numerals;
import dev.throttlelab.result.Status;
import dev.throttlelab.result.Trial;
import dev.throttlelab.trial.Onlooker;
import dev.throttlelab.trial.Phase;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells the user which trial runs, its phase, its p99 so far and the time left. For any thread. */
final class Progress implements AutoCloseable {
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

    private record UnderWay(String title, long plannedNanos, long beganNanos) {}

    /** A search does not know how many trials it will take. */
    Progress(Console console, int lanes, boolean searching) {
        this.console = console;
        this.lanes = lanes;
        this.searching = searching;
    }

    synchronized void queued(Job job) {
        queued++;
        waitingNanos += Estimates.planned(job.cell()).toNanos();
    }

    synchronized Onlooker started(Job job, int lane) {
        long planned = Estimates.planned(job.cell()).toNanos();
        waitingNanos -= planned;
        String title = "trial " + ++started + (searching ? "" : " of " + queued) + "  "
                + job.cell().id() + (job.purpose() == Trial.Purpose.CONFIRM ? " (to confirm)" : "")
                + (job.attempt() > 1 ? " (again)" : "");
        underWay.put(lane, new UnderWay(title, planned, System.nanoTime()));
        return (phase, p99Micros) -> see(lane, title, phase, p99Micros);
    }

    synchronized void ended(int lane, Trial trial) {
        UnderWay done = requireNonNull(underWay.remove(lane));
        if (trial.status() != Status.FAILED) {
            ended++;
            overheadNanos += System.nanoTime() - done.beganNanos() - done.plannedNanos();
        }
        console.show("");
        if (trial.status() != Status.VALID) {
            console.say(done.title() + "  " + trial.status().word() + ": " + String.join("; ", trial.reasons()));
        } else if (!console.isTerminal()) {
            console.say(done.title() + "  done");
        }
    }

    @Override
    public void close() {
        console.show("");
    }

    /** With several trials under way, the line follows the oldest. */
    private synchronized void see(int lane, String title, Phase phase, @Nullable Long p99Micros) {
        if (underWay.keySet().iterator().next() != lane) {
            return;
        }
        String line = title + (underWay.size() > 1 ? " and " + (underWay.size() - 1) + " more" : "") + "  " + phase
                + (p99Micros == null ? "" : "  p99 " + Numerals.millis(p99Micros / 1000.0))
                + "  " + Estimates.words(left()) + (searching ? " left of it" : " left");
        console.show(line);
        if (!console.isTerminal()
                && (phase == Phase.STARTING || System.nanoTime() - printedNanos > PLAIN_EVERY.toNanos())) {
            printedNanos = System.nanoTime();
            console.say(line);
        }
    }

    private Duration left() {
        long overhead = ended == 0 ? Estimates.OVERHEAD.toNanos() : overheadNanos / ended;
        LongSummaryStatistics running = underWay.values().stream()
                .mapToLong(
                        trial -> Math.max(0, trial.beganNanos() + trial.plannedNanos() + overhead - System.nanoTime()))
                .summaryStatistics();
        long waiting = searching ? 0 : waitingNanos + (queued - started) * overhead;
        return Duration.ofNanos(Math.max(running.getMax(), (running.getSum() + waiting) / lanes));
    }
}
