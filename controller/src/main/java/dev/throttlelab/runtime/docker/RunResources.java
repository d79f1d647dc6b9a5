package dev.throttlelab.runtime.docker;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.command.SyncDockerCmd;
import com.github.dockerjava.api.model.Container;
import com.github.dockerjava.api.model.Image;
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
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** Names and labels what a run creates on an engine, and removes what is so labelled and nothing else. */
final class RunResources {
    static final String RUN = "dev.throttlelab.run";
    private static final String OWNER = "dev.throttlelab.owner";
    private static final String ROLE = "dev.throttlelab.role";

    /** The role of a control agent, which outlives its controller by a lease at most. */
    static final String AGENT = "agent";

    static final String K6 = "k6";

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

    /** Removes a container of this run. If that fails, {@link #removeOwn} tries again when the run ends. */
    boolean remove(String container) {
        return attempt(
                "remove the container " + container,
                docker -> docker.removeContainerCmd(container).withForce(true).withRemoveVolumes(true));
    }

    void removeOwn() {
        removeAll(labels -> session.id().equals(labels.get(RUN)), containers(), networks());
    }

    /** Removes everything that this run has labelled with a role. */
    void removeRole(String role) {
        removeAll(hasRole(role), containers(), networks());
    }

    List<Container> containersOf(String role) {
        List<Container> found = containers();
        found.removeIf(container -> !hasRole(role).test(container.getLabels()));
        return found;
    }

    private Predicate<Map<String, String>> hasRole(String role) {
        return labels -> session.id().equals(labels.get(RUN)) && role.equals(labels.get(ROLE));
    }

    /** Removes what belongs to runs whose controller is dead. One on another machine is dead once its agents have stopped. */
    List<String> removeOrphans() {
        List<Container> containers = containers();
        List<Network> networks = networks();
        Instant recent = OffsetDateTime.parse(engine.currentInfo().getSystemTime())
                .toInstant()
                .minus(GRACE);
        Set<String> active = new HashSet<>();
        for (Container container : containers) {
            if ((isAgent(container) && "running".equals(container.getState()))
                    || container.getCreated() > recent.getEpochSecond()) {
                active.add(container.getLabels().get(RUN));
            }
        }
        networks.stream()
                .filter(network ->
                        network.getCreated() == null || createdAt(network).isAfter(recent))
                .forEach(network -> active.add(network.getLabels().get(RUN)));
        return removeAll(
                labels -> OwnerProcess.isDead(labels.getOrDefault(OWNER, ""), !active.contains(labels.get(RUN))),
                containers,
                networks);
    }

    /** Agents go first, so that the load has stopped before its targets and network do. */
    private List<String> removeAll(
            Predicate<Map<String, String>> labelled, List<Container> containers, List<Network> networks) {
        List<String> removed = new ArrayList<>();
        containers.sort(Comparator.comparing(container -> !isAgent(container)));
        for (Container container : containers) {
            if (labelled.test(container.getLabels()) && remove(container.getId())) {
                removed.add("container " + container.getNames()[0].substring(1));
            }
        }
        for (Network network : networks) {
            String name = "network " + network.getName();
            if (labelled.test(network.getLabels())
                    && attempt("remove the " + name, docker -> docker.removeNetworkCmd(network.getId()))) {
                removed.add(name);
            }
        }
        for (var volume : engine.call(
                        "list volumes", docker -> docker.listVolumesCmd().withFilter("label", List.of(RUN)))
                .getVolumes()) {
            String name = "volume " + volume.getName();
            if (isNamedBy(volume.getName(), volume.getLabels())
                    && labelled.test(volume.getLabels())
                    && attempt("remove the " + name, docker -> docker.removeVolumeCmd(volume.getName()))) {
                removed.add(name);
            }
        }
        for (Image image :
                engine.call("list images", docker -> docker.listImagesCmd().withLabelFilter(RUN))) {
            for (String tag : ArrayUtils.nullToEmpty(image.getRepoTags())) {
                if (isNamedBy(tag, image.getLabels())
                        && labelled.test(image.getLabels())
                        && attempt("remove the image " + tag, docker -> docker.removeImageCmd(tag))) {
                    removed.add("image " + tag);
                }
            }
        }
        return removed;
    }

    private static boolean isNamedBy(String name, Map<String, String> labels) {
        return name.startsWith(prefix(labels.get(RUN)));
    }

    /** A removal that fails is reported, and stops neither the others nor the run. */
    private boolean attempt(String what, Function<DockerClient, SyncDockerCmd<Void>> removal) {
        try {
            var unused = engine.find(what, removal);
            return true;
        } catch (RuntimeFault e) {
            session.notice("Warning: " + e.reason());
            return false;
        }
    }

    /** The name must match too: containers of an image that was committed from one of ours inherit its labels. */
    private List<Container> containers() {
        List<Container> containers = new ArrayList<>(engine.call(
                "list containers",
                docker -> docker.listContainersCmd().withShowAll(true).withLabelFilter(List.of(RUN))));
        containers.removeIf(container -> Stream.of(container.getNames())
                .noneMatch(name ->
                        name.startsWith("/" + prefix(container.getLabels().get(RUN)))));
        return containers;
    }

    private static boolean isAgent(Container container) {
        return AGENT.equals(container.getLabels().get(ROLE));
    }

    private List<Network> networks() {
        return engine.call("list networks", docker -> docker.listNetworksCmd().withFilter("label", List.of(RUN)));
    }

    @SuppressWarnings("JavaUtilDate") // The client's model has no other type.
    private static Instant createdAt(Network network) {
        return network.getCreated().toInstant();
    }

    private static String prefix(@Nullable String run) {
        return "throttlelab-" + run + "-";
    }
}
