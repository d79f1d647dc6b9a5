package dev.throttlelab.timeline;

import dev.throttlelab.analysis.cell.CellSummarizer;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellTrials;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.load.SteadyLoad;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Stall;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.demand.RecordingBuilder;
import dev.throttlelab.demand.SegmentBuilder;
import dev.throttlelab.demand.UnlimitedReplay;
import dev.throttlelab.plan.Service;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.ServiceResult;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.store.upgrade.TypedCells;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/**
 * A service stepped through time under a quota, with what a driver and a probe would report of it. It shares nothing
 * with the code under test, and the same arrivals can be run again without the quota.
 */
public final class SimulatedService {
    private static final long STEP_MICROS = 100;
    private static final long MS = 1_000_000;
    private static final long STALL_AT = 5000 * MS;
    private static final long TIMEOUT = 10_000 * MS;

    /** A request sleeps, and then computes. */
    public record Kind(String name, double weight, double sleepMs, double workMs) {}

    private static final class Open {
        int index;
        int kind;
        long due;
        double work;
    }

    public double rate = 100;
    public int workers = 1;
    public int cores = 1;
    public int seconds = 60;
    public long seed = 1;
    Arrivals arrivals = Arrivals.POISSON;

    /** Every 206 ms the service stops serving, and computes for this long. */
    public double pauseMs;

    /** The CPU time of a request varies evenly by this share to either side. */
    public double jitter;

    /** Another process takes the CPUs for 3 ms in every 6. */
    boolean busyNeighbor;

    /** How many requests the driver traces. */
    int traced = Integer.MAX_VALUE;

    /** The quota applies from this second on. */
    int limitedFrom;

    /** Until this second every request costs three times as much, as before a JIT compiler has finished. */
    int coldUntil;

    /** From second 5 on, the driver sends nothing for this long. */

    /** How many journeys its requests are reported to be the steps of. */
    int journeys;

    int driverStallMs;

    /** From second 5 on, the hypervisor has the CPUs for this long. */
    int stolenMs;

    /** The probe sees each freeze begin this much too late. */
    int freezeErrorMs;

    /** One request in so many goes to the head of the queue, as on a connection that is read first. */
    int overtaking = Integer.MAX_VALUE;

    private final List<Kind> kinds;

    public SimulatedService(Kind... kinds) {
        this.kinds = List.of(kinds);
    }

    /** Takes the limit in CPUs, or null for none. */
    CellSummary run(Double cpus) {
        StoredCell cell = TypedCells.of("all", Map.of(), Map.of());
        Trial trial = new Trial(
                1, 1, cell, "all", Trial.Purpose.SWEEP, 0, 1, 1, "", 0, Status.VALID, List.of(), measure(cpus));
        return CellSummarizer.of(new CellTrials(cell, List.of(trial), 0), List.of(), null);
    }

