package dev.throttlelab.runtime.docker;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.dockerjava.api.command.InspectContainerResponse;
import com.github.dockerjava.api.command.InspectContainerResponse.ContainerState;
import com.github.dockerjava.api.model.Container;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.ReadinessCheck;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.input.compose.ComposeCommand;
import dev.throttlelab.input.compose.ComposeProject;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.K6Launch;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Slot;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One start of a Compose project, under a name of its own. Compose starts the containers; the engine is asked from then on. */
final class ComposeDeployment implements Deployment {
    private static final String SERVICE_LABEL = "com.docker.compose.service";
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    private final DockerRuntime docker;
    private final ComposeStack stack;
    private final Cell cell;
    private final Target.Compose target;
    private final Slot slot;
    private final List<AgentClient> drivers;
    private final String network;
    private final String project;
    private final ServiceContainers containers;

    /** The service whose addresses the loaded one has. */
    private final String addressed;

    private final List<ManagedContainer> jobs = new ArrayList<>();
    private final List<ManagedContainer> mayBeJobs = new ArrayList<>();
    private long startedNanos;
    private long inspectedNanos;
    private boolean allWatched;

    ComposeDeployment(DockerRuntime docker, ComposeStack stack, Cell cell, Slot slot) {
        this.docker = docker;
        this.stack = stack;
        this.cell = cell;
        this.target = (Target.Compose) cell.target();
        this.slot = slot;
        this.drivers = docker.drivers.take(slot.id(), cell.load().agents());
        this.network = target.reachesOutside()
                ? docker.agents.network(slot.id())
                : docker.agents.closedNetwork(slot.id(), drivers);
        this.project = docker.resources.nextName("stack");
        this.containers = new ServiceContainers(cell);
        this.addressed = ComposeRules.networkOwner(ComposeProject.tree(target.model()), target.service());
    }

    @Override
    public List<AgentClient> drivers() {
        return drivers;
    }

    /** Every replica counts as started when Compose is, since the service is of no use before those that it waits for. */
    @Override
    public Stream<Replica> startTargets() {
        ComposeCommand.Reply up = stack.up(cell, project, network, () -> startedNanos = System.nanoTime());
        adoptContainers();
        if (!up.succeeded()) {
            Optional<String> awaited = awaited();
            throw up.exitCode() == null
                    ? notReady(awaited.orElse("Compose to finish"))
                    : new RuntimeFault("Compose could not start the project: " + up.complaint());
        }
        awaitAll();
        // The others are taken once the loaded one is ready. Until then they may still fail and be restarted.
        return Stream.concat(replicas(cell.services().get(0)), Stream.of(cell).flatMap(ready -> others()));
    }

    private Stream<Replica> others() {
        awaitAll();
        allWatched = true;
        return cell.dependencies().stream()
                .filter(service -> !jobs.containsAll(containers.of(service.name())))
                .flatMap(this::replicas);
    }

    private void awaitAll() {
        while (true) {
            Optional<String> awaited = awaited().or(this::closedPort);
            if (awaited.isEmpty()) {
                return;
            }
            if (System.nanoTime() - startedNanos > target.ready().timeout().toNanos()) {
                throw notReady(awaited.get());
            }
            Interruption.sleep(POLL_INTERVAL);
        }
    }

    @Override
    public void setLimits(String service, Limits limits) {
        containers.setLimits(service, limits);
    }

    @Override
    public Replica.ProbeHandle profiler(Replica replica) {
        return replica.seenBy(docker.profilers().take(slot.id()));
    }

    @Override
    public K6Launch startK6(ProcessBuilder k6, @Nullable CpuSet cpus) throws IOException {
        return K6Container.start(docker, drivers.get(0), k6, cpus);
    }

    @Override
    public void checkAlive() {
        if (!allWatched && System.nanoTime() - inspectedNanos > 5 * POLL_INTERVAL.toNanos()) {
            var unused = awaited();
        }
        for (ManagedContainer container : containers.all()) {
            if (container.hasEnded()) {
                throw ended(container);
            }
        }
    }

    @Override
    public String logs() {
        return containers.logs();
    }

    @Override
    public void close() {
        docker.drivers.dropLost(slot.id());
        docker.resources.removeRole(project);
    }

