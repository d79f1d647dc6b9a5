package dev.throttlelab.runtime.kubernetes;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentPool;
import dev.throttlelab.runtime.Slot;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The drivers of every slot, each a Job that serves one trial after another. One thread uses a slot at a time. */
final class DriverJobs implements AutoCloseable {
    /** A driver, and the nodes that it was asked to keep off. */
    private record Placed(int slotId, AgentJob job, List<String> avoided) {}

    private final Map<AgentClient, Placed> placed = new ConcurrentHashMap<>();
    private final Map<Integer, List<String>> targetNodes = new ConcurrentHashMap<>();
    private final Function<List<String>, AgentJob> start;
    private final AgentPool pool = new AgentPool(this::start);

    /** {@code start} starts a driver, if possible on none of the given nodes. */
    DriverJobs(Function<List<String>, AgentJob> start) {
        this.start = start;
    }

    /** A slot's drivers. One on a node meant for a target is replaced, unless it was already asked to avoid that node. */
    List<AgentJob> take(Slot slot, int count) {
        targetNodes.put(slot.id(), slot.nodes());
        placed.forEach((client, driver) -> {
            if (driver.slotId() == slot.id()
                    && slot.nodes().contains(client.node())
                    && !driver.avoided().contains(client.node())) {
                driver.job().close();
            }
        });
        return pool.take(slot.id(), count).stream()
                .map(client -> requireNonNull(placed.get(client)).job())
                .toList();
    }

    void dropLost(int slotId) {
        pool.dropLost(slotId);
    }

    @Override
    public void close() {
        // Delete all before waiting for any.
        placed.values().forEach(driver -> driver.job().pod().remove());
        pool.close();
    }

    private AgentPool.Started start(int slotId) {
        List<String> avoid = targetNodes.getOrDefault(slotId, List.of());
        AgentJob job = start.apply(avoid);
        AgentClient client = job.pod().agent();
        placed.put(client, new Placed(slotId, job, avoid));
        return new AgentPool.Started(client, () -> {
            placed.remove(client);
            job.close();
        });
    }
}
