package dev.throttlelab.plan;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.api.protocol.ServeOrder;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What runs under the limits. Paths are absolute, resolved against the plan's folder. */
public sealed interface Target {
    /**
     * The endpoint that burns a fixed amount of CPU.
     *
     * @param processors overrides the processor count that its JVM sees
     */
    record BuiltIn(ServeOrder serve, @Nullable Integer processors) implements Target {}

    /**
     * The user's image.
     *
     * @param port null to take the one port that the image exposes
     * @param entrypoint replaces the image's ENTRYPOINT and discards its CMD; empty to keep them
     * @param command replaces the image's CMD; empty to keep it
     * @param user numeric {@code uid} or {@code uid:gid} to run as; null for the image's own
     */
    record Image(
            String image,
            @Nullable Integer port,
            List<String> entrypoint,
            List<String> command,
            @Nullable String workdir,
            Map<String, SecretText> env,
            Ready ready,
            List<Mount> mounts,
            @Nullable String network,
            @Nullable String user,
            Launch written)
            implements Target {
        /** One of which only the written launch is known. */
        public static Image of(Launch written) {
            return new Image(
                    written.image,
                    null,
                    written.entrypoint,
                    written.command,
                    null,
                    Map.of(),
                    Ready.DEFAULT,
                    List.of(),
                    null,
                    null,
                    written);
        }
    }

    /** An image and its command as the plan wrote them. Variables stay {@code ${NAME}}, so this may be stored and printed. */
    record Launch(String image, List<String> entrypoint, List<String> command) {}

    /**
     * The user's process.
     *
     * @param port null for a free one; either way the process finds it in {@code PORT}, unless {@code env} sets that
     * @param directory where it starts
     */
    record Command(
            List<String> command, @Nullable Integer port, Map<String, SecretText> env, Ready ready, Path directory)
            implements Target {}

    /**
     * A service that already runs; {@code container} or {@code cgroup} names where its counters are.
     *
     * @param url its scheme, host and port; the plan's path and user part are in the load's requests
     */
    record Url(
            SecretText url,
            @Nullable String container,
            @Nullable String cgroup) implements Target {}

    /** The user's own files, run as they are. They are the source of every service of their cell. */
    sealed interface Stack extends Target {
        /** The one that takes the load. */
        String service();

        /** Inside that service's container. */
        int port();

        Ready ready();

        /** Whether its services may use addresses outside it. */
        boolean reachesOutside();
    }

    /**
     * A Compose project.
     *
     * @param model what {@code docker compose config} made of the files when the plan was read
     * @param env added to the environment of the service that takes the load
     * @param seeds for each volume of the files that starts as a copy, the engine's volume to copy; empty for its own
     */
    record Compose(
            ComposeSource source,
            SecretText model,
            String service,
            int port,
            Ready ready,
            Map<String, SecretText> env,
            Map<String, String> seeds,
            boolean reachesOutside)
            implements Stack {
        public static final String DEPLOY_LIMITS = "deploy/resources/limits";
        public static final String RESERVED_MEMORY = "deploy/resources/reservations/memory";

        private static final ObjectMapper JSON = new ObjectMapper();

        /** Which of the ways to write a limit the files use for a service. */
        public List<String> limitKeys(String name) {
            try {
                JsonNode own = JSON.readTree(model.value()).path("services").path(name);
                return Stream.of(
                                "cpus",
                                "cpu_period",
                                "cpu_quota",
                                "mem_limit",
                                "memswap_limit",
                                "mem_reservation",
                                DEPLOY_LIMITS,
                                RESERVED_MEMORY)
                        .filter(key -> !own.at("/" + key).isMissingNode())
                        .toList();
            } catch (JsonProcessingException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** One of which nothing is known but a service's name and its {@link #limitKeys}. */
        public static Compose of(String service, List<String> limitKeys) {
            ObjectNode model = JSON.createObjectNode();
            ObjectNode own = model.putObject("services").putObject(service);
            limitKeys.forEach(key -> own.withObject("/" + key));
            ComposeSource none = new ComposeSource(List.of(), List.of(), List.of(), Map.of());
            return new Compose(
                    none, SecretText.plain(model.toString()), service, 0, Ready.DEFAULT, Map.of(), Map.of(), false);
        }
    }

    /**
     * Kubernetes manifests.
     *
     * @param model their objects when the plan was read
     * @param container which of their containers is the service that has this source
     */
    record Manifests(
            SecretText model,
            WorkloadContainer container,
            String service,
            int port,
            Ready ready,
            boolean reachesOutside)
            implements Stack {
        /** One of which nothing is known but where it defines a service. */
        public static Manifests of(String service, WorkloadContainer container) {
            return new Manifests(SecretText.plain("[]"), container, service, 0, Ready.DEFAULT, false);
        }
    }

    /** A scheduler lab, with its settings in the canonical text that the agent takes. */
    record Lab(String kind, Map<String, String> settings) implements Target {}

    /** When a target counts as started: once {@code path} answers 2xx or 3xx, or without one once its port accepts. */
    record Ready(@Nullable String path, Duration timeout) {
        public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(3);
        public static final Ready DEFAULT = new Ready(null, DEFAULT_TIMEOUT);
    }

    /** A host path, or a volume's name, inside a container. */
    record Mount(String source, String destination, boolean readOnly) {}
}
