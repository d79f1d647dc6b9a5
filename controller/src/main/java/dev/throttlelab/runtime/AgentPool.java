package dev.throttlelab.runtime;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Control agents that serve one trial after another, so that their code stays compiled. One that is lost is replaced. */
public final class AgentPool implements AutoCloseable {
    /** A running agent, and how to remove it. */
    public record Started(AgentClient client, Runnable removal) {
        void remove() {
            client.close();
            removal.run();
        }
    }

    private record Key(int slotId, int index) {}

    private final Map<Key, Started> agents = new ConcurrentHashMap<>();
    private final IntFunction<Started> start;

    public AgentPool(IntFunction<Started> start) {
        this.start = start;
    }

    /** Returns that many answering agents of a slot, starting any that are missing. One thread uses a slot at a time. */
    public List<AgentClient> take(int slotId, int count) {
        return IntStream.range(0, count)
                .mapToObj(index -> take(new Key(slotId, index)))
                .toList();
    }

    /** The first agent of a slot. */
    public AgentClient take(int slotId) {
        return take(new Key(slotId, 0));
    }

    private AgentClient take(Key key) {
        Started agent = agents.get(key);
        if (agent == null || !agent.client().answers()) {
            dropLost(key.slotId());
            agent = start.apply(key.slotId());
            agents.put(key, agent);
        }
        return agent.client();
    }

    /** Removes the lost agents of a slot now, since one that is only stalled could wake and send again. */
    public void dropLost(int slotId) {
        agents.forEach((key, agent) -> {
            if (key.slotId() == slotId && agent.client().isLost() && agents.remove(key, agent)) {
                agent.remove();
            }
        });
    }

    @Override
    public void close() {
        agents.values().forEach(Started::remove);
        agents.clear();
    }
}
