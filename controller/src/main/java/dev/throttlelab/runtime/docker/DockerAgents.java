package dev.throttlelab.runtime.docker;

import com.github.dockerjava.api.command.CreateContainerCmd;
import com.github.dockerjava.api.command.InspectContainerResponse;
import com.github.dockerjava.api.model.AccessMode;
import com.github.dockerjava.api.model.Bind;
import com.github.dockerjava.api.model.Capability;
import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.HostConfig;
import com.github.dockerjava.api.model.Network;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import com.github.dockerjava.api.model.Volume;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.ProfileOrder;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.AgentPool;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Starts control agents beside the targets' kernel, each slot on a private network. An agent sees the engine's
 * processes and cgroups, read-only, as a user with no capabilities. Only a profiler is root, with a few.
 */
final class DockerAgents {
    private static final ExposedPort CONTROL = ExposedPort.tcp(AgentLaunch.PORT);
    private static final Duration START_TIMEOUT = Duration.ofMinutes(2);

    private static final Pattern POOLS_USED_UP = Pattern.compile("address pool|free subnet");
    private static final int SUBNET_ATTEMPTS = 20;

    /** Profilers have a network to themselves, so that no target can reach one. */
    private static final int PROFILERS_SLOT = -1;

    /** Leaves the host without an address on an internal network. With one, its own ports could still be reached. */
    static final Map<String, String> WITHOUT_HOST = Map.of("com.docker.network.bridge.inhibit_ipv4", "true");

    private final DockerRuntime docker;
    private final Map<Integer, String> networks = new ConcurrentHashMap<>();
    private final Map<Integer, String> closedNetworks = new ConcurrentHashMap<>();

    private final Map<AgentClient, ManagedContainer> containers = new ConcurrentHashMap<>();

    /** The agents that have not joined their slot's closed network. */
    private final Set<AgentClient> unjoined = ConcurrentHashMap.newKeySet();

    DockerAgents(DockerRuntime docker) {
        this.docker = docker;
    }

    /** A slot has a network of its own, so that services of trials that run at once can have the same names. */
    String network(int slotId) {
        return networks.computeIfAbsent(slotId, key -> newNetwork(false));
    }

    /** A slot's second network, on which nothing can be reached but its containers. These drivers are then among them. */
    String closedNetwork(int slotId, List<AgentClient> drivers) {
        String network = closedNetworks.computeIfAbsent(slotId, key -> newNetwork(true));
        for (AgentClient driver : drivers) {
            if (unjoined.contains(driver)) {
                containerOf(driver).join(network);
                unjoined.remove(driver);
            }
        }
        return network;
    }

    /** The network mode of a container that shares an agent's addresses. */
    String networkOf(AgentClient agent) {
        return "container:" + containerOf(agent).name();
    }

    /** The rights of an agent, and of a container that shares its network. */
    void confine(HostConfig host) {
        // SELinux would hide the engine's cgroups, processes and files.
        host.withCapDrop(Capability.ALL).withSecurityOpts(List.of("no-new-privileges", "label=disable"));
        if (docker.engine.uses("userns")) {
            // An engine that remaps users shares its processes only with a container that opts out.
            host.withUsernsMode("host");
        }
    }

    private ManagedContainer containerOf(AgentClient agent) {
        ManagedContainer container = containers.get(agent);
        if (container == null) {
            throw new RuntimeFault("the driver was lost");
        }
        return container;
    }

    private String newNetwork(boolean closed) {
        String name = docker.resources.nextName("network");
        try {
            createNetwork(name, closed, null);
        } catch (RuntimeFault e) {
            if (!POOLS_USED_UP.matcher(e.reason()).find()) {
                throw e;
            }
            createOutsidePools(name, closed);
        }
        return name;
    }

    /** The engine's own pools hold about 30 networks. The block 198.18.0.0/15 is reserved for benchmarks. */
    private void createOutsidePools(String name, boolean closed) {
        for (int attempt = 1; ; attempt++) {
            int block = ThreadLocalRandom.current().nextInt(512);
            try {
                createNetwork(name, closed, "198." + (18 + block / 256) + "." + block % 256 + ".0/24");
                return;
            } catch (RuntimeFault taken) {
                if (attempt == SUBNET_ATTEMPTS) {
                    throw taken;
                }
            }
        }
    }