    public Measurement measure(Double cpus) {
        Schedule schedule = new Schedule(
                new SteadyLoad(arrivals, rate, seconds * 1000L * MS),
                kinds.stream().map(Kind::weight).toList(),
                seed);
        int[] trace = new int[(int) schedule.count()];
        int[] lag = new int[trace.length];
        long cleared = 0;
        int[] usage = new int[(seconds + 10) * 1000];
        int[] wait = new int[usage.length];
        List<TimeSpan> freezes = new ArrayList<>();
        List<LoadReport.Slow> all = new ArrayList<>();
        List<Histogram> latencies =
                kinds.stream().map(kind -> Histograms.empty()).toList();
        List<Open> open = new ArrayList<>();
        Schedule.Cursor next = schedule.cursor();
        double quota = 0;
        double pauseLeft = 0;
        Random random = new Random(seed);
        for (long micros = 0; next.dueNanos() != Schedule.END || !open.isEmpty(); micros += STEP_MICROS) {
            long now = micros * 1000;
            quota = micros % 100_000 > 0
                    ? quota
                    : cpus == null || micros < limitedFrom * 1_000_000L ? Double.MAX_VALUE : cpus * 100_000;
            boolean stalled = now >= STALL_AT && now < STALL_AT + driverStallMs * MS;
            for (; !stalled && next.dueNanos() <= now; next.advance()) {
                Open request = new Open();
                request.index = (int) next.index();
                request.kind = next.request();
                request.due = next.dueNanos();
                request.work = kinds.get(request.kind).workMs() * (micros < coldUntil * 1_000_000L ? 3000 : 1000);
                request.work *= 1 + jitter * (2 * random.nextDouble() - 1);
                lag[request.index] = (int) ((now - request.due) / 1000);
                open.add((request.index + 1) % overtaking == 0 ? 0 : open.size(), request);
            }
            cleared = cleared == 0 && now >= STALL_AT + driverStallMs * MS && open.isEmpty() ? now : cleared;
            pauseLeft += micros % 206_000 == 0 ? pauseMs * 1000 : 0;
            List<Open> runnable = open.stream()
                    .filter(request ->
                            now - request.due >= kinds.get(request.kind).sleepMs() * MS)
                    .limit(workers)
                    .toList();
            if ((runnable.isEmpty() && pauseLeft <= 0) || (now >= STALL_AT && now < STALL_AT + stolenMs * MS)) {
                continue;
            }
            if (quota <= 0) {
                if (freezes.isEmpty() || freezes.get(freezes.size() - 1).endNanos() <= now) {
                    freezes.add(new TimeSpan(now, (micros / 100_000 + 1) * 100 * MS));
                }
            } else if (busyNeighbor && micros % 6000 < 3000) {
                wait[(int) (micros / 1000)] += (int) STEP_MICROS;
            } else if (pauseLeft > 0) {
                usage[(int) (micros / 1000)] += (int) STEP_MICROS;
                quota -= STEP_MICROS;
                pauseLeft -= STEP_MICROS;
            } else {
                int used = (int) STEP_MICROS * Math.min(cores, runnable.size());
                usage[(int) (micros / 1000)] += used;
                quota -= used;
                for (Open request : runnable) {
                    request.work -= (double) used / runnable.size();
                    if (request.work <= 0) {
                        long latency = now + STEP_MICROS * 1000 - request.due;
                        trace[request.index] = (int) (latency / 1000);
                        latencies.get(request.kind).recordValue(latency / 1000);
                        all.add(new LoadReport.Slow(latency, request.due, request.due + latency, true, 0));
                        open.remove(request);
                    }
                }
            }
        }
        List<LoadReport.Request> requests = IntStream.range(0, kinds.size())
                .mapToObj(kind -> new LoadReport.Request(
                        kinds.get(kind).name(),
                        latencies.get(kind).getTotalCount(),
                        Map.of(),
                        0,
                        0,
                        0,
                        Histograms.encode(latencies.get(kind))))
                .toList();
        LoadReport report = new LoadReport(
                requests,
                List.of(),
                "",
                driverStallMs == 0 ? List.of() : List.of(new Stall(STALL_AT, STALL_AT + driverStallMs * MS, cleared)),
                all,
                1,
                Arrays.copyOf(trace, Math.min(traced, trace.length)),
                lag,
                0,
                0,
                0,
                0,
                Set.of(),
                1,
                "epoll",
                false,
                null,
                Map.of());
        freezes.replaceAll(span ->
                new TimeSpan(Math.min(span.endNanos(), span.startNanos() + freezeErrorMs * MS), span.endNanos()));
        FrozenTime frozen = new FrozenTime(cpus == null ? null : freezes);
        List<TargetTimeline> timelines = List.of(new TargetTimeline(
                frozen,
                new Activity(MS, 4 * MS, usage, wait),
                stolenMs == 0 ? List.of() : List.of(new TimeSpan(STALL_AT, STALL_AT + stolenMs * MS))));
        WindowRequests sent = WindowRequests.sent(List.of(report), schedule, 1, TIMEOUT);
        Tail tail = new TailBuilder(UnlimitedReplay::latencies)
                .add(sent, timelines, 0)
                .build();
        return new Measurement(
                seed,
                seconds * 1000L * MS,
                TIMEOUT,
                List.of(driver(requests, tail)),
                List.of(new ServiceResult(
                        Service.TARGET,
                        List.of(ReplicaResult.of(probe(cpus, usage, frozen))),
                        tail,
                        SegmentBuilder.of(sent, timelines),
                        RecordingBuilder.of(sent, timelines))),
                null,
                null,
                null,
                null);
    }

    ProbeResult probe(Double cpus, int[] usage, FrozenTime frozen) {
        List<ProbeResult.Second> bySecond = IntStream.range(0, seconds)
                .mapToObj(second -> new ProbeResult.Second(
                        1000L
                                * Arrays.stream(usage, 1000 * second, 1000 * second + 1000)
                                        .sum(),
                        null,
                        null,
                        null))
                .toList();
        return new ProbeResult(
                new ClockSync(0, 0),
                new CgroupLimits(
                        2,
                        cpus == null ? null : Math.round(cpus * 100_000),
                        100_000L,
                        null,
                        CpuSet.parse("0-" + (cores - 1)),
                        null,
                        null,
                        null),
                null,
                new Counters(Map.of(
                        Counter.PERIODS,
                        cpus == null ? 0 : 10L * seconds,
                        Counter.THROTTLED_PERIODS,
                        (long) frozen.touching(0, seconds * 1000L * MS).size(),
                        Counter.USAGE,
                        bySecond.stream()
                                .mapToLong(ProbeResult.Second::usageNanos)
                                .sum())),
                1000L * Arrays.stream(usage, 1000 * seconds, usage.length).sum(),
                bySecond,
                frozen.inWindow(seconds * 1000L * MS),
                null,
                null,
                List.of(),
                null,
                null,
                0,
                4 * MS);
    }

    DriverResult driver(List<LoadReport.Request> requests, Tail tail) {
        String none = Histograms.encode(Histograms.empty());
        List<DriverResult.Second> bySecond = IntStream.range(0, seconds)
                .mapToLong(second -> tail.requests().stream()
                        .flatMap(named ->
                                named.dueBySecond().stream().skip(second).limit(1))
                        .mapToLong(Long::longValue)
                        .sum())
                .mapToObj(due -> new DriverResult.Second(due, due, none))
                .toList();
        return new DriverResult(
                null,
                new ClockSync(0, 0),
                requests.stream()
                        .map(each -> new DriverResult.Request(
                                each.name(),
                                new RequestCounts(each.ok(), each.ok(), 0, 0, 0),
                                each.okLatency(),
                                Map.of()))
                        .toList(),
                bySecond,
                none,
                0,
                0,
                0,
                0,
                List.of(),
                1,
                "epoll",
                null,
                journeys == 0
                        ? List.of()
                        : List.of(new DriverResult.Request(
                                "all", new RequestCounts(journeys, journeys, 0, 0, 0), none, Map.of())));
    }
}
