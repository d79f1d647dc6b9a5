package dev.throttlelab.runtime.docker;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.command.SyncDockerCmd;
import com.github.dockerjava.api.exception.DockerException;
import com.github.dockerjava.api.exception.NotFoundException;
import com.github.dockerjava.api.model.Info;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.log.CallLog;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.testcontainers.dockerclient.DockerClientProviderStrategy;

/**
 * A Docker engine, with a time limit on every call.
 *
 * <p>The client comes from Testcontainers, but not from its container classes. Those start Ryuk and probe with
 * Alpine unless environment variables forbid it, and both need a registry.
 */
final class DockerEngine implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DockerEngine.class);
    static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final DockerClient client;
    private final DockerEndpoint endpoint;
    private final boolean podman;
    private final Info info;
    private final ExecutorService calls =
            Executors.newCachedThreadPool(BasicThreadFactory.builder().daemon().build());

    /** Throws {@link RuntimeFault}, saying what to do, when no engine answers. */
    DockerEngine() {
        try {
            endpoint = Interruption.await(calls.submit(DockerEndpoint::find), TIMEOUT, "discovery");
        } catch (RuntimeFault e) {
            throw e.getCause() instanceof RuntimeFault known ? known : DockerEndpoint.notFound(null, e);
        }
        try {
            client = Interruption.await(
                    calls.submit(() -> DockerClientProviderStrategy.getClientForConfig(endpoint.transport())),
                    TIMEOUT,
                    "connecting");
            info = currentInfo();
            podman = String.valueOf(
                            call("give its version", DockerClient::versionCmd).getComponents())
                    .contains("Podman");
        } catch (RuntimeFault e) {
            try (endpoint) {
                throw DockerEndpoint.notFound(endpoint, e);
            }
        }
    }

    /** Podman's answers about itself describe cgroup v1, so on v2 they deny limits that it can set. */
    boolean isPodman() {
        return podman;
    }

    /** Whether it says that it cannot set a kind of limit. What it does set is read back in any case. */
    boolean lacks(Function<Info, @Nullable Boolean> feature) {
        return !podman && Boolean.FALSE.equals(feature.apply(info));
    }

    /** Whether it has a security feature switched on, such as {@code selinux} or {@code userns}. */
    boolean uses(String feature) {
        return String.valueOf(info.getSecurityOptions()).contains("name=" + feature);
    }

    /** As images name it. Docker gives the kernel's name. */
    String architecture() {
        return Architectures.ofImages(String.valueOf(info.getArchitecture()));
    }

    boolean answers() {
        try {
            call("answer a ping", DockerClient::pingCmd);
            return true;
        } catch (RuntimeFault e) {
            return false;
        }
    }

    /** What the engine said of itself when it was found. */
    Info info() {
        return info;
    }

    Info currentInfo() {
        return call("describe itself", DockerClient::infoCmd);
    }

    boolean hasNetwork(String name) {
        return find(
                        "inspect the network " + name,
                        docker -> docker.inspectNetworkCmd().withNetworkId(name))
                .isPresent();
    }

    /** Whether ports that it publishes on loopback may be on this machine. */
    boolean mayBeLocal() {
        return endpoint.mayBeLocal();
    }

    /** What the {@code docker} command needs in its environment to reach this engine. One that the user chose, it finds. */
    Map<String, String> commandEnvironment() {
        return endpoint.chosen() != null
                ? Map.of()
                : Map.of("DOCKER_HOST", endpoint.transport().getDockerHost().toString());
    }

    /** For streaming calls, which need time limits of their own. */
    DockerClient client() {
        return client;
    }

    /** Makes a call; {@code what} completes "Docker could not". */
    <T> T call(String what, Function<DockerClient, SyncDockerCmd<T>> command) {
        return await(what, TIMEOUT, () -> command.apply(client).exec());
    }

    <T> T await(String what, Duration timeout, Callable<T> work) {
        return CallLog.call(LOG, Level.DEBUG, what, () -> {
            try {
                return Interruption.await(calls.submit(work), timeout, "Docker could not " + what);
            } catch (RuntimeFault e) {
                if (e.getCause() instanceof DockerException cause) {
                    throw new RuntimeFault("Docker could not " + what + ": " + messageOf(cause), cause);
                }
                throw e;
            }
        });
    }

    /** The engine's message. The client library gives an error response as {@code Status 500: BODY}. */
    static String messageOf(Exception failure) {
        String whole = String.valueOf(failure.getMessage()).strip();
        try {
            return Protocol.JSON
                    .readTree(StringUtils.substringAfter(whole, ": "))
                    .path("message")
                    .asText(whole);
        } catch (JsonProcessingException notJson) {
            return whole;
        }
    }

    /** Makes a call whose subject may not exist. */
    <T> Optional<T> find(String what, Function<DockerClient, SyncDockerCmd<T>> command) {
        return await(what, TIMEOUT, () -> {
            try {
                return Optional.ofNullable(command.apply(client).exec());
            } catch (NotFoundException e) {
                return Optional.empty();
            }
        });
    }

    /** Retries work for a minute, since an engine that is restarting answers pings before it accepts work. */
    <T> T retryThroughRestart(Supplier<T> work) {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        while (true) {
            try {
                call("answer a ping", DockerClient::pingCmd);
                return work.get();
            } catch (RuntimeFault e) {
                if (System.nanoTime() > deadline) {
                    throw e;
                }
                Interruption.sleep(Duration.ofSeconds(1));
            }
        }
    }

    @Override
    public void close() {
        calls.shutdownNow();
        IOUtils.closeQuietly(client);
        endpoint.close();
    }
}
