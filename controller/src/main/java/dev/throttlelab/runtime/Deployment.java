package dev.throttlelab.runtime;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Service;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The agents, services and targets of one trial. For one thread. */
public interface Deployment extends AutoCloseable {
    /** One for each of {@code load.agents}; for a lab, the one agent that relays to it. */
    List<AgentClient> drivers();

    /** For a target that already runs, the CPUs of the drivers' machine that it does not need; null if none is known. */
    default @Nullable CpuSet spareCpus() {
        return null;
    }

    /**
     * Starts any services and waits for them, and gives the targets, started under their limits but not yet ready. A target may
     * start only when the stream reaches it, so that its time to ready is its own.
     */
    Stream<Replica> startTargets();

    /**
     * Changes the CPU quota and weight of every replica of a service in place, and returns once the kernel enforces it. Throws
     * {@link RuntimeFault} if the limits differ from the present ones in anything that this runtime cannot change.
     */
    void setLimits(String service, Limits limits);

    /** The agent that may sample a replica's stacks, which is started if none answers, and how it finds them. */
    default Replica.ProbeHandle profiler(Replica replica) {
        throw new RuntimeFault(TargetRuntime.NO_PROFILER);
    }

    /** Lets every replica of a service use its whole machine, at the same weight. {@code service} has its present limits. */
    default void liftQuota(Service service, CpuLimit wholeMachine) {
        setLimits(service.name(), service.limits().withoutQuota());
    }

    /** Undoes {@link #liftQuota}, or as much of it as had been done when it failed. */
    default void restoreQuota(Service service) {
        setLimits(service.name(), service.limits());
    }

    /** Starts a k6 command, which names no file, outside every quota and where it can reach the targets. */
    default K6Launch startK6(ProcessBuilder k6, @Nullable CpuSet cpus) throws IOException {
        return K6Launch.here(k6, cpus);
    }

    /** Throws {@link RuntimeFault} if a target or service has ended. Cheap, since it is called several times a second. */
    void checkAlive();

    /** The last lines that the targets and services wrote, under their names, as far as they can still be read. */
    String logs();

    /** Removes the targets and services. The load has been stopped by then. */
    @Override
    void close();
}
