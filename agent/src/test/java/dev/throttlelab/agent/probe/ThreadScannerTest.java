package dev.throttlelab.agent.probe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.protocol.ProbeReport.ThreadUse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class ThreadScannerTest {
    private static final long MS = 1_000_000;

    @TempDir
    Path group;

    private static void burn(long nanos) {
        long until = Threads.cpuNanos() + nanos;
        while (Threads.cpuNanos() < until) {
            Thread.onSpinWait();
        }
    }

    /** Makes the group's usage that of this process, as the kernel counts it. */
    private void scan(ThreadScanner scanner) throws IOException {
        Files.writeString(
                group.resolve("cpu.stat"), "usage_usec " + Threads.processCpu().toNanos() / 1000 + "\n");
        scanner.scan();
    }

    /** What is counted of a thread that uses 50 ms before a scan, and 300 ms between that and its end. */
    private double countedMs(String name) throws Exception {
        Files.writeString(group.resolve("cgroup.procs"), ProcessHandle.current().pid() + "\n");
        ThreadScanner scanner = new ThreadScanner(Cgroup.unified(group));
        ExecutorService thread = Executors.newSingleThreadExecutor(task -> new Thread(task, name));
        thread.submit(() -> burn(50 * MS)).get();
        scan(scanner);
        thread.submit(() -> burn(300 * MS)).get();
        thread.shutdown();
        assertThat(thread.awaitTermination(10, TimeUnit.SECONDS)).isTrue();
        Thread.sleep(200);
        scan(scanner);
        return scanner.byName().stream()
                        .filter(use -> use.name().equals(name))
                        .mapToLong(ThreadUse::cpuNanos)
                        .sum()
                / 1e6;
    }

    @Test
    void aCompilerThatEndsBetweenScansKeepsItsLastWork() throws Exception {
        assertThat(countedMs("JVMCI-spare")).isBetween(270.0, 500.0);
    }

    @Test
    void anyOtherThreadKeepsItsLastReading() throws Exception {
        assertThat(countedMs("spare-worker")).isBetween(40.0, 100.0);
    }

    @Test
    void shortLivedThreadsOfTheApplicationAreNotTakenForACompiler() {
        EndedCompilers ended = new EndedCompilers();
        ended.add(750 * MS, 300 * MS, null);
        ended.add(250 * MS, 130 * MS, "C2 CompilerThre");

        assertThat(ended.missingNanos("C2 CompilerThre")).isEqualTo(30 * MS);
        assertThat(ended.missingNanos("C1 CompilerThre")).isZero();
    }
}
