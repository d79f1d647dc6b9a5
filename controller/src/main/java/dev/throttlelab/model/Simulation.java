package dev.throttlelab.model;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.load.Slices;
import dev.throttlelab.demand.Job;
import dev.throttlelab.model.SimulatedRequest.Outcome;
import dev.throttlelab.model.SimulatedRequest.Step;
import dev.throttlelab.model.SimulatedRequest.Threads;
import dev.throttlelab.model.TimerQueue.Timer;
import dev.throttlelab.store.result.ProbeResult;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One trial, event by event, in whole nanoseconds: a driver with its connections and deadlines, sending to replicas on
 * a {@link CpuScheduler}. It needs memory only for the requests in flight and a few counters per second.
 */
public final class Simulation {
    private final Scenario scenario;
    private final Slices slices;
    private final Supplier<@Nullable SimulatedRequest> arrivals;
    private final Consumer<SimulatedRequest> ended;
    private final TimerQueue timers;
    private final CpuScheduler scheduler;
    private final List<SimulatedProbe> probes;
    private final Timer waitTimer;
    private final Timer deadlineTimer;
    private final Timer sampleTimer;
    private final Timer arrivalTimer;
    private final Timer jobTimer;
    private final Iterator<Job> jobs;
    private final ArrayDeque<SimulatedRequest> unreported = new ArrayDeque<>();
    private final ArrayDeque<SimulatedRequest> unsent = new ArrayDeque<>();
    private final PriorityQueue<SimulatedRequest> waiting =
            new PriorityQueue<>(Comparator.comparingLong(request -> request.waitEndsNanos));
    private int freeConnections;
    private long nextJobCpuNanos;
    private @Nullable SimulatedRequest nextArrival;

    /**
     * Runs a trial, and returns what a probe would read from each replica.
     *
     * @param phase from 0 to 1: where in a period the window opens. It also seeds the ticks and the service's draws
     * @param ended gets every request once its outcome is known, in the order of their due times
     */
    public static List<ProbeResult> run(
            Scenario scenario, ServiceModel service, double phase, Consumer<SimulatedRequest> ended) {
        Schedule.Cursor cursor = scenario.schedule().cursor();
        Function<Schedule.Cursor, Work> work = service.demand().requests(scenario, phase, seed(scenario, phase));
        Supplier<@Nullable SimulatedRequest> arrivals = () -> {
            if (cursor.dueNanos() >= scenario.horizonNanos()) {
                return null;
            }
            SimulatedRequest request = service.request(
                    cursor.dueNanos(), (int) (cursor.index() % scenario.replicas()), work.apply(cursor));
            request.kind = cursor.request();
            cursor.advance();
            return request;
        };
        return replay(scenario, service, phase, arrivals, ended);
    }

    /** As {@link #run}, on other requests than the schedule's. They are supplied by due time, and then null. */
    public static List<ProbeResult> replay(
            Scenario scenario,
            ServiceModel service,
            double phase,
            Supplier<@Nullable SimulatedRequest> arrivals,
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
            Supplier<@Nullable SimulatedRequest> arrivals,
            Consumer<SimulatedRequest> ended) {
        this.scenario = scenario;
        this.slices = scenario.schedule().profile().slices();
        this.arrivals = arrivals;
        this.ended = ended;
        freeConnections = scenario.connections();
        timers = new TimerQueue(
                scenario.nodes() * CpuScheduler.cpusPerNode(scenario, service) + 2 * scenario.replicas() + 5);
        scheduler = new CpuScheduler(timers, scenario, service, phase, seed(scenario, phase), this::served);
        probes = Stream.generate(SimulatedProbe::new).limit(scenario.replicas()).toList();
        waitTimer = timers.new Timer(this::endWait);
        deadlineTimer = timers.new Timer(this::expire);
        sampleTimer = timers.new Timer(this::sample);
        arrivalTimer = timers.new Timer(this::arrive);
        jobTimer = timers.new Timer(this::startJob);
        jobs = service.demand().background(scenario, phase);
    }

