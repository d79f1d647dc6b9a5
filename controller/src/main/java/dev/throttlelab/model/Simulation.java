package dev.throttlelab.model;

import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.store.result.ProbeResult;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One trial, event by event, in whole nanoseconds: a driver with its connections and deadlines, and replicas with their
 * workers, on a {@link CpuScheduler}. It needs memory only for the requests in flight and a few counters a second.
 */
public final class Simulation {
    private static final long SECOND = 1_000_000_000;
    private static final long SLACK_DELAY_NANOS = 5_000_000;
    private static final long SLACK_MARGIN_NANOS = 2_000_000;

    /** The size of the pool of a service that starts more workers as it needs them. */
    private static final int MAX_IDLE_WORKERS = 256;

    private static final double GOLDEN_RATIO = 0.6180339887498949;

    private final Scenario scenario;
    private final Consumer<SimulatedRequest> ended;
    private final Iterator<SimulatedRequest> arrivals;
    private final int workers;
    private final TimerQueue timers;
    private final CpuScheduler scheduler;
    private final List<Replica> replicas = new ArrayList<>();

    // Timers: the CPUs, then each replica's period, then each replica's slack, then these four.
    private final int firstPeriodTimer;
    private final int firstSlackTimer;
    private final int responseTimer;
    private final int deadlineTimer;
    private final int sampleTimer;
    private final int arrivalTimer;

    private final ArrayDeque<SimulatedRequest> unreported = new ArrayDeque<>();
    private final ArrayDeque<SimulatedRequest> unsent = new ArrayDeque<>();
    private final PriorityQueue<Response> responses =
            new PriorityQueue<>(Comparator.comparingLong(Response::arrivesNanos));
    private int freeConnections;
    private @Nullable SimulatedRequest nextArrival;

    private record Response(SimulatedRequest request, long arrivesNanos) {}

    private static final class Replica {
        final CfsBandwidth group;
        final ArrayDeque<SimulatedRequest> backlog = new ArrayDeque<>();
        final SimulatedProbe probe = new SimulatedProbe();

        /** Where each sleeping worker last ran. The one that has slept longest is woken first. */
        final ArrayDeque<Integer> sleepers = new ArrayDeque<>();

        int busyWorkers;

        Replica(Limits limits) {
            group = new CfsBandwidth(limits);
        }
    }

    /**
     * Runs a trial, and returns what a probe would read from each replica.
     *
     * @param phase from 0 to 1: where in a period the window opens. It also seeds the ticks and the service's draws
     * @param ended gets every request once its fate is known, in the order in which they fell due
     */
    public static List<ProbeResult> run(
            Scenario scenario, ServiceModel service, double phase, Consumer<SimulatedRequest> ended) {
        Schedule.Cursor cursor = scenario.schedule().cursor();
        long seed = seed(scenario, phase);
        Iterator<SimulatedRequest> arrivals = new Iterator<>() {
            @Override
            public boolean hasNext() {
                return cursor.dueNanos() < scenario.horizonNanos();
            }

            @Override
            public SimulatedRequest next() {
                long index = cursor.index();
                SimulatedRequest request = new SimulatedRequest(
                        cursor.dueNanos(), (int) (index % scenario.replicas()), service.drawCpuNanos(seed, index));
                request.waitNanos = service.drawWaitNanos(seed, index);
                cursor.advance();
                return request;
            }
        };
        return replay(scenario, service, phase, arrivals, ended);
    }

    /** As {@link #run}, with given requests, in the order of their due times, in place of the schedule's. */
    public static List<ProbeResult> replay(
            Scenario scenario,
            ServiceModel service,
            double phase,
            Iterator<SimulatedRequest> arrivals,
            Consumer<SimulatedRequest> ended) {
        return new Simulation(scenario, service, phase, arrivals, ended).run();
    }

    private static long seed(Scenario scenario, double phase) {
        return IndexedRandom.bits(scenario.schedule().seed(), Double.doubleToLongBits(phase + 1));
    }

    private Simulation(
            Scenario scenario,
            ServiceModel service,
            double phase,
            Iterator<SimulatedRequest> arrivals,
            Consumer<SimulatedRequest> ended) {
        this.scenario = scenario;
        this.arrivals = arrivals;
        this.ended = ended;
        workers = service.workersUnder(scenario.limits(), scenario.cpus());
        freeConnections = scenario.connections();

        int cpusPerNode = (int) Math.min(scenario.cpus(), (long) workers * scenario.replicas());
        firstPeriodTimer = scenario.nodes() * cpusPerNode;
        firstSlackTimer = firstPeriodTimer + scenario.replicas();
        responseTimer = firstSlackTimer + scenario.replicas();
        deadlineTimer = responseTimer + 1;
        sampleTimer = responseTimer + 2;
        arrivalTimer = responseTimer + 3;
        timers = new TimerQueue(arrivalTimer + 1);

        for (int i = 0; i < scenario.replicas(); i++) {
            Replica replica = new Replica(scenario.limits());
            int firstCpu = i * Math.min(workers, cpusPerNode);
            IntStream.range(firstCpu, firstCpu + Math.min(workers, MAX_IDLE_WORKERS))
                    .forEach(replica.sleepers::add);
            replicas.add(replica);
            if (scenario.limits().cpus() != null) {
                double elapsed = (phase + i * GOLDEN_RATIO) % 1;
                timers.set(
                        firstPeriodTimer + i,
                        Math.round((1 - elapsed) * scenario.limits().period().toNanos()));
            }
        }
        scheduler = new CpuScheduler(
                timers,
                scenario,
                cpusPerNode,
                replicas.stream().map(replica -> replica.group).toList(),
                service.overruns(),
                seed(scenario, phase));
    }

