package dev.throttlelab.model.fit;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.demand.CpuCosts;
import dev.throttlelab.demand.Job;
import dev.throttlelab.demand.RecordedTrace;
import dev.throttlelab.demand.UsageAttribution;
import dev.throttlelab.demand.Workers;
import dev.throttlelab.model.RecordedDemand;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedRequest;
import dev.throttlelab.model.Simulation;
import dev.throttlelab.model.Work;
import dev.throttlelab.plan.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * Learns a service from a trial's recording. Its usage gives each request's CPU time and the background. The requests
 * are then simulated without a quota, and whatever latency that leaves unexplained is their waiting time.
 */
final class RecordingFit {
    /** Less CPU time than this is saved up before it becomes a job, which keeps the jobs few. */
    private static final long MIN_JOB_NANOS = 2_000_000;

    /** Background usage is cut into jobs at this interval. */
    private static final long JOB_INTERVAL_NANOS = 10_000_000;

    private static final int MIN_REQUESTS = 500;

    /** The built-in target waits only for wake-ups. Anything longer is what the machine happened to do during the recording. */
    private static final long MAX_BUILT_IN_WAIT_NANOS = 4_000_000;

    private final RecordedTrace trace;
    private final Scenario scenario;
    private final UsageAttribution attribution;
    private final List<Job> jobs = new ArrayList<>();
    private int threads = 1;

    private RecordingFit(Observation trial, int cores, long maxRequests) {
        trace = new RecordedTrace(requireNonNull(trial.measured().recording()), Math.max(MIN_REQUESTS, maxRequests));
        scenario = trial.scenario(cores).unlimitedReplica(trace.nanos);
        attribution = new UsageAttribution(trace, CpuCosts.of(List.of(trial.measured())));
        cutBackground();
    }

    static ServiceModel of(Observation trial, int cores, long maxRequests) {
        RecordingFit fit = new RecordingFit(trial, cores, maxRequests);
        if (trial.cell().target() instanceof Target.BuiltIn builtIn) {
            ServiceModel known = ServiceModel.of(builtIn, 0);
            // Workers that follow the limit are as many as they were under the recording's.
            int workers = known.workersUnder(trial.cell().limits(), fit.scenario.cpus());
            List<Work> work = fit.withWaits(fit.burns(known.cpuNanos()), known.withWorkers(workers));
            return known.with(fit.demand(work.stream()
                    .map(each -> each.withWait(Math.min(each.waitNanos(), MAX_BUILT_IN_WAIT_NANOS)))
                    .toList()));
        }
        List<Work> work = fit.work(i -> Long.MIN_VALUE, i -> fit.trace.latencyNanos[i]);
        ServiceModel service = Workers.countsOn(fit.scenario.cpus()).stream()
                .map(workers -> new ServiceModel(fit.demand(work), workers, true))
                .map(candidate -> Map.entry(
                        candidate, Workers.unevenness(fit.unexplainedNanos(work, candidate), i -> fit.trace.kinds[i])))
                .min(Map.Entry.comparingByValue())
                .orElseThrow()
                .getKey();
        return service.with(fit.demand(fit.withWaits(work, service)));
    }

    /** Every request of the built-in target costs the same. What varies is compilation and collection beside them. */
    private List<Work> burns(long burnNanos) {
        long cpuNanos = Math.max(burnNanos, Math.round(1000 * median(attribution.requestMicros)));
        return work(i -> cpuNanos, i -> cpuNanos);
    }

    /** Keeps each request's own CPU time within bounds. What is over goes to its successors, or to other threads. */
    private List<Work> work(IntToLongFunction least, IntToLongFunction most) {
        List<Work> work = new ArrayList<>();
        long carried = 0;
        for (int i = 0; i < trace.kinds.length; i++) {
            carried += Math.round(1000 * attribution.requestMicros[i]);
            long own = Math.max(least.applyAsLong(i), Math.min(carried, most.applyAsLong(i)));
            carried -= own;
            long beside = carried < MIN_JOB_NANOS ? 0 : carried;
            carried -= beside;
            int besideThreads = (int) Math.ceil((double) beside / Math.max(JOB_INTERVAL_NANOS, trace.latencyNanos[i]));
            work.add(new Work(own, 0, 0, beside, besideThreads));
        }
        return work;
    }

    /** Also finds how many CPUs the target ever used at once, which bounds its background threads. */
    private void cutBackground() {
        long binNanos = trace.recording.binNanos();
        int bins = (int) Math.max(1, JOB_INTERVAL_NANOS / binNanos);
        double carried = 0;
        for (int first = 0; first * binNanos < trace.nanos && first < trace.usageMicros.length; first += bins) {
            int end = Math.min(trace.usageMicros.length, first + bins);
            double cpus = 1000.0 * Arrays.stream(trace.usageMicros, first, end).sum() / (bins * binNanos);
            threads = (int) Math.min(scenario.cpus(), Math.max(threads, Math.round(cpus)));
            carried += 1000
                    * Arrays.stream(attribution.backgroundMicros, first, end).sum();
            if (carried >= MIN_JOB_NANOS) {
                int parallel = (int) Math.max(1, Math.round(carried / (bins * binNanos)));
                jobs.addAll(Collections.nCopies(parallel, new Job(first * binNanos, Math.round(carried / parallel))));
                carried = 0;
            }
        }
    }

    /** Waits move work, and so change who queues behind whom. The second round corrects for that. */
    private List<Work> withWaits(List<Work> work, ServiceModel service) {
        return corrected(corrected(work, service), service);
    }

    private List<Work> corrected(List<Work> work, ServiceModel service) {
        double[] unexplained = unexplainedNanos(work, service);
        return IntStream.range(0, work.size())
                .mapToObj(i -> work.get(i).withWait(Math.max(0, work.get(i).waitNanos() + (long) unexplained[i])))
                .toList();
    }

    /** For each request, its recorded latency less its simulated one. */
    private double[] unexplainedNanos(List<Work> work, ServiceModel service) {
        Iterator<SimulatedRequest> arrivals = IntStream.range(0, work.size())
                .mapToObj(i -> service.request(trace.dueNanos[i], 0, work.get(i)))
                .iterator();
        List<Long> simulated = new ArrayList<>();
        Simulation.replay(
                scenario,
                service.with(demand(work)),
                0,
                () -> arrivals.hasNext() ? arrivals.next() : null,
                request -> simulated.add(request.latencyNanos()));
        return IntStream.range(0, work.size())
                .mapToDouble(i -> trace.latencyNanos[i] - trace.frozenNanos[i] - simulated.get(i))
                .toArray();
    }

    private RecordedDemand demand(List<Work> work) {
        return RecordedDemand.of(
                work,
                Arrays.stream(trace.kinds)
                        .mapToObj(trace.recording.names()::get)
                        .toList(),
                jobs,
                trace.nanos,
                threads);
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}