    private void adoptContainers() {
        List<Container> found = docker.resources.containersOf(project);
        found.sort(Comparator.comparing(container -> container.getNames()[0]));
        for (Container each : found) {
            String service = requireNonNull(each.getLabels().get(SERVICE_LABEL));
            boolean isJob =
                    cell.services().stream().noneMatch(kept -> kept.name().equals(service));
            ManagedContainer container = ManagedContainer.adopt(
                    docker.engine, docker.resources, each.getId(), (isJob ? "the job " : "the service ") + service);
            containers.add(service, container);
            if (isJob) {
                jobs.add(container);
            } else if (mayBeJob(cell.service(service))) {
                mayBeJobs.add(container);
            }
        }
    }

    /** Whether neither the files nor the plan say that it keeps running. */
    private boolean mayBeJob(Service service) {
        JsonNode settings = ComposeProject.tree(target.model()).path("services").path(service.name());
        return !service.name().equals(target.service())
                && service.replicas() == 1
                && service.limits().equals(service.today())
                && Stream.of("ports", "expose", "healthcheck").noneMatch(settings::has)
                && !settings.at("/deploy/restart_policy/condition")
                        .asText(settings.path("restart").asText())
                        .matches("always|unless-stopped|any");
    }

    /** What the load still has to wait for. Throws for a container that has failed for good. */
    private Optional<String> awaited() {
        inspectedNanos = System.nanoTime();
        List<String> awaited = new ArrayList<>();
        for (ManagedContainer container : containers.all()) {
            ContainerState state = container.inspect().getState();
            String health =
                    state.getHealth() == null ? "healthy" : state.getHealth().getStatus();
            boolean isJob = jobs.contains(container);
            if ("exited".equals(state.getStatus())) {
                if (!(isJob || mayBeJobs.contains(container))
                        || !Long.valueOf(0).equals(state.getExitCodeLong())) {
                    throw ended(container);
                }
                if (!isJob) {
                    jobs.add(container);
                    docker.session.notice("Taking " + container.displayName()
                            + " for a job, since it ended without an error before the load.");
                }
            } else if (isJob || !"running".equals(state.getStatus())) {
                awaited.add(container.displayName() + (isJob ? " to end" : " to start"));
            } else if ("unhealthy".equals(health)) {
                throw new RuntimeFault(
                        container.displayName() + " fails its health check" + RuntimeFault.logExcerpt(container.log()));
            } else if (!"healthy".equals(health)) {
                awaited.add(container.displayName() + " to pass its health check");
            }
        }
        return awaited.isEmpty() ? Optional.empty() : Optional.of(String.join(", ", awaited));
    }

    /** Until the port is open a service may still fail and be restarted, which gives it another process to probe. */
    private Optional<String> closedPort() {
        for (int i = 0; i < cell.replicas(); i++) {
            String address = address(i);
            ReadinessCheck check = new ReadinessCheck(Endpoint.plain(address, target.port()), null, null);
            if (address.isEmpty()
                    || drivers.get(0).call(Route.CHECK_READY, check).problem() != null) {
                return Optional.of("the service " + target.service() + " to listen on port " + target.port());
            }
        }
        return Optional.empty();
    }

    /** Compose puts every replica that shares a network into the first container of the other service. */
    private String address(int replica) {
        int index = addressed.equals(target.service()) ? replica : 0;
        return ManagedContainer.address(containers.of(addressed).get(index).inspect(), network);
    }

    private Stream<Replica> replicas(Service service) {
        List<Replica> replicas = new ArrayList<>();
        boolean loaded = service.name().equals(target.service());
        for (ManagedContainer container : containers.of(service.name())) {
            InspectContainerResponse running = container.watch();
            CgroupLocator cgroup =
                    CgroupLocator.process(requireNonNull(running.getState().getPidLong()));
            replicas.add(new Replica(
                    service.name(),
                    loaded ? address(replicas.size()) : "",
                    loaded ? target.port() : 0,
                    new Replica.ProbeHandle(drivers.get(0), cgroup),
                    startedNanos,
                    null,
                    stack.digests().get(service.name())));
        }
        return replicas.stream();
    }

    private RuntimeFault ended(ManagedContainer container) {
        RuntimeFault fault = container.ended();
        return RuntimeFault.withoutLogExcerpt(fault.reason()).endsWith(" with code 0")
                ? new RuntimeFault(container.displayName()
                        + " ended without an error; if it is meant to run once, list it in target.jobs")
                : fault;
    }

    private RuntimeFault notReady(String awaited) {
        return new RuntimeFault("the project was not ready within target.ready_timeout, "
                + target.ready().timeout().toMillis() / 1000.0 + " s: it waited for " + awaited);
    }
}
