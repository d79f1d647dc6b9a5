package dev.throttlelab.runtime;

import dev.throttlelab.api.cgroup.CpuSet;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A k6 that was started where it can reach the target.
 *
 * @param process has k6's streams and exit code, and passes signals on to it
 * @param k6 k6's own process, to be asked for once it has written something
 * @param remove ends k6 at once, and removes what it ran in
 */
public record K6Launch(Process process, Supplier<Optional<ProcessHandle>> k6, Runnable remove) {
    /** As a child of this process. */
    static K6Launch here(ProcessBuilder k6, @Nullable CpuSet cpus) throws IOException {
        if (cpus != null) {
            k6.command().addAll(0, List.of("taskset", "--cpu-list", cpus.toString()));
        }
        Process process = k6.start();
        return new K6Launch(process, () -> Optional.of(process.toHandle()), process::destroyForcibly);
    }
}