    private void createNetwork(String name, boolean closed, @Nullable String subnet) {
        docker.engine.call("create a network", client -> {
            var create = client.createNetworkCmd().withName(name).withLabels(docker.resources.labels("network"));
            if (closed) {
                create.withInternal(true).withOptions(WITHOUT_HOST);
            }
            var addresses = new Network.Ipam.Config().withSubnet(subnet);
            return subnet == null ? create : create.withIpam(new Network.Ipam().withConfig(addresses));
        });
    }

    /** Starts an agent whose peers are on its slot's network or, if {@code localPeers}, on the controller's machine. */
    AgentPool.Started start(int slotId, boolean localPeers) {
        return start("the driver", slotId, localPeers, (create, host) -> {});
    }

    /** Added capabilities take effect only for root. */
    AgentPool.Started startProfiler() {
        return start("the profiler", PROFILERS_SLOT, true, (create, host) -> {
            create.withUser("0:0");
            host.withCapAdd(ProfileOrder.CAPABILITIES.stream()
                    .map(Capability::valueOf)
                    .map(each -> each == Capability.PERFMON && !knowsPerfmon() ? Capability.SYS_ADMIN : each)
                    .toArray(Capability[]::new));
        });
    }

    /** Before version 23, Docker has only the wider capability from which that one was split. */
    private boolean knowsPerfmon() {
        return docker.engine.isPodman()
                || !String.valueOf(docker.engine.info().getServerVersion()).matches("(1[0-9]|20)\\..*");
    }

    private AgentPool.Started start(
            String role, int slotId, boolean localPeers, BiConsumer<CreateContainerCmd, HostConfig> rights) {
        // Whatever removed the previous agent may have removed its network too.
        Stream.of(networks, closedNetworks)
                .forEach(each ->
                        each.computeIfPresent(slotId, (key, name) -> docker.engine.hasNetwork(name) ? name : null));
        String network = network(slotId);
        ManagedContainer container = new ManagedContainer(docker.engine, docker.resources, RunResources.AGENT, role);
        try {
            container.create(docker.images.id(docker.agentImage()), network, (create, host) -> {
                create.withCmd(docker.session.driverLaunch().inImage(AgentLaunch.PORT))
                        .withEnv(Protocol.TOKEN_VARIABLE + "=" + docker.session.token())
                        .withExposedPorts(CONTROL);
                host.withPortBindings(new PortBinding(Ports.Binding.bindIp("127.0.0.1"), CONTROL))
                        .withPidMode("host")
                        .withCgroupnsMode("host")
                        .withBinds(new Bind("/sys/fs/cgroup", new Volume("/engine/cgroup"), AccessMode.ro));
                confine(host);
                rights.accept(create, host);
            });
            InspectContainerResponse started = container.start();
            awaitListening(container);
            Endpoint onNetwork = Endpoint.plain(ManagedContainer.address(started, network), AgentLaunch.PORT);
            Function<Endpoint, AgentClient> client =
                    control -> docker.session.agent(role, control, localPeers ? control : onNetwork, null);
            Ports.Binding[] published =
                    started.getNetworkSettings().getPorts().getBindings().get(CONTROL);
            if (docker.engine.mayBeLocal() && published != null && published.length > 0) {
                AgentClient direct =
                        client.apply(Endpoint.plain("127.0.0.1", Integer.parseInt(published[0].getHostPortSpec())));
                if (direct.answers()) {
                    return started(direct, container, () -> {});
                }
                direct.close();
            }
            ExecTunnel tunnel = new ExecTunnel(docker.engine, container.name());
            return started(client.apply(tunnel.endpoint()), container, tunnel::close);
        } catch (RuntimeException e) {
            container.close();
            throw e;
        }
    }

    private AgentPool.Started started(AgentClient agent, ManagedContainer container, Runnable disconnect) {
        containers.put(agent, container);
        unjoined.add(agent);
        return new AgentPool.Started(agent, () -> {
            unjoined.remove(agent);
            containers.remove(agent);
            disconnect.run();
            container.close();
        });
    }

    /** Watches the log, since a published port accepts connections before anything listens behind it. */
    private static void awaitListening(ManagedContainer container) {
        if (!Interruption.poll(START_TIMEOUT, Duration.ofMillis(100), () -> {
            container.checkAlive();
            return container.log().contains(Protocol.LISTENING);
        })) {
            throw new RuntimeFault(
                    container.displayName() + " did not start" + RuntimeFault.logExcerpt(container.log()));
        }
    }
}
