package dev.throttlelab.model;

import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.store.result.ProbeResult;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/**
 * One trial, event by event, in whole nanoseconds: a driver with its connections and deadlines, and replicas with their
 * workers, on a {@link CpuScheduler}. It needs memory only for the requests in flight and a few counters a second.
 */
public final class Simulation {
    private static final long SECOND = 1_000_000_000;
    private static final long SLACK_DELAY_NANOS = 5_000_000;
    private static final long SLACK_MARGIN_NANOS = 2_000_000;
    private static final double GOLDEN_RATIO = 0.6180339887498949;

    private final Scenario scenario;
    private final ServiceModel service;
    private final Consumer<SimulatedRequest> ended;
    private final Schedule.Cursor arrivals;
    private final long seed;
    private final int workers;
    private final TimerQueue agenda;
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

    private record Response(SimulatedRequest job, long arrivesNanos) {}

    private static final class Replica {
        final CfsBandwidth group;
        final ArrayDeque<SimulatedRequest> backlog = new ArrayDeque<>();
        final SimulatedProbe samples = new SimulatedProbe();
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
        return new Simulation(scenario, service, phase, ended).run();
    }

    private Simulation(Scenario scenario, ServiceModel service, double phase, Consumer<SimulatedRequest> ended) {
        this.scenario = scenario;
        this.service = service;
        this.ended = ended;
        arrivals = scenario.schedule().cursor();
        seed = IndexedRandom.bits(scenario.schedule().seed(), Double.doubleToLongBits(phase + 1));
        workers = service.workersUnder(scenario.limits(), scenario.cpus());
        freeConnections = scenario.connections();

        int width = (int) Math.min(scenario.cpus(), (long) workers * scenario.replicas());
        firstPeriodTimer = scenario.nodes() * width;
        firstSlackTimer = firstPeriodTimer + scenario.replicas();
        responseTimer = firstSlackTimer + scenario.replicas();
        deadlineTimer = responseTimer + 1;
        sampleTimer = responseTimer + 2;
        arrivalTimer = responseTimer + 3;
        agenda = new TimerQueue(arrivalTimer + 1);

        for (int i = 0; i < scenario.replicas(); i++) {
            replicas.add(new Replica(scenario.limits()));
            if (scenario.limits().cpus() != null) {
                double elapsed = (phase + i * GOLDEN_RATIO) % 1;
                agenda.set(
                        firstPeriodTimer + i,
                        Math.round((1 - elapsed) * scenario.limits().period().toNanos()));
            }
        }
        scheduler = new CpuScheduler(
                agenda,
                scenario.nodes(),
                width,
                replicas.stream().map(replica -> replica.group).toList(),
                service.overruns(),
                scenario.tickNanos(),
                Math.floorMod(seed, scenario.tickNanos()));
    }

