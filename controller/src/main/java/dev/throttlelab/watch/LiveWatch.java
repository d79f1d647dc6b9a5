package dev.throttlelab.watch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.api.protocol.WatchBatch;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.WatchCode;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.run.progress.TimeEstimates;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.WatchedTarget;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.text.NumberFormats;
import java.io.BufferedWriter;
import java.io.FileWriter;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Has a probe sample a running target, and writes the samples to a file as they come. */
public final class LiveWatch {
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(5);
    private static final Duration FIRST_LINE_INTERVAL = Duration.ofSeconds(10);
    private static final Duration LAST_LINE_INTERVAL = Duration.ofMinutes(10);

    /** How long a target that has gone is given to come back, to tell a restart from a stop. */
    private static final Duration RESTART_TIMEOUT = Duration.ofSeconds(4);

    private final WatchedTarget target;
    private final AgentClient agent;
    private final Console console;
    private final long[] first = new long[WatchBatch.COLUMNS];
    private final long[] last = new long[WatchBatch.COLUMNS];
    private long received;
    private @Nullable WatchBatch latest;
    private @Nullable Diagnostic earlyEnd;
    private boolean interrupted;
    private long costBeforeNanos;
    private long costBeforeMicros;
    private @Nullable Double costCpus;

    public LiveWatch(WatchedTarget target, Console console) {
        this.target = target;
        this.agent = target.probe().agent();
        this.console = console;
    }

    /** Returns when the time is up, the target has gone, or the user interrupts. Every sample so far is then in the file. */
    public void record(Path file, Duration length) {
        // An interrupt would close a file that is written through a channel.
        try (Writer out = new BufferedWriter(new FileWriter(file.toFile(), StandardCharsets.US_ASCII))) {
            out.write(String.join(",", WatchBatch.HEADER) + "\n");
            agent.call(Route.WATCH_START, target.probe().cgroup(), AgentClient.QUICK_CALL_TIMEOUT);
            try {
                follow(out, length);
            } catch (Interruption e) {
                interrupted = true;
                earlyEnd = WatchCode.WATCH_INTERRUPTED.with(elapsedMs());
                poll(out, true);
            }
        } catch (RuntimeFault | IOException e) {
            if (received < 2) {
                throw new RuntimeFault("nothing could be sampled: " + e.getMessage(), e);
            }
            earlyEnd = WatchCode.WATCH_BROKEN.with(elapsedMs(), e.getMessage());
        } finally {
            console.setStatus("");
        }
        if (received < 2) {
            throw new RuntimeFault("the target went away before it could be sampled");
        }
    }

    public boolean wasInterrupted() {
        return interrupted;
    }

    /** Why it ended before its time, if it did. */
    public Optional<Diagnostic> earlyEnd() {
        return Optional.ofNullable(earlyEnd);
    }

    public List<ProbeResult.ThreadCpu> threads() {
        return requireNonNull(latest).threads().stream()
                .map(use -> new ProbeResult.ThreadCpu(use.name(), use.threads(), use.cpuNanos(), use.waitNanos()))
                .toList();
    }

    public List<Watched.Child> throttledChildren() {
        return requireNonNull(latest).children().stream()
                .map(child -> new Watched.Child(
                        child.path(),
                        NumberFormats.tidy(child.cpus()),
                        NumberFormats.tidy((double) child.throttledPeriods() / Math.max(1, child.periods()))))
                .sorted(Comparator.comparingDouble(Watched.Child::throttledShare)
                        .reversed())
                .toList();
    }

    public long tickNanos() {
        return requireNonNullElse(requireNonNull(latest).tickNanos(), Host.DEFAULT_TICK_NANOS);
    }

    /** The CPUs that the probe and this process used together, after the first poll; null for a watch too short to tell. */
    public @Nullable Double costCpus() {
        return costCpus;
    }

    private void follow(Writer out, Duration length) throws IOException {
        long began = System.nanoTime();
        long nextLine = FIRST_LINE_INTERVAL.toNanos();
        for (long left = length.toNanos(); left > 0; left = began + length.toNanos() - System.nanoTime()) {
            boolean finishing = left <= POLL_INTERVAL.toNanos();
            Interruption.sleep(finishing ? Duration.ofNanos(left) : POLL_INTERVAL);
            WatchBatch.Ending ending = poll(out, finishing).ending();
            if (ending != null) {
                earlyEnd = (ending == WatchBatch.Ending.LIMIT_CHANGED
                                ? WatchCode.WATCH_LIMIT_CHANGED
                                : Interruption.poll(RESTART_TIMEOUT, Duration.ofMillis(250), target.isReplaced())
                                        ? WatchCode.WATCH_RESTARTED
                                        : WatchCode.WATCH_GONE)
                        .with(elapsedMs());
                return;
            }
            long elapsed = System.nanoTime() - began;
            String line = progress(Duration.ofNanos(length.toNanos() - elapsed));
            console.setStatus(line);
            if (!console.isTerminal() && elapsed > nextLine && !finishing) {
                nextLine = elapsed + Math.min(elapsed, LAST_LINE_INTERVAL.toNanos());
                console.print(line);
            }
            if (finishing) {
                return;
            }
        }
        poll(out, true);
    }

    private WatchBatch poll(Writer out, boolean finishing) throws IOException {
        WatchBatch batch = agent.call(
                Route.WATCH_POLL, new WatchBatch.Request(received, finishing), AgentClient.QUICK_CALL_TIMEOUT);
        long[] rows = batch.rows();
        for (int i = 0; i < rows.length; i++) {
            int column = i % WatchBatch.COLUMNS;
            last[column] = rows[i];
            first[column] = received == 0 ? rows[i] : first[column];
            out.write(Long.toString(rows[i]));
            out.write(column == WatchBatch.COLUMNS - 1 ? '\n' : ',');
            received += column == WatchBatch.COLUMNS - 1 ? 1 : 0;
        }
        out.flush();
        long cost = batch.cpuNanos()
                + ProcessHandle.current()
                        .info()
                        .totalCpuDuration()
                        .orElse(Duration.ZERO)
                        .toNanos();
        if (latest == null) {
            costBeforeNanos = cost;
            costBeforeMicros = last[0];
        } else if (last[0] - costBeforeMicros > FIRST_LINE_INTERVAL.toNanos() / 1000) {
            costCpus = NumberFormats.tidy((cost - costBeforeNanos) / 1000.0 / (last[0] - costBeforeMicros));
        }
        latest = batch;
        return batch;
    }

    private String progress(Duration left) {
        long periods = last[2] - first[2];
        return "watching  "
                + NumberFormats.cpus(
                        NumberFormats.brief((double) (last[1] - first[1]) / Math.max(1, last[0] - first[0])))
                + " in use  "
                + (periods == 0
                        ? ""
                        : "throttled in " + NumberFormats.percent((double) (last[3] - first[3]) / periods)
                                + " of periods  ")
                + TimeEstimates.format(left) + " left";
    }

    private double elapsedMs() {
        return (last[0] - first[0]) / 1000.0;
    }
}
