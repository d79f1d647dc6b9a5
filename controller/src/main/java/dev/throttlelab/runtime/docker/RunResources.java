package dev.throttlelab.runtime.docker;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.Container;
import com.github.dockerjava.api.model.Network;
import dev.throttlelab.runtime.OwnerProcess;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The labels on what a run makes on an engine, and the removal of what carries them. Nothing unlabelled is ever touched. */
final class RunResources {
    private static final String RUN = "dev.throttlelab.run";
    private static final String OWNER = "dev.throttlelab.owner";
    private static final String ROLE = "dev.throttlelab.role";

    /** The role of a control agent, which outlives its controller by a lease at most. */
    static final String AGENT = "agent";

    /** Time enough for a new run on another machine to have started its agent. */
    private static final Duration GRACE = Duration.ofMinutes(2);

    private final DockerEngine engine;
    private final Session session;
    private final AtomicLong count = new AtomicLong();

    RunResources(DockerEngine engine, Session session) {
        this.engine = engine;
        this.session = session;
    }

    String nextName(String role) {
        return prefix(session.id()) + role + "-" + count.incrementAndGet();
    }

    Map<String, String> labels(String role) {
        return Map.of(RUN, session.id(), OWNER, OwnerProcess.self().toString(), ROLE, role);
    }

    /** Removes a container of this run. If the engine is away, the run's last sweep gets it. */
    boolean remove(String container) {
        return attempt(
                "remove the container " + container,
                docker -> docker.removeContainerCmd(container)
                        .withForce(true)
                        .withRemoveVolumes(true)
                        .exec());
    }

    void removeOwn() {
        removeRuns(session.id()::equals, containers(), networks());
    }

    /** Removes what belongs to runs whose controller is dead. One on another machine is dead once its agents have stopped. */
    List<String> removeOrphans() {
        List<Container> containers = containers();
        List<Network> networks = networks();
        Instant engineNow = OffsetDateTime.parse(engine.call(
                                "describe itself", docker -> docker.infoCmd().exec())
                        .getSystemTime())
                .toInstant();
        Set<String> active = new HashSet<>();
        for (Container container : containers) {
            if ((AGENT.equals(container.getLabels().get(ROLE)) && "running".equals(container.getState()))
                    || Instant.ofEpochSecond(container.getCreated()).plus(GRACE).isAfter(engineNow)) {
                active.add(container.getLabels().get(RUN));
            }
        }
        networks.stream()
                .filter(network -> network.getCreated() == null
                        || createdAt(network).plus(GRACE).isAfter(engineNow))
                .forEach(network -> active.add(network.getLabels().get(RUN)));
        Set<String> dead = new HashSet<>();
        Stream.concat(
                        containers.stream().map(Container::getLabels),
                        networks.stream().map(Network::getLabels))
                .forEach(labels -> {
                    OwnerProcess.Liveness fate = OwnerProcess.parse(labels.getOrDefault(OWNER, ""))
                            .map(OwnerProcess::liveness)
                            .orElse(OwnerProcess.Liveness.ALIVE);
                    if (fate == OwnerProcess.Liveness.DEAD
                            || (fate == OwnerProcess.Liveness.UNKNOWN && !active.contains(labels.get(RUN)))) {
                        dead.add(labels.get(RUN));
                    }
                });
        return removeRuns(dead::contains, containers, networks);
    }

    /** Agents go first, so that the load has stopped before its targets and network do. */
    private List<String> removeRuns(
            Predicate<@Nullable String> run, List<Container> containers, List<Network> networks) {
        List<String> removed = new ArrayList<>();
        containers.stream()
                .filter(container -> run.test(container.getLabels().get(RUN)))
                .sorted(Comparator.comparing(
                        container -> !AGENT.equals(container.getLabels().get(ROLE))))
                .forEach(container -> {
                    if (remove(container.getId())) {
                        removed.add("container " + container.getNames()[0].substring(1));
                    }
                });
        networks.stream()
                .filter(network -> run.test(network.getLabels().get(RUN)))
                .forEach(network -> {
                    if (attempt(
                            "remove the network " + network.getName(),
                            docker -> docker.removeNetworkCmd(network.getId()).exec())) {
                        removed.add("network " + network.getName());
                    }
                });
        return removed;
    }

    /** One thing that cannot be removed stops neither the rest nor the run. */
    private boolean attempt(String what, Function<DockerClient, Void> removal) {
        try {
            var unused = engine.find(what, removal);
            return true;
        } catch (RuntimeFault e) {
            session.notice("Warning: " + e.reason());
            return false;
        }
    }

    /** The name must match too: an image committed from one of our containers hands its labels on to strangers. */
    private List<Container> containers() {
        return engine
                .call(
                        "list containers",
                        docker -> docker.listContainersCmd()
                                .withShowAll(true)
                                .withLabelFilter(List.of(RUN))
                                .exec())
                .stream()
                .filter(container -> Stream.of(container.getNames())
                        .anyMatch(name -> name.startsWith(
                                "/" + prefix(container.getLabels().get(RUN)))))
                .toList();
    }

    private List<Network> networks() {
        return engine.call(
                "list networks",
                docker -> docker.listNetworksCmd()
                        .withFilter("label", List.of(RUN))
                        .exec());
    }

    @SuppressWarnings("JavaUtilDate") // The client's model has no other type.
    private static Instant createdAt(Network network) {
        return network.getCreated().toInstant();
    }

    private static String prefix(@Nullable String run) {
        return "throttlelab-" + run + "-";
    }
}
