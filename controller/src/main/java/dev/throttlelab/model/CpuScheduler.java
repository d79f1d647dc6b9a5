package dev.throttlelab.model;

import dev.throttlelab.model.CfsBandwidth.RunQueue;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The CPUs of a simulation. A job goes to the least loaded one, takes turns with the others there, and is pulled away
 * by a CPU that has less to do. CPU {@code n} owns timer {@code n} of the agenda.
 */
final class CpuScheduler {
    private static final long SHORTEST_TURN_NANOS = 1_500_000;

    private static final class Cpu {
        /** The replicas that can run here; the first one does. */
        final ArrayDeque<RunQueue> lanes = new ArrayDeque<>(2);

        int jobs;
        long chargedUntil;
        long turnEnds;

        @Nullable
        SimulatedRequest running;
    }

    private final TimerQueue agenda;
    private final Cpu[] cpus;
    private final int width;
    private final RunQueue[][] lanesByReplica;
    private final FrozenTimeCounter[] freezes;
    private final boolean overruns;
    private final long tickNanos;
    private final long tickOffsetNanos;
    private int crowdedCpus;

    /**
     * Lays the replicas over {@code nodes} machines of {@code width} CPUs each.
     *
     * @param overruns whether the end of a slice goes unnoticed until the next tick
     */
    CpuScheduler(
            TimerQueue agenda,
            int nodes,
            int width,
            List<CfsBandwidth> groups,
            boolean overruns,
            long tickNanos,
            long tickOffsetNanos) {
        this.agenda = agenda;
        this.width = width;
        this.overruns = overruns;
        this.tickNanos = tickNanos;
        this.tickOffsetNanos = tickOffsetNanos;
        cpus = Stream.generate(Cpu::new).limit((long) nodes * width).toArray(Cpu[]::new);
        freezes = Stream.generate(FrozenTimeCounter::new).limit(groups.size()).toArray(FrozenTimeCounter[]::new);
        lanesByReplica = new RunQueue[groups.size()][width];
        for (int replica = 0; replica < groups.size(); replica++) {
            for (int i = 0; i < width; i++) {
                lanesByReplica[replica][i] = new RunQueue(groups.get(replica), replica % nodes * width + i);
            }
        }
    }

    FrozenTimeCounter freezes(int replica) {
        return freezes[replica];
    }

    void start(SimulatedRequest job, long now) {
        RunQueue[] lanes = lanesByReplica[job.replica];
        RunQueue best = lanes[0];
        for (int i = 1; i < width && cpus[best.cpu].jobs > 0; i++) {
            if (cpus[lanes[i].cpu].jobs < cpus[best.cpu].jobs) {
                best = lanes[i];
            }
        }
        enqueue(best, job, now);
    }

    /** Handles a CPU's timer, and returns the job that it finished, if any. {@link #settle} must follow. */
    @Nullable
    SimulatedRequest interrupt(int index, long now) {
        Cpu cpu = cpus[index];
        charge(cpu, now);
        RunQueue lane = cpu.lanes.element();
        SimulatedRequest job = lane.jobs.element();
        if (job.cpuLeftNanos > 0) {
            if (now >= cpu.turnEnds && (now + tickOffsetNanos) % tickNanos == 0) {
                lane.jobs.add(lane.jobs.remove());
                cpu.lanes.add(cpu.lanes.remove());
            }
            return null;
        }
        lane.jobs.remove();
        count(cpu, job, -1, now);
        if (lane.jobs.isEmpty()) {
            cpu.lanes.remove();
            freezes[job.replica].change(0, -1, now);
            if (lane.group.admit(lane, now)) {
                lane.group.release(lane);
            }
        }
        return job;
    }

    /** Decides what a CPU does next; one that has just finished a job first looks for work elsewhere. */
    void settle(int index, boolean finished, long now) {
        if (finished && crowdedCpus > 0) {
            pull(index, now);
        }
        dispatch(index, now);
    }

