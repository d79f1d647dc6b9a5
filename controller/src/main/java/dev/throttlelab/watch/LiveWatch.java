package dev.throttlelab.watch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.protocol.ProbeOrder;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.api.protocol.Samples;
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
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Has a probe sample a running target, and writes the samples to a file as they come. */
public final class LiveWatch {
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(5);
    private static final Duration FIRST_LINE_INTERVAL = Duration.ofSeconds(10);
    private static final Duration LAST_LINE_INTERVAL = Duration.ofMinutes(10);

    /** How long a target that has gone is given to come back, to tell a restart from a stop. */
    private static final Duration RESTART_TIMEOUT = Duration.ofSeconds(4);

    private static final long IDLE_LINE_MICROS = 1_000_000;

    private final WatchedTarget target;
    private final AgentClient agent;
    private final Console console;
    private final CgroupLimits limits;
    private long[] first = new long[Samples.COLUMNS];
    private long[] last = first;
    private long[] written = first;
    private long received;
    private @Nullable ProbeReport latest;
    private @Nullable Diagnostic earlyEnd;
    private boolean interrupted;
    private long costBeforeNanos;
    private long costBeforeMicros;
    private @Nullable Double costCpus;

    /** The watch ends if the target's quota changes from that in {@code limits}. */
    public LiveWatch(WatchedTarget target, CgroupLimits limits, Console console) {
        this.limits = limits;
        this.target = target;
        this.agent = target.probe().agent();
        this.console = console;
    }

    /** Returns when the time is up, the target has gone, or the user interrupts. Every sample so far is then in the file. */
    public void record(Path file, Duration length) {
        // An interrupt would close a file that is written through a channel.
        try (Writer out = new BufferedWriter(new FileWriter(file.toFile(), StandardCharsets.US_ASCII))) {
            out.write(String.join(",", SamplesFile.HEADER) + "\n");
            agent.call(Route.PROBE_START, ProbeOrder.watch(target.probe().cgroup(), agent.ask(Route.CLOCK)));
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
        return requireNonNullElse(requireNonNull(latest).source().tickNanos(), Host.DEFAULT_TICK_NANOS);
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
            ProbeReport report = poll(out, finishing);
            if (report.fault() != null) {
                boolean restarted = Interruption.poll(RESTART_TIMEOUT, Duration.ofMillis(250), target.isReplaced());
                earlyEnd = (restarted ? WatchCode.WATCH_RESTARTED : WatchCode.WATCH_GONE).with(elapsedMs());
                return;
            }
            if (!Objects.equals(report.limits().quotaMicros(), limits.quotaMicros())
                    || !Objects.equals(report.limits().periodMicros(), limits.periodMicros())) {
                poll(out, true);
                earlyEnd = WatchCode.WATCH_LIMIT_CHANGED.with(elapsedMs());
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

    private ProbeReport poll(Writer out, boolean finishing) throws IOException {
        ProbeReport report = agent.call(
                Route.PROBE_REPORT, new ProbeReport.Request(target.probe().cgroup(), received, finishing));
        // Of samples between which nothing changed, only the first and the last are written, and one each second.
        for (long[] row : report.samples().rows()) {
            row[Samples.TIME] += report.source().startMicros();
            if (received++ == 0) {
                first = row;
                write(out, row);
            } else if (row[Samples.TIME] - written[Samples.TIME] > IDLE_LINE_MICROS
                    || !Arrays.equals(row, Samples.USAGE, row.length, last, Samples.USAGE, row.length)) {
                write(out, last);
                write(out, row);
            }
            last = row;
        }
        write(out, last);
        out.flush();
        long cost = report.processCpuNanos()
                + ProcessHandle.current()
                        .info()
                        .totalCpuDuration()
                        .orElse(Duration.ZERO)
                        .toNanos();
        if (latest == null) {
            costBeforeNanos = cost;
            costBeforeMicros = last[Samples.TIME];
        } else if (last[Samples.TIME] - costBeforeMicros > FIRST_LINE_INTERVAL.toNanos() / 1000) {
            costCpus = NumberFormats.tidy((cost - costBeforeNanos) / 1000.0 / (last[Samples.TIME] - costBeforeMicros));
        }
        latest = report;
        return report;
    }

    private void write(Writer out, long[] row) throws IOException {
        if (row[Samples.TIME] > written[Samples.TIME]) {
            out.write(StringUtils.join(row, ',', Samples.TIME, Samples.THROTTLED + 1) + "\n");
            written = row;
        }
    }

    private String progress(Duration left) {
        long periods = rise(Samples.PERIODS);
        double cpus = (double) rise(Samples.USAGE) / Math.max(1, rise(Samples.TIME));
        double throttled = (double) rise(Samples.THROTTLED_PERIODS) / periods;
        return "watching  " + NumberFormats.cpus(NumberFormats.brief(cpus)) + " in use  "
                + (periods == 0 ? "" : "throttled in " + NumberFormats.percent(throttled) + " of periods  ")
                + TimeEstimates.format(left) + " left";
    }

    private long rise(int column) {
        return last[column] - first[column];
    }

    private double elapsedMs() {
        return rise(Samples.TIME) / 1000.0;
    }
}
