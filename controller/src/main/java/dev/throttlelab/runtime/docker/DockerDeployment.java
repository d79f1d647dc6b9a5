package dev.throttlelab.runtime.docker;

import static java.util.Objects.requireNonNull;

import com.github.dockerjava.api.command.CreateContainerCmd;
import com.github.dockerjava.api.command.InspectContainerResponse;
import com.github.dockerjava.api.model.AccessMode;
import com.github.dockerjava.api.model.Bind;
import com.github.dockerjava.api.model.Capability;
import com.github.dockerjava.api.model.HostConfig;
import com.github.dockerjava.api.model.Volume;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.ReadinessCheck;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.K6Launch;
import dev.throttlelab.runtime.ProfileFlags;
import dev.throttlelab.runtime.ReadinessWaiter;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.Slot;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One trial's containers: fresh services, then the targets, each under its own limits. */
final class DockerDeployment implements Deployment {
    private final DockerRuntime docker;
    private final Cell cell;
    private final Slot slot;
    private final List<AgentClient> drivers;
    private final String network;
    private final ServiceContainers containers;

    /** The started services, as {@code NAME:ADDRESS}. */
    private final List<String> hosts = new ArrayList<>();

    DockerDeployment(DockerRuntime docker, Cell cell, Slot slot) {
        this.docker = docker;
        this.cell = cell;
        this.containers = new ServiceContainers(cell);
        this.slot = slot;
        this.drivers = docker.drivers.take(slot.id(), cell.load().agents());
        this.network = docker.agents.network(slot.id());
    }

    @Override
    public List<AgentClient> drivers() {
        return drivers;
    }

    @Override
    public Stream<Replica> startTargets() {
        List<Replica> services =
                cell.dependencies().stream().map(this::startService).toList();
        return Stream.concat(IntStream.range(0, cell.replicas()).mapToObj(this::startTarget), services.stream());
    }

    @Override
    public void setLimits(String service, Limits next) {
        containers.setLimits(service, next);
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
        containers.all().forEach(ManagedContainer::checkAlive);
    }

    @Override
    public String logs() {
        return containers.logs();
    }

    @Override
    public void close() {
        docker.drivers.dropLost(slot.id());
        List<ManagedContainer> started = containers.all();
        for (int i = started.size() - 1; i >= 0; i--) {
            started.get(i).close();
        }
    }

    /** In the plan's order, each ready before the next starts, since one may need another. */
    private Replica startService(Service dependency) {
        String name = dependency.name();
        Target.Image service = (Target.Image) dependency.source();
        ManagedContainer container = add(name, "service", "the service " + name);
        container.create(docker.images.id(service.image()), network, (create, host) -> {
            configure(create, service.entrypoint(), service.command(), environment(service));
            mount(host, service.mounts());
            create.withAliases(name);
            CpuSet named = dependency.limits().cpuset();
            limit(host, dependency.limits(), named != null ? named : slot.driverCpus());
        });
        InspectContainerResponse started = container.start();
        String address = ManagedContainer.address(started, network);
        hosts.add(name + ":" + address);
        docker.portOf(cell, dependency)
                .map(port -> new ReadinessCheck(Endpoint.plain(address, port), null, null))
                .ifPresent(check -> ReadinessWaiter.await(
                        this,
                        container.displayName(),
                        check,
                        System.nanoTime(),
                        service.ready().timeout()));
        return new Replica(
                name,
                address,
                docker.portOf(cell, dependency).orElse(0),
                probe(started),
                container.startedNanos(),
                null,
                started.getImageId());
    }

    private Replica.ProbeHandle probe(InspectContainerResponse started) {
        return new Replica.ProbeHandle(
                drivers.get(0),
                CgroupLocator.process(requireNonNull(started.getState().getPidLong())));
    }

    private Replica startTarget(int replica) {
        ManagedContainer container = add(Service.TARGET, "target", "the target");
        Target.Image image = cell.target() instanceof Target.Image given ? given : null;
        String imageId = docker.images.id(image == null ? docker.agentImage() : image.image());
        container.create(imageId, network, (create, host) -> {
            limit(host, cell.limits(), slot.cpusOf(cell.limits(), replica));
            if (image == null) {
                List<String> command = AgentLaunch.of(cell).orElseThrow().inImage(AgentLaunch.PORT);
                Endpoint driver = drivers.get(0).peer();
                configure(create, List.of(), command, AgentLaunch.targetEnvironment(docker.session.token(), driver));
                host.withCapDrop(Capability.ALL);
            } else {
                configure(create, image.entrypoint(), image.command(), environment(image));
                Optional.ofNullable(image.workdir()).ifPresent(create::withWorkingDir);
                Optional.ofNullable(image.user()).ifPresent(create::withUser);
                mount(host, image.mounts());
                if (image.network() != null) {
                    // The engine's DNS may prefer a container of that network to the service of the same name.
                    host.withExtraHosts(hosts.toArray(String[]::new));
                }
            }
        });
        if (image != null && image.network() != null) {
            container.join(image.network());
        }
        InspectContainerResponse started = container.start();

        return new Replica(
                Service.TARGET,
                ManagedContainer.address(started, network),
                image == null
                        ? AgentLaunch.PORT
                        : docker.portOf(cell, cell.service(Service.TARGET)).orElseThrow(),
                probe(started),
                container.startedNanos(),
                null,
                imageId);
    }

    private Map<String, String> environment(Target.Image image) {
        return ProfileFlags.environment(cell, SecretText.values(image.env()), docker.images.environment(image.image()));
    }

    /** Under SELinux a container cannot read the user's files. Relabelling them would change them, so it goes unconfined. */
    private void mount(HostConfig host, List<Target.Mount> mounts) {
        host.withBinds(mounts.stream().map(DockerDeployment::bind).toList());
        if (docker.engine.uses("selinux")
                && mounts.stream().anyMatch(mount -> mount.source().startsWith("/"))) {
            host.withSecurityOpts(List.of("label=disable"));
        }
    }

    private static Bind bind(Target.Mount mount) {
        return new Bind(mount.source(), new Volume(mount.destination()), AccessMode.fromBoolean(!mount.readOnly()));
    }

    private ManagedContainer add(String service, String role, String displayName) {
        return containers.add(service, new ManagedContainer(docker.engine, docker.resources, role, displayName));
    }

    private static void configure(
            CreateContainerCmd create, List<String> entrypoint, List<String> command, Map<String, String> env) {
        if (!entrypoint.isEmpty()) {
            create.withEntrypoint(entrypoint);
        }
        if (!command.isEmpty()) {
            create.withCmd(command);
        }
        create.withEnv(env.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + entry.getValue())
                .toList());
    }

    /**
     * The quota and period are what {@code --cpus} writes to the kernel. That setting itself is not used, since the
     * engine can neither remove it from a running container nor give it another period.
     */
    private static void limit(HostConfig host, Limits limits, @Nullable CpuSet cpus) {
        if (limits.cpus() != null) {
            host.withCpuPeriod(limits.periodMicros()).withCpuQuota(limits.quotaMicros());
        }
        if (limits.request() != null) {
            host.withCpuShares((int) limits.shares());
        }
        if (cpus != null) {
            host.withCpusetCpus(cpus.toString());
        }
        if (limits.memoryBytes() != null) {
            host.withMemory(limits.memoryBytes()).withMemorySwap(limits.memoryBytes());
        }
    }
}
