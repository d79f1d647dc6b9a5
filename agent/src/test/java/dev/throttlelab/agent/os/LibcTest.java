package dev.throttlelab.agent.os;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.api.cgroup.CpuSet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class LibcTest {
    @Test
    void everySleepIsAVoluntarySwitchAndCostsLittleCpu() throws Exception {
        Libc.Usage process = Libc.usage();
        Libc.Usage thread = Libc.threadUsage();
        long cpu = Libc.threadCpuNanos();
        for (int i = 0; i < 20; i++) {
            Thread.sleep(5);
        }
        assertThat(Libc.threadCpuNanos() - cpu).isBetween(1L, 50_000_000L);
        assertThat(Libc.threadUsage().minus(thread).voluntarySwitches()).isBetween(15L, 60L);
        assertThat(Libc.usage().minus(process).voluntarySwitches()).isGreaterThanOrEqualTo(15);
    }

    @Test
    void niceAffinityAndSliceChangeTheCallingThreadAlone() throws Exception {
        CpuSet all = Libc.affinity();
        CpuSet last = CpuSet.of(List.of(all.cpus().last()));
        ExecutorService other = Executors.newSingleThreadExecutor();
        try {
            other.submit(() -> {
                        Libc.setThreadNice(19);
                        Libc.setAffinity(0, last);
                        Libc.setTimeSlice(123_000);
                        Path self = Path.of("/proc/thread-self").toRealPath();
                        assertThat(Files.readString(self.resolve("stat"))
                                        .replaceFirst(".*\\) ", "")
                                        .split(" ", -1)[16])
                                .isEqualTo("19");
                        if (!System.getProperty("os.version").matches("([1-5]|6\\.([0-9]|1[01]))\\..*")
                                && Files.exists(self.resolve("sched"))) {
                            assertThat(Files.readString(self.resolve("sched"))).containsPattern("se.slice +: +123000");
                        }
                        assertThat(Libc.affinity()).isEqualTo(last);
                        return null;
                    })
                    .get();
        } finally {
            other.shutdown();
        }
        assertThat(Libc.affinity()).isEqualTo(all);
    }

    @Test
    void aFailureNamesTheCallAndErrno() {
        assertThatThrownBy(() -> Libc.setAffinity(0, CpuSet.parse("8000")))
                .isInstanceOf(SystemCallException.class)
                .hasMessageContainingAll("sched_setaffinity(8000)", "errno 22");
    }
}
