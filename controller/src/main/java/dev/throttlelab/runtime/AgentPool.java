package dev.throttlelab.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;

/** Control agents that serve one trial after another, so that their code stays compiled. One that is lost is replaced. */
public final class AgentPool implements AutoCloseable {
    /** A running agent, and how to remove it. */
    public record Started(AgentClient client, Runnable removal) {
        void remove() {
            client.close();
            removal.run();
        }
    }

    private final Map<List<Integer>, Started> agents = new ConcurrentHashMap<>();
    private final IntFunction<Started> start;

    /** Takes the way to start an agent for a lane. */
    public AgentPool(IntFunction<Started> start) {
        this.start = start;
    }

    /** That many agents of a lane, all answering. One thread uses a lane at a time. */
    public List<AgentClient> take(int lane, int count) {
        List<AgentClient> clients = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            List<Integer> key = List.of(lane, index);
            Started agent = agents.get(key);
            if (agent == null || !agent.client().answers()) {
                if (agent != null) {
                    agents.remove(key);
                    agent.remove();
                }
                agent = start.apply(lane);
                agents.put(key, agent);
            }
            clients.add(agent.client());
        }
        return clients;
    }

    /** Removes the lost agents of a lane now, since one that is only stalled could wake and send again. */
    public void dropLost(int lane) {
        agents.forEach((key, agent) -> {
            if (key.get(0) == lane && agent.client().isLost() && agents.remove(key, agent)) {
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
