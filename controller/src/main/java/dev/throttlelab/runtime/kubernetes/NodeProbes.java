package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Replica;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/** One probe on each node that is asked for, which samples any number of that node's containers. One that is lost is replaced. */
final class NodeProbes implements AutoCloseable {
    private final Function<String, AgentJob> start;
    private final Map<String, AgentJob> probes = new ConcurrentHashMap<>();
    private final Map<String, Object> locks = new ConcurrentHashMap<>();

    /** {@code start} starts a probe on the node of that name. */
    NodeProbes(Function<String, AgentJob> start) {
        this.start = start;
    }

    /** A node's probe, which the cluster then lets live for that long. Both sides of a gate may ask for it at once. */
    AgentClient on(String node, Duration lifetime) {
        synchronized (locks.computeIfAbsent(node, name -> new Object())) {
            return answering(node, lifetime);
        }
    }

    private AgentClient answering(String node, Duration lifetime) {
        AgentJob probe = probes.get(node);
        if (probe == null || !probe.pod().agent().answers()) {
            remove(node);
            probe = start.apply(node);
            probes.put(node, probe);
        }
        probe.extend(lifetime);
        return probe.pod().agent();
    }

    void remove(String node) {
        AgentJob probe = probes.remove(node);
        if (probe != null) {
            probe.close();
        }
    }

    /** How a node's probe finds a running container of that node. */
    static Replica.ProbeHandle handle(AgentClient probe, ContainerStatus container) {
        return new Replica.ProbeHandle(
                probe, CgroupLocator.container(StringUtils.substringAfter(container.getContainerID(), "://")));
    }

    @Override
    public void close() {
        probes.values().forEach(probe -> probe.pod().remove());
        probes.values().forEach(AgentJob::close);
        probes.clear();
    }
}