    private List<ProbeResult> run() {
        agenda.set(sampleTimer, Math.min(SECOND, scenario.horizonNanos()));
        awaitArrival();
        long now = 0;
        while (agenda.dueNanos(sampleTimer) != TimerQueue.NEVER || !unreported.isEmpty()) {
            int timer = agenda.first();
            now = agenda.dueNanos(timer);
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
                .map(replica -> replica.samples.result(scenario, replica.group.counters()))
                .toList();
    }

    private void awaitArrival() {
        agenda.set(
                arrivalTimer, arrivals.dueNanos() < scenario.horizonNanos() ? arrivals.dueNanos() : TimerQueue.NEVER);
    }

    private void arrive(long now) {
        long index = arrivals.index();
        SimulatedRequest job =
                new SimulatedRequest(now, (int) (index % replicas.size()), service.drawCpuNanos(seed, index));
        job.waitNanos = service.drawWaitNanos(seed, index);
        job.frozenNanos = -scheduler.freezes(job.replica).totalNanos(now);
        unreported.add(job);
        if (agenda.dueNanos(deadlineTimer) == TimerQueue.NEVER) {
            agenda.set(deadlineTimer, now + scenario.timeoutNanos());
        }
        unsent.add(job);
        send(now);
        arrivals.advance();
        awaitArrival();
    }

    private void send(long now) {
        while (freeConnections > 0 && !unsent.isEmpty()) {
            SimulatedRequest job = unsent.remove();
            if (job.fate == null) {
                job.sent = true;
                freeConnections--;
                Replica replica = replicas.get(job.replica);
                replica.backlog.add(job);
                work(replica, now);
            }
        }
    }

    private void work(Replica replica, long now) {
        if (replica.busyWorkers < workers && !replica.backlog.isEmpty()) {
            replica.busyWorkers++;
            scheduler.start(replica.backlog.remove(), now);
        }
    }

    private void interrupt(int cpu, long now) {
        SimulatedRequest done = scheduler.interrupt(cpu, now);
        if (done != null) {
            Replica replica = replicas.get(done.replica);
            replica.busyWorkers--;
            work(replica, now);
            int slackTimer = firstSlackTimer + done.replica;
            if (replica.group.hasSlack()
                    && agenda.dueNanos(slackTimer) == TimerQueue.NEVER
                    && agenda.dueNanos(firstPeriodTimer + done.replica) - now
                            >= SLACK_DELAY_NANOS + SLACK_MARGIN_NANOS) {
                agenda.set(slackTimer, now + SLACK_DELAY_NANOS);
            }
            responses.add(new Response(done, now + done.waitNanos));
            agenda.set(responseTimer, responses.element().arrivesNanos());
        }
        scheduler.settle(cpu, done != null, now);
    }

    private void endPeriod(int replica, long now) {
        CfsBandwidth group = replicas.get(replica).group;
        group.refill();
        scheduler.resume(group.distribute(now), now);
        agenda.set(firstPeriodTimer + replica, now + scenario.limits().period().toNanos());
    }

    private void shareSlack(int replica, long now) {
        CfsBandwidth group = replicas.get(replica).group;
        if (group.hasSlack()) {
            scheduler.resume(group.distribute(now), now);
        }
        agenda.set(firstSlackTimer + replica, TimerQueue.NEVER);
    }

    private void respond(long now) {
        SimulatedRequest job = responses.remove().job();
        agenda.set(
                responseTimer,
                responses.isEmpty() ? TimerQueue.NEVER : responses.element().arrivesNanos());
        if (job.fate == null) {
            end(job, SimulatedRequest.Fate.OK, now);
        }
    }

    /** The timer is left running when its request ends, so it often finds a younger one first in line. */
    private void expire(long now) {
        SimulatedRequest oldest = unreported.peek();
        if (oldest != null && oldest.dueNanos + scenario.timeoutNanos() <= now) {
            end(oldest, oldest.sent ? SimulatedRequest.Fate.TIMED_OUT : SimulatedRequest.Fate.DROPPED, now);
        }
        agenda.set(
                deadlineTimer,
                unreported.isEmpty() ? TimerQueue.NEVER : unreported.element().dueNanos + scenario.timeoutNanos());
    }

    private void end(SimulatedRequest job, SimulatedRequest.Fate fate, long now) {
        job.fate = fate;
        job.endNanos = now;
        job.frozenNanos += scheduler.freezes(job.replica).totalNanos(now);
        while (!unreported.isEmpty() && unreported.element().fate != null) {
            ended.accept(unreported.remove());
        }
        if (job.sent) {
            freeConnections++;
            send(now);
        }
    }

    private void sample(long now) {
        scheduler.chargeAll(now);
        for (int i = 0; i < replicas.size(); i++) {
            replicas.get(i)
                    .samples
                    .add(replicas.get(i).group.counters(), scheduler.freezes(i).until(now));
        }
        agenda.set(
                sampleTimer,
                now < scenario.horizonNanos() ? Math.min(now + SECOND, scenario.horizonNanos()) : TimerQueue.NEVER);
    }
}
