package dev.throttlelab.runtime.kubernetes;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentPool;
import dev.throttlelab.runtime.Slot;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The drivers of every slot, each a Job that serves one trial after another. One thread uses a slot at a time. */
final class DriverJobs implements AutoCloseable {
    private final Map<AgentClient, AgentJob> jobs = new ConcurrentHashMap<>();
    private final AgentPool pool;

    DriverJobs(Supplier<AgentJob> start) {
        pool = new AgentPool(slotId -> track(start.get()));
    }

    List<AgentJob> take(Slot slot, int count) {
        return pool.take(slot.id(), count).stream()
                .map(client -> requireNonNull(jobs.get(client)))
                .toList();
    }

    void dropLost(int slotId) {
        pool.dropLost(slotId);
    }

    @Override
    public void close() {
        // Delete all before waiting for any.
        jobs.values().forEach(job -> job.pod().remove());
        pool.close();
    }

    private AgentPool.Started track(AgentJob job) {
        AgentClient client = job.pod().agent();
        jobs.put(client, job);
        return new AgentPool.Started(client, () -> {
            jobs.remove(client);
            job.close();
        });
    }
}
