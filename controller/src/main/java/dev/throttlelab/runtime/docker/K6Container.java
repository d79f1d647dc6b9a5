package dev.throttlelab.runtime.docker;

import com.github.dockerjava.api.model.LogConfig;
import com.github.dockerjava.api.model.Mount;
import com.github.dockerjava.api.model.MountType;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.K6Launch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs this machine's k6 in the agent's image and in a driver's network namespace. It thus reaches what the driver does,
 * a closed network too, and can send nothing once the driver has gone.
 */
final class K6Container {
    private static final String PROGRAM = "/k6";

    /** Where distributions keep the certificate authorities, and k6 looks for them. The image has none. */
    private static final List<String> AUTHORITIES =
            List.of("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem");

    private K6Container() {}

    /** Takes the arguments of {@code k6}, and of its variables only k6's own, since the engine stores them. */
    static K6Launch start(DockerRuntime docker, AgentClient driver, ProcessBuilder k6, @Nullable CpuSet cpus)
            throws IOException {
        List<Mount> mounts = new ArrayList<>(List.of(readOnly(program(), PROGRAM)));
        AUTHORITIES.stream()
                .filter(file -> Files.isRegularFile(Path.of(file)))
                .forEach(file -> mounts.add(readOnly(Path.of(file), file)));
        ManagedContainer container = new ManagedContainer(docker.engine, docker.resources, RunResources.K6, "k6");
        try {
            container.create(docker.images.id(docker.agentImage()), docker.agents.networkOf(driver), (create, host) -> {
                create.withEntrypoint(PROGRAM)
                        .withCmd(k6.command().subList(1, k6.command().size()))
                        .withEnv(k6.environment().entrySet().stream()
                                .filter(variable -> variable.getKey().startsWith("K6_"))
                                .map(variable -> variable.getKey() + "=" + variable.getValue())
                                .toList())
                        .withAttachStdin(true)
                        .withStdinOpen(true)
                        .withStdInOnce(true);
                // A log would put every URL on the disk.
                host.withLogConfig(new LogConfig(LogConfig.LoggingType.NONE))
                        .withMounts(mounts)
                        .withCpusetCpus(cpus == null ? null : cpus.toString());
                docker.agents.confine(host);
            });
            // The client library cannot close a container's input, which k6 reads to its end.
            ProcessBuilder attach = new ProcessBuilder("docker", "start", "--interactive", container.name());
            attach.environment().putAll(docker.engine.commandEnvironment());
            Process process = attach.start();
            return new K6Launch(process, () -> processOf(container), () -> {
                process.destroyForcibly();
                container.close();
            });
        } catch (IOException | RuntimeException e) {
            container.close();
            throw e;
        }
    }

    private static Optional<ProcessHandle> processOf(ManagedContainer container) {
        return Optional.ofNullable(container.inspect().getState().getPidLong())
                .filter(pid -> pid > 0)
                .flatMap(ProcessHandle::of);
    }

    private static Path program() throws IOException {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(folder -> Path.of(folder, "k6"))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst()
                .orElseThrow(() -> new IOException("it is not on the PATH"))
                .toRealPath();
    }

    private static Mount readOnly(Path source, String target) {
        return new Mount()
                .withType(MountType.BIND)
                .withSource(source.toString())
                .withTarget(target)
                .withReadOnly(true);
    }
}