    /** Lets lanes that were throttled run again. */
    void resume(List<RunQueue> freed, long now) {
        for (RunQueue lane : freed) {
            if (!lane.jobs.isEmpty()) {
                wake(lane, now);
                dispatch(lane.cpu, now);
            }
        }
        for (int index = 0; index < cpus.length && crowdedCpus > 0 && !freed.isEmpty(); index++) {
            if (cpus[index].jobs == 0) {
                pull(index, now);
            }
        }
    }

    /** Brings every replica's usage up to date. */
    void chargeAll(long now) {
        for (Cpu cpu : cpus) {
            charge(cpu, now);
        }
    }

    private void pull(int index, long now) {
        int first = index - index % width;
        Cpu busiest = cpus[index];
        for (int i = first; i < first + width; i++) {
            if (cpus[i].jobs > busiest.jobs && !cpus[i].lanes.isEmpty()) {
                busiest = cpus[i];
            }
        }
        if (busiest.jobs < cpus[index].jobs + 2) {
            return;
        }
        RunQueue from = busiest.lanes.getLast();
        if (from.jobs.size() == 1 && busiest.lanes.size() == 1) {
            return;
        }
        SimulatedRequest job = from.jobs.removeLast();
        count(busiest, job, -1, now);
        if (from.jobs.isEmpty()) {
            busiest.lanes.removeLast();
            freezes[job.replica].change(0, -1, now);
            from.group.release(from);
        }
        enqueue(lanesByReplica[job.replica][index - first], job, now);
    }

    private void enqueue(RunQueue lane, SimulatedRequest job, long now) {
        Cpu cpu = cpus[lane.cpu];
        charge(cpu, now);
        lane.jobs.add(job);
        count(cpu, job, 1, now);
        if (!lane.throttled) {
            if (lane.jobs.size() == 1) {
                wake(lane, now);
            }
            dispatch(lane.cpu, now);
        }
    }

    private void wake(RunQueue lane, long now) {
        charge(cpus[lane.cpu], now);
        cpus[lane.cpu].lanes.add(lane);
        freezes[lane.jobs.element().replica].change(0, 1, now);
    }

    private void count(Cpu cpu, SimulatedRequest job, int more, long now) {
        crowdedCpus -= cpu.jobs > 1 ? 1 : 0;
        cpu.jobs += more;
        crowdedCpus += cpu.jobs > 1 ? 1 : 0;
        freezes[job.replica].change(more, 0, now);
    }

    private static void charge(Cpu cpu, long now) {
        RunQueue lane = cpu.lanes.peek();
        if (lane != null) {
            lane.jobs.element().cpuLeftNanos -= now - cpu.chargedUntil;
            lane.group.charge(lane, now - cpu.chargedUntil);
        }
        cpu.chargedUntil = now;
    }

    private void dispatch(int index, long now) {
        Cpu cpu = cpus[index];
        RunQueue lane = cpu.lanes.peek();
        while (lane != null && !lane.group.admit(lane, now)) {
            cpu.lanes.remove();
            freezes[lane.jobs.element().replica].change(0, -1, now);
            lane = cpu.lanes.peek();
        }
        if (lane == null) {
            agenda.set(index, TimerQueue.NEVER);
            return;
        }
        SimulatedRequest job = lane.jobs.element();
        if (job != cpu.running) {
            cpu.running = job;
            cpu.turnEnds = now + SHORTEST_TURN_NANOS;
        }
        long sliceEnds = now + lane.runtimeNanos;
        long next = Math.min(now + job.cpuLeftNanos, overruns ? tickFrom(sliceEnds) : sliceEnds);
        if (lane.jobs.size() > 1 || cpu.lanes.size() > 1) {
            next = Math.min(next, tickFrom(Math.max(cpu.turnEnds, now + 1)));
        }
        agenda.set(index, next);
    }

    private long tickFrom(long nanos) {
        return nanos + Math.floorMod(-nanos - tickOffsetNanos, tickNanos);
    }
}
