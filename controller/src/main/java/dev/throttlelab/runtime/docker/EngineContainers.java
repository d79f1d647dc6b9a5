package dev.throttlelab.runtime.docker;

import static java.util.Objects.requireNonNullElse;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.Container;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.TargetLabels;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentPool;
import dev.throttlelab.runtime.Discovery;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An engine's running containers, or those of some names. One that is made again under its name is the same target. */
public final class EngineContainers implements Discovery {
    private final DockerRuntime docker;
    private final List<String> names;
    private final AgentPool probes;

    /** Takes names or ids, or none for all. Throws {@link BadPlanException} unless each is running. */
    public EngineContainers(DockerRuntime docker, List<String> given) {
        this.docker = docker;
        this.names = given.stream().map(this::runningName).distinct().toList();
        this.probes = new AgentPool(slotId -> docker.agents.start(slotId, true));
    }

    @Override
    public List<Found> targets() {
        return docker.engine.call("list containers", DockerClient::listContainersCmd).stream()
                .filter(container -> names.isEmpty() ? !isProbe(container) : names.contains(nameOf(container)))
                .map(EngineContainers::found)
                .sorted(Comparator.comparing(Found::name))
                .toList();
    }

    @Override
    public boolean namesOne() {
        return names.size() == 1;
    }

    @Override
    public AgentClient probe(String machine) {
        return probes.take(0, 1).get(0);
    }

    @Override
    public AgentClient profiler(String machine) {
        return docker.profilers().take(0);
    }

    @Override
    public void close() {
        docker.profilers().close();
        probes.close();
    }

    private String runningName(String given) {
        return docker.engine
                .find("inspect " + given, client -> client.inspectContainerCmd(given))
                .filter(found -> Boolean.TRUE.equals(found.getState().getRunning()))
                .map(found -> found.getName().replaceFirst("^/", ""))
                .orElseThrow(() -> new BadPlanException("no container named " + given + " is running"));
    }

    private boolean isProbe(Container container) {
        return docker.session.id().equals(labelsOf(container).get(RunResources.RUN));
    }

    private static Found found(Container container) {
        String name = nameOf(container);
        Map<String, String> labels = labelsOf(container);
        String service = labels.get("com.docker.compose.service");
        String workload = service != null
                ? labels.getOrDefault("com.docker.compose.project", "") + "/" + service
                : labels.getOrDefault("com.docker.swarm.service.name", name);
        return new Found(
                name,
                new TargetLabels(workload, null, null, name, container.getImage(), null, null),
                "",
                CgroupLocator.container(container.getId()));
    }

    /** A link gives a container a further name, beneath that of the container that links to it. */
    private static String nameOf(Container container) {
        return Stream.of(requireNonNullElse(container.getNames(), new String[0]))
                .map(name -> name.startsWith("/") ? name.substring(1) : name)
                .filter(name -> !name.contains("/"))
                .findFirst()
                .orElse(container.getId());
    }

    private static Map<String, String> labelsOf(Container container) {
        return requireNonNullElse(container.getLabels(), Map.of());
    }
}
