package dev.throttlelab.model;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Target;
import java.util.List;

/**
 * The conditions of one simulated trial.
 *
 * @param cores the CPUs of one machine
 * @param nodes how many machines the replicas are spread over
 * @param names of the schedule's requests, in its order
 * @param horizonNanos how much of the schedule to simulate
 * @param tickNanos the length of the kernel's tick: how late it may notice that a slice is used up
 */
public record Scenario(
        Limits limits,
        int cores,
        int nodes,
        int replicas,
        Schedule schedule,
        List<String> names,
        long horizonNanos,
        long timeoutNanos,
        int connections,
        long tickNanos) {

    /** A cell's repetition on one machine. HTTP/2 multiplexes, so its connections do not limit concurrency. */
    public static Scenario of(Cell cell, int repetition, int cores) {
        Load load = cell.load();
        return new Scenario(
                cell.limits(),
                cores,
                1,
                cell.replicas(),
                load.schedule(repetition),
                load.requests().stream().map(Load.Request::name).toList(),
                load.duration().toNanos(),
                load.timeout().toNanos(),
                load.http2() ? Integer.MAX_VALUE : load.connections(),
                Host.DEFAULT_TICK_NANOS);
    }

    /** Whether the model covers a cell. It has one tier, no labs, no scripts, no journeys, no other tenants, and no neighbor that shares the quota. */
    public static boolean describes(Cell cell) {
        boolean ownFiles = cell.target() instanceof Target.Compose || cell.target() instanceof Target.Manifests;
        return !cell.isLab()
                && !cell.hasScript()
                && cell.load().journeys().isEmpty()
                && !(ownFiles && cell.services().size() > 1)
                && cell.contention() == null
                && !(cell.target() instanceof Target.BuiltIn builtIn
                        && builtIn.serve().neighbor() != null);
    }

    /** The CPUs that a replica may run on. */
    public int cpus() {
        CpuSet cpuset = limits.cpuset();
        return cpuset == null ? cores : Math.min(cores, cpuset.size());
    }

    /** One replica on the same CPUs, with no quota, for this long. */
    public Scenario unlimitedReplica(long nanos) {
        return new Scenario(Limits.NONE, cpus(), 1, 1, schedule, names, nanos, timeoutNanos, connections, tickNanos);
    }

    public Scenario with(Limits other) {
        return new Scenario(
                other, cores, nodes, replicas, schedule, names, horizonNanos, timeoutNanos, connections, tickNanos);
    }

    private Scenario with(Schedule other, long nanos) {
        return new Scenario(limits, cores, nodes, replicas, other, names, nanos, timeoutNanos, connections, tickNanos);
    }

    Scenario with(Schedule other) {
        return with(other, other.durationNanos());
    }

    public Scenario on(int otherNodes, int otherCores) {
        return new Scenario(
                limits,
                otherCores,
                otherNodes,
                replicas,
                schedule,
                names,
                horizonNanos,
                timeoutNanos,
                connections,
                tickNanos);
    }

    public Scenario withTick(long nanos) {
        return new Scenario(
                limits, cores, nodes, replicas, schedule, names, horizonNanos, timeoutNanos, connections, nanos);
    }

    /** Under another quota, with the same period and burst. */
    public Scenario withCpus(double cpus) {
        return with(new Limits(
                new CpuLimit(Math.round(cpus * 1000)),
                limits.cpuset(),
                limits.period(),
                limits.burst(),
                null,
                null,
                null));
    }

    public Scenario withRate(double rate) {
        return with(schedule.with(schedule.profile().withMeanRate(rate)));
    }

    /** The same load on one of many draws of arrivals that no trial uses. */
    Scenario onOtherArrivals(int draw) {
        long seed = IndexedRandom.bits(schedule.seed(), -10L - draw);
        return with(new Schedule(schedule.profile(), schedule.weights(), seed), horizonNanos);
    }

    /** This many requests at the same rate, on arrivals that no trial uses. */
    public Scenario longRun(long requests) {
        long nanos = Math.round(requests / schedule.profile().meanRate() * 1e9);
        return with(new Schedule(
                schedule.profile().withDuration(nanos), schedule.weights(), IndexedRandom.bits(schedule.seed(), -3)));
    }

    /** Whether so many events are enough to stand for the trial: all of it, or a part like any other. */
    public boolean fitsWithin(long events, long cpuNanos) {
        return !schedule.profile().rateVaries() || within(events, cpuNanos).horizonNanos == horizonNanos;
    }

    /** The opening part that takes about this many events to simulate, or the whole if that is less. */
    public Scenario within(long events, long cpuNanos) {
        double rate = schedule.profile().meanRate();
        double busyCpus = Math.min(rate * cpuNanos / 1e9, (double) nodes * cpus());
        double eventsPerSecond = 3 * rate + busyCpus * 1e9 / tickNanos + replicas * 1e6 / limits.periodMicros();
        long nanos = Math.min(horizonNanos, (long) (Math.max(events / eventsPerSecond, 100 / rate) * 1e9));
        return with(schedule, nanos);
    }
}