    private List<ProbeResult> run() {
        sampleTimer.set(Math.min(slices.endAt(0), scenario.horizonNanos()));
        awaitArrival();
        awaitJob();
        long now = 0;
        while (sampleTimer.dueNanos() != TimerQueue.NEVER || !unreported.isEmpty()) {
            now = timers.fireNext();
        }
        scheduler.chargeAll(now);
        return IntStream.range(0, probes.size())
                .mapToObj(i -> probes.get(i).result(scenario, scheduler.group(i).counters()))
                .toList();
    }

    private void awaitArrival() {
        nextArrival = arrivals.get();
        arrivalTimer.set(nextArrival == null ? TimerQueue.NEVER : nextArrival.dueNanos);
    }

    private void awaitJob() {
        Job job = jobs.hasNext() ? jobs.next() : null;
        nextJobCpuNanos = job == null ? 0 : job.cpuNanos();
        jobTimer.set(job == null || job.atNanos() >= scenario.horizonNanos() ? TimerQueue.NEVER : job.atNanos());
    }

    private void startJob(long now) {
        for (int replica = 0; replica < scenario.replicas(); replica++) {
            runInBackground(replica, nextJobCpuNanos, now);
        }
        awaitJob();
    }

    private void runInBackground(int replica, long cpuNanos, long now) {
        scheduler.submit(new SimulatedRequest(now, replica, new Step(Threads.BACKGROUND, cpuNanos, 0, null)), now);
    }

    private void arrive(long now) {
        SimulatedRequest request = requireNonNull(nextArrival);
        request.frozenNanos = -scheduler.group(request.replica).frozen.frozenNanos(now);
        unreported.add(request);
        if (deadlineTimer.dueNanos() == TimerQueue.NEVER) {
            deadlineTimer.set(now + scenario.timeoutNanos());
        }
        unsent.add(request);
        send(now);
        awaitArrival();
    }

    private void send(long now) {
        while (freeConnections > 0 && !unsent.isEmpty()) {
            SimulatedRequest request = unsent.remove();
            if (request.outcome == null) {
                request.sent = true;
                freeConnections--;
                scheduler.submit(request, now);
                for (int i = 0; i < request.besideThreads; i++) {
                    runInBackground(request.replica, request.besideNanos / request.besideThreads, now);
                }
            }
        }
    }

    private void served(SimulatedRequest request, long now) {
        if (request.step.threads() != Threads.BACKGROUND) {
            request.waitEndsNanos = now + request.step.waitNanos();
            waiting.add(request);
            waitTimer.set(waiting.element().waitEndsNanos);
        }
    }

    private void endWait(long now) {
        SimulatedRequest request = waiting.remove();
        waitTimer.set(waiting.isEmpty() ? TimerQueue.NEVER : waiting.element().waitEndsNanos);
        if (request.advance()) {
            scheduler.submit(request, now);
        } else if (request.outcome == null) {
            end(request, Outcome.OK, now);
        }
    }

    /** The timer is not reset when its request ends, so the oldest open request may not be overdue yet. */
    private void expire(long now) {
        SimulatedRequest oldest = unreported.peek();
        if (oldest != null && oldest.dueNanos + scenario.timeoutNanos() <= now) {
            end(oldest, oldest.sent ? Outcome.TIMED_OUT : Outcome.DROPPED, now);
        }
        deadlineTimer.set(
                unreported.isEmpty() ? TimerQueue.NEVER : unreported.element().dueNanos + scenario.timeoutNanos());
    }

    private void end(SimulatedRequest request, Outcome outcome, long now) {
        request.outcome = outcome;
        request.endNanos = now;
        request.frozenNanos += scheduler.group(request.replica).frozen.frozenNanos(now);
        while (!unreported.isEmpty() && unreported.element().outcome != null) {
            ended.accept(unreported.remove());
        }
        if (request.sent) {
            freeConnections++;
            send(now);
        }
    }

    private void sample(long now) {
        scheduler.chargeAll(now);
        for (int i = 0; i < probes.size(); i++) {
            ProbeResult.Frozen frozen = scheduler.group(i).frozen.fullFreezes(now);
            probes.get(i).add(scheduler.group(i).counters(), frozen);
        }
        sampleTimer.set(
                now < scenario.horizonNanos()
                        ? Math.min(slices.endAt(now), scenario.horizonNanos())
                        : TimerQueue.NEVER);
    }
}
