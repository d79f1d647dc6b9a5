package dev.throttlelab.agent.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.protocol.ProfileOrder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/** A program in new cgroups of its own, which has printed its first line. */
final class GroupedProgram implements AutoCloseable {
    private static final Path CGROUPS = Path.of("/sys/fs/cgroup");

    final Process process;
    final CgroupLocator locator;
    private final List<Path> folders = new ArrayList<>();

    GroupedProgram(Path directory, List<String> command) throws IOException {
        this(directory, command, List.of("cpu", "cpuacct", "perf_event", "unified", ""));
    }

    GroupedProgram(Path directory, List<String> command, List<String> hierarchies) throws IOException {
        String name = "throttlelab-test-" + UUID.randomUUID();
        for (String hierarchy : hierarchies) {
            if (Files.isWritable(CGROUPS.resolve(hierarchy).resolve("cgroup.procs"))) {
                folders.add(Files.createDirectories(CGROUPS.resolve(hierarchy).resolve(name)));
            }
        }
        assumeTrue(!folders.isEmpty(), "needs the right to make cgroups");
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(Stream.of("sh", "-c", "read go; exec \"$@\"", "sh"), command.stream())
                                .toList())
                .directory(directory.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().putAll(ProfileOrder.ENVIRONMENT);
        process = builder.start();
        for (Path folder : folders) {
            Files.writeString(folder.resolve("cgroup.procs"), Long.toString(process.pid()));
        }
        locator = CgroupLocator.process(process.pid());
        sendLine();
        assertThat(process.inputReader().readLine()).isEqualTo("ready");
    }

    void sendLine() throws IOException {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
    }

    long cpuNanos() {
        return Objects.requireNonNull(Cgroup.of(locator).counters().get(Counter.USAGE));
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        for (Path folder : folders) {
            while (Files.exists(folder) && !folder.toFile().delete()) {
                Cgroup.unified(folder)
                        .processes()
                        .forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
            }
        }
    }
}
