package dev.throttlelab.agent.profile;

import static java.util.Objects.requireNonNull;

import com.sun.jna.Platform;
import dev.throttlelab.agent.os.HeldPath;
import dev.throttlelab.agent.os.PerfEvent;
import dev.throttlelab.agent.os.SystemCallException;
import dev.throttlelab.api.cgroup.KernelFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * async-profiler in one JVM, which names interpreted and inlined methods as no call chain can. Its own timers need rights that
 * a container lacks, or fire on the kernel's tick and so beat with even arrivals. The probe therefore sends its signals.
 */
final class JvmProfiler implements AutoCloseable {
    /** SIGURG, which does nothing to a process that has no handler for it. */
    private static final int SIGNAL = 23;

    private static final int MAX_THREADS = 2048;

    /** One name for the probe's life, since a JVM would load a second copy by a second name. */
    private static final String PREFIX = "throttlelab-" + UUID.randomUUID() + "-";

    private static final String OPTIONS = "start,event=ctimer,interval=100000s,signal=" + SIGNAL
            + ",clock=monotonic,jstackdepth=" + JvmSample.MAX_DEPTH + ",jfropts=0x1f,loglevel=none,jfr,file=/tmp/";

    private record Taken(long sinceNanos, PerfEvent event) {}

    private final int pid;

    /** It knows when the process began, so a later one with the same id is not taken for it. */
    private final ProcessHandle jvm;

    private final long intervalNanos;
    private final String process;
    private final String library;
    private final HeldPath output;
    private final Map<Integer, Taken> threads = new HashMap<>();
    private boolean running = true;
    private long covered;

    /** Its two files lose their names as soon as the JVM has them open. */
    JvmProfiler(int pid, long intervalNanos) throws IOException {
        this.pid = pid;
        jvm = ProcessHandle.of(pid).orElseThrow(() -> new IOException("it has ended"));
        this.intervalNanos = intervalNanos;
        process = ProcFiles.name(pid);
        library = PREFIX + pid + ".so";
        String recording = PREFIX + pid + ".jfr";
        try (HeldPath tmp = HeldPath.inside(ProcFiles.root(pid), "/tmp")) {
            try {
                writeLibrary(tmp.path().resolve(library));
                JvmAttach.load(pid, "/tmp/" + library, OPTIONS + recording);
                output = HeldPath.inside(tmp.path(), recording);
            } finally {
                Files.deleteIfExists(tmp.path().resolve(library));
                Files.deleteIfExists(tmp.path().resolve(recording));
            }
        }
    }

    void takeAllThreads() {
        KernelFiles.numbered(ProcFiles.folder(pid).resolve("task")).forEach(tid -> take(tid.intValue()));
    }

    /** Whether this profiler sampled a thread at that time. If it did not, it does from now on. */
    boolean covers(int tid, long nanos) {
        Taken taken = threads.get(tid);
        if (taken == null) {
            take(tid);
        }
        boolean covers = taken != null && nanos >= taken.sinceNanos();
        covered += covers ? 1 : 0;
        return covers;
    }

    /** Passes on the samples between two times, and returns how many were lost: all, if the JVM has ended. */
    long finish(long startNanos, long endNanos, Consumer<TakenSample> sink) {
        try {
            stop();
            try (FileChannel file = output.read()) {
                JvmSample.read(file, process, sample -> {
                    if (sample.nanos() >= startNanos && sample.nanos() < endNanos) {
                        sink.accept(sample);
                    }
                });
            }
            return 0;
        } catch (IOException e) {
            System.err.println("the JVM " + pid + " gave no samples: " + e.getMessage());
            return covered;
        }
    }

    private void take(int tid) {
        if (threads.size() >= MAX_THREADS || !hasThread(tid)) {
            return;
        }
        try {
            threads.put(tid, new Taken(System.nanoTime(), PerfEvent.signalling(tid, intervalNanos, SIGNAL)));
        } catch (SystemCallException ended) {
            // The kernel's samples of it count instead.
        }
    }

    /** A record is read some time after it was made, and its thread's id may be another program's by then. */
    private boolean hasThread(int tid) {
        return jvm.isAlive() && Files.exists(ProcFiles.folder(pid).resolve("task/" + tid));
    }

    private void stop() throws IOException {
        threads.values().forEach(taken -> taken.event().close());
        if (running) {
            running = false;
            if (!jvm.isAlive()) {
                throw new IOException("it has ended");
            }
            JvmAttach.load(pid, "/tmp/" + library, "stop,quiet");
        }
    }

    @Override
    public void close() {
        try (output) {
            stop();
        } catch (IOException gone) {
            // Without signals it is idle, if it is there at all.
        }
    }

    private static void writeLibrary(Path path) throws IOException {
        String resource = "/linux-" + (Platform.isIntel() ? "x64" : "arm64") + "/libasyncProfiler.so";
        try (InputStream library = requireNonNull(JvmProfiler.class.getResourceAsStream(resource));
                FileChannel file = FileChannel.open(
                        path,
                        Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("r--r--r--")))) {
            library.transferTo(Channels.newOutputStream(file));
        }
    }
}
