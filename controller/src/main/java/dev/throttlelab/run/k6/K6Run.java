package dev.throttlelab.run.k6;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.input.k6.K6ScriptReader;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.K6Script;
import dev.throttlelab.plan.Load;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One k6 that sends a warm-up and a window. Times are those of {@link System#nanoTime}. For one thread. */
public final class K6Run implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);

    /** For k6 to make its users and run the script's setup, and again for the teardown. */
    private static final Duration SETUP_TIMEOUT = Duration.ofMinutes(10);

    private static final int TICKS_TO_TRUST = 5;
    private static final long NOTICE_NANOS = 800_000_000;
    private static final long MAX_CLOCK_STEP_NANOS = 2_000_000;

    private final K6Script script;
    private final Load load;
    private final K6Wrapper wrapper;
    private final K6Record record;
    private final K6Process process;
    private final Runnable meanwhile;
    private final long wallAheadNanos = wallAheadNanos();
    private long openingNanos;
    private long cpuNanos;

    /** Starts k6. While any method here waits, it calls {@code meanwhile} several times a second. */
    public K6Run(
            K6Script script,
            Load load,
            Endpoint target,
            Deployment deployment,
            @Nullable CpuSet cpus,
            Runnable meanwhile) {
        this.script = script;
        this.load = load;
        this.meanwhile = meanwhile;
        this.wrapper = new K6Wrapper(script, load);
        // k6 has no name to verify apart from the URL's host.
        Endpoint address = new Endpoint(
                target.host(),
                target.port(),
                false,
                target.tls() == null ? null : new Endpoint.Tls(target.host(), null, false, null));
        this.record = new K6Record(address);
        String baseUrl = (address.tls() == null ? "http://" : "https://") + address.authority();
        this.process = new K6Process(wrapper, archive(wrapper, baseUrl), deployment, cpus, record::add);
    }

    /** Waits until the warm-up is nearly over, and returns when the window will open. */
    public long awaitNotice() {
        await(() -> record.ticks().wallNanos().length >= TICKS_TO_TRUST, SETUP_TIMEOUT, "begun its scenarios");
        awaitTime(opening() - NOTICE_NANOS);
        openingNanos = opening();
        return openingNanos;
    }

    /** Waits until the script begins no more iterations, or if it counts them, until they are done. */
    public void awaitClosing() {
        LongSupplier cpuClock = process.cpuClock();
        awaitTime(openingNanos);
        long before = cpuClock.getAsLong();
        long timed = script.isTimed() ? load.duration().toNanos() : script.lengthNanos();
        BooleanSupplier closed = () -> {
            cpuNanos = Math.max(cpuNanos, cpuClock.getAsLong() - before);
            return process.hasEnded()
                    || (System.nanoTime() >= openingNanos + timed
                            && script.scenarios().stream()
                                    .allMatch(each -> record.ended(each.name()) >= each.iterations()));
        };
        await(closed, Duration.ofNanos(timed).plusDays(1), "finished its iterations");
    }

    /** Waits until the last iterations and the teardown are done. */
    public void awaitEnd() {
        await(process::hasEnded, wrapper.grace().plus(SETUP_TIMEOUT), "ended");
        long step = Math.abs(wallAheadNanos() - wallAheadNanos);
        if (step > MAX_CLOCK_STEP_NANOS) {
            throw new RuntimeFault("the system's clock was set by " + step / 1_000_000
                    + " ms while k6 ran, and k6 times its requests by that clock");
        }
    }

    /** Once k6 has ended. */
    public K6Window window(long lengthNanos) {
        K6Window.Bounds bounds = new K6Window.Bounds(
                openingNanos + wallAheadNanos,
                lengthNanos,
                load.timeout().toNanos(),
                !load.warmup().isZero());
        return new K6Window(record, bounds, script.variables(), cpuNanos, process.firstError());
    }

    @Override
    public void close() {
        process.close();
    }

    private long opening() {
        return record.ticks().originNanos() + wrapper.openingNanos() - wallAheadNanos;
    }

    private void awaitTime(long nanos) {
        Duration left = Duration.ofNanos(nanos - System.nanoTime());
        await(() -> System.nanoTime() >= nanos || process.hasEnded(), left.plus(SETUP_TIMEOUT), "warmed up");
    }

    private void await(BooleanSupplier condition, Duration timeout, String what) {
        boolean met = Interruption.poll(timeout, POLL, () -> {
            meanwhile.run();
            return process.hasEnded() || condition.getAsBoolean();
        });
        if (!met || !condition.getAsBoolean()) {
            throw new RuntimeFault(
                    met
                            ? "k6 ended before it had " + what
                            : "k6 had not " + what + " after " + timeout.toSeconds() + " s");
        }
    }

    /** What k6 is to run. Trials of one cell must all have run the same script. */
    private static byte[] archive(K6Wrapper wrapper, String baseUrl) {
        K6Script script = wrapper.script();
        try {
            if (!K6ScriptReader.read(script.file()).checksum().equals(script.checksum())) {
                throw new RuntimeFault(
                        "the script of load.k6, or a file that it reads, has changed since the run began");
            }
            return K6ScriptReader.archive(script.file(), wrapper.text(), baseUrl);
        } catch (BadPlanException e) {
            // The reason would be stored, and may quote a file that the script reads.
            throw new RuntimeFault(
                    "k6 could not read the script of load.k6 for this trial; throttlelab check may say why");
        }
    }

    /** How far the wall clock is ahead of the monotonic one. A pause between the two readings only ever lowers it. */
    private static long wallAheadNanos() {
        return LongStream.range(0, 10)
                .map(i -> ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now()) - System.nanoTime())
                .max()
                .orElseThrow();
    }
}
