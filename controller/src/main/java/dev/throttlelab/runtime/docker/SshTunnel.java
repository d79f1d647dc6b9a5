package dev.throttlelab.runtime.docker;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.KernelFiles;
import dev.throttlelab.runtime.Background;
import dev.throttlelab.runtime.RuntimeFault;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;

/**
 * An engine at an {@code ssh://} address, as a socket that only this user can open. Each connection runs
 * {@code docker system dial-stdio} there through the user's own {@code ssh}, as the {@code docker} command does.
 */
final class SshTunnel implements AutoCloseable {
    private static final int BUFFER_BYTES = 1 << 16;

    private final Path folder;
    private final List<String> command;
    private final ServerSocketChannel server;
    private final Set<Process> processes = ConcurrentHashMap.newKeySet();

    SshTunnel(URI address) {
        try {
            // Not the usual temporary folder, whose path may be too long for a socket.
            folder = Files.createTempDirectory(Path.of("/tmp"), "throttlelab-ssh");
            server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                    .bind(UnixDomainSocketAddress.of(folder.resolve("engine")));
        } catch (IOException e) {
            throw new RuntimeFault("cannot make a socket for " + address + ": " + e.getMessage(), e);
        }
        // One login serves every connection.
        command = List.of(
                "ssh",
                "-T",
                "-o",
                "ConnectTimeout=30",
                "-o",
                "ControlMaster=auto",
                "-o",
                "ControlPersist=20",
                "-o",
                "ControlPath=" + folder.resolve("login"),
                "--",
                "ssh://" + address.getRawAuthority(),
                "docker",
                "system",
                "dial-stdio");
        Background.start("docker-ssh", () -> {
            while (server.isOpen()) {
                forward(server.accept());
            }
        });
    }

    URI socket() {
        return URI.create("unix://" + folder.resolve("engine"));
    }

    /** What {@code ssh} has complained of. */
    String errors() {
        return requireNonNullElse(KernelFiles.text(folder, "errors"), "")
                .lines()
                .distinct()
                .collect(Collectors.joining("\n"));
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(server);
        processes.forEach(Process::destroy);
        FileUtils.deleteQuietly(folder.toFile());
    }

    private void forward(SocketChannel client) throws IOException {
        Process ssh;
        try {
            ssh = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.appendTo(
                            folder.resolve("errors").toFile()))
                    .start();
        } catch (IOException e) {
            Files.writeString(folder.resolve("errors"), String.valueOf(e.getMessage()));
            client.close();
            return;
        }
        processes.add(ssh);
        // By buffers, since a channel's streams cannot read and write at once before Java 19.
        Background.start("docker-ssh", () -> {
            try (OutputStream toEngine = ssh.getOutputStream()) {
                for (ByteBuffer bytes = ByteBuffer.allocate(BUFFER_BYTES); client.read(bytes.clear()) >= 0; ) {
                    toEngine.write(bytes.array(), 0, bytes.position());
                    toEngine.flush();
                }
            }
        });
        Background.start("docker-ssh", () -> {
            try (client;
                    InputStream fromEngine = ssh.getInputStream()) {
                byte[] bytes = new byte[BUFFER_BYTES];
                for (int length = fromEngine.read(bytes); length >= 0; length = fromEngine.read(bytes)) {
                    client.write(ByteBuffer.wrap(bytes, 0, length));
                }
            } finally {
                ssh.destroy();
                processes.remove(ssh);
            }
        });
    }
}