    private List<ProbeResult> run() {
        timers.set(sampleTimer, Math.min(SECOND, scenario.horizonNanos()));
        awaitArrival();
        long now = 0;
        while (timers.dueNanos(sampleTimer) != TimerQueue.NEVER || !unreported.isEmpty()) {
            int timer = timers.first();
            now = timers.dueNanos(timer);
            if (timer < firstPeriodTimer) {
                interrupt(timer, now);
            } else if (timer < firstSlackTimer) {
                endPeriod(timer - firstPeriodTimer, now);
            } else if (timer < responseTimer) {
                shareSlack(timer - firstSlackTimer, now);
            } else if (timer == responseTimer) {
                respond(now);
            } else if (timer == deadlineTimer) {
                expire(now);
            } else if (timer == sampleTimer) {
                sample(now);
            } else {
                arrive(now);
            }
        }
        scheduler.chargeAll(now);
        return replicas.stream()
                .map(replica -> replica.probe.result(scenario, replica.group.counters()))
                .toList();
    }

    private void awaitArrival() {
        nextArrival = arrivals.hasNext() ? arrivals.next() : null;
        timers.set(arrivalTimer, nextArrival == null ? TimerQueue.NEVER : nextArrival.dueNanos);
    }

    private void arrive(long now) {
        SimulatedRequest request = Objects.requireNonNull(nextArrival);
        request.frozenNanos = -replicas.get(request.replica).group.frozen.frozenNanos(now);
        unreported.add(request);
        if (timers.dueNanos(deadlineTimer) == TimerQueue.NEVER) {
            timers.set(deadlineTimer, now + scenario.timeoutNanos());
        }
        unsent.add(request);
        send(now);
        awaitArrival();
    }

    private void send(long now) {
        while (freeConnections > 0 && !unsent.isEmpty()) {
            SimulatedRequest request = unsent.remove();
            if (request.fate == null) {
                request.sent = true;
                freeConnections--;
                Replica replica = replicas.get(request.replica);
                if (replica.busyWorkers < workers) {
                    replica.busyWorkers++;
                    scheduler.wake(
                            request, Objects.requireNonNullElse(replica.sleepers.poll(), replica.busyWorkers), now);
                } else {
                    replica.backlog.add(request);
                }
            }
        }
    }

    private void interrupt(int cpu, long now) {
        SimulatedRequest done = scheduler.interrupt(cpu, now);
        if (done == null) {
            return;
        }
        Replica replica = replicas.get(done.replica);
        SimulatedRequest next = replica.backlog.poll();
        if (next == null) {
            replica.busyWorkers--;
            replica.sleepers.add(cpu);
        }
        scheduler.finish(cpu, next, now);
        int slackTimer = firstSlackTimer + done.replica;
        if (replica.group.hasSlack()
                && timers.dueNanos(slackTimer) == TimerQueue.NEVER
                && timers.dueNanos(firstPeriodTimer + done.replica) - now >= SLACK_DELAY_NANOS + SLACK_MARGIN_NANOS) {
            timers.set(slackTimer, now + SLACK_DELAY_NANOS);
        }
        responses.add(new Response(done, now + done.waitNanos));
        timers.set(responseTimer, responses.element().arrivesNanos());
    }

    private void endPeriod(int replica, long now) {
        CfsBandwidth group = replicas.get(replica).group;
        group.refill();
        scheduler.resume(group.distribute(), now);
        timers.set(firstPeriodTimer + replica, now + scenario.limits().period().toNanos());
    }

    private void shareSlack(int replica, long now) {
        CfsBandwidth group = replicas.get(replica).group;
        if (group.hasSlack()) {
            scheduler.resume(group.distribute(), now);
        }
        timers.set(firstSlackTimer + replica, TimerQueue.NEVER);
    }

    private void respond(long now) {
        SimulatedRequest request = responses.remove().request();
        timers.set(
                responseTimer,
                responses.isEmpty() ? TimerQueue.NEVER : responses.element().arrivesNanos());
        if (request.fate == null) {
            end(request, SimulatedRequest.Fate.OK, now);
        }
    }

    /** The timer is left running when its request ends, so it often finds a younger one first in line. */
    private void expire(long now) {
        SimulatedRequest oldest = unreported.peek();
        if (oldest != null && oldest.dueNanos + scenario.timeoutNanos() <= now) {
            end(oldest, oldest.sent ? SimulatedRequest.Fate.TIMED_OUT : SimulatedRequest.Fate.DROPPED, now);
        }
        timers.set(
                deadlineTimer,
                unreported.isEmpty() ? TimerQueue.NEVER : unreported.element().dueNanos + scenario.timeoutNanos());
    }

    private void end(SimulatedRequest request, SimulatedRequest.Fate fate, long now) {
        request.fate = fate;
        request.endNanos = now;
        request.frozenNanos += replicas.get(request.replica).group.frozen.frozenNanos(now);
        while (!unreported.isEmpty() && unreported.element().fate != null) {
            ended.accept(unreported.remove());
        }
        if (request.sent) {
            freeConnections++;
            send(now);
        }
    }

    private void sample(long now) {
        scheduler.chargeAll(now);
        for (Replica replica : replicas) {
            ProbeResult.Frozen frozen = replica.group.frozen.fullFreezes(now);
            replica.probe.add(replica.group.counters(), frozen);
        }
        timers.set(
                sampleTimer,
                now < scenario.horizonNanos() ? Math.min(now + SECOND, scenario.horizonNanos()) : TimerQueue.NEVER);
    }
}
