package dev.throttlelab.runtime.docker;

import dev.throttlelab.runtime.RuntimeFault;
import java.io.Closeable;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.dockerclient.TransportConfig;
import org.testcontainers.shaded.com.github.dockerjava.core.DefaultDockerClientConfig;

/**
 * Where the engine is: where the {@code docker} command would look, and if the user has chosen none, at the usual
 * sockets. A chosen engine never gives way to another, since measuring on the wrong machine would go unnoticed.
 *
 * @param chosen how the user chose it, for messages; null if it was discovered
 */
record DockerEndpoint(
        TransportConfig transport,
        @Nullable String chosen,
        @Nullable SshTunnel tunnel) implements Closeable {
    static DockerEndpoint find() {
        DefaultDockerClientConfig config =
                DefaultDockerClientConfig.createDefaultConfigBuilder().build();
        String host = StringUtils.trimToNull(System.getenv("DOCKER_HOST"));
        String context = StringUtils.firstNonBlank(
                System.getenv("DOCKER_CONTEXT"), config.getDockerConfig().getCurrentContext(), "default");
        if (host == null && context.equals("default")) {
            return new DockerEndpoint(DockerClientFactory.instance().getTransportConfig(), null, null);
        }
        if (host == null
                && !Files.exists(
                        Path.of(config.getDockerConfigPath(), "contexts", "meta", DigestUtils.sha256Hex(context)))) {
            throw new RuntimeFault(
                    "there is no Docker context " + context + "; 'docker context ls' lists those that there are");
        }
        URI address = config.getDockerHost();
        SshTunnel tunnel = "ssh".equals(address.getScheme()) ? new SshTunnel(address) : null;
        return new DockerEndpoint(
                tunnel == null
                        ? TransportConfig.builder()
                                .dockerHost(address)
                                .sslConfig(config.getSSLConfig())
                                .build()
                        : TransportConfig.builder().dockerHost(tunnel.socket()).build(),
                host != null ? "DOCKER_HOST=" + host : "the Docker context " + context + " (" + address + ")",
                tunnel);
    }

    /** Whether ports that the engine publishes on loopback may be on this machine. */
    boolean mayBeLocal() {
        String host = transport.getDockerHost().getHost();
        return tunnel == null
                && (host == null || Set.of("localhost", "127.0.0.1", "[::1]").contains(host));
    }

    /** What to tell the user when the engine does not answer. */
    static RuntimeFault notFound(@Nullable DockerEndpoint endpoint, Exception cause) {
        if (endpoint != null && endpoint.chosen != null) {
            String ssh = endpoint.tunnel == null ? "" : RuntimeFault.logExcerpt(endpoint.tunnel.errors());
            return new RuntimeFault(
                    "no engine answers at " + endpoint.chosen + "; start it, or choose another" + ssh, cause);
        }
        Path socket = Path.of("/var/run/docker.sock");
        if (Files.exists(socket) && !Files.isWritable(socket)) {
            return new RuntimeFault(
                    "this user may not use " + socket + "; run 'sudo usermod -aG docker $USER' and log in again",
                    cause);
        }
        return new RuntimeFault(
                "no engine answers; install Docker Engine or Docker Desktop and start it, or set DOCKER_HOST", cause);
    }

    @Override
    public void close() {
        if (tunnel != null) {
            tunnel.close();
        }
    }
}
