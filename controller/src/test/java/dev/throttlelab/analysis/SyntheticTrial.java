package dev.throttlelab.analysis;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Service;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Profile;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.ServiceResult;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.store.result.TenantResult;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.store.upgrade.TypedCells;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/**
 * Builds a made-up trial with known answers: {@code SyntheticTrial.of("cpus=0.5").ok(990, 10).timedOut(10).build()}.
 * Unless told otherwise it is valid, lasts 10 s with a 1 s timeout, and costs 5 ms of CPU a request.
 */
public final class SyntheticTrial {
    private long readyNanos = 1_500_000_000;
    private String digest;
    private double tenantCpus;
    private static final long MS = 1_000_000;
    private static final long SECOND = 1000 * MS;
    private static final Map<String, String> SECTIONS = Map.of(
            "cpus",
            "limits",
            "cpuset",
            "limits",
            "period",
            "limits",
            "burst",
            "limits",
            "memory",
            "limits",
            "request",
            "limits",
            "rate",
            "load",
            "arrivals",
            "load",
            "seed",
            "load",
            "kind",
            "lab");

    private record Sent(String name, long dueNanos, long latencyNanos, String outcome) {}

    private final String id;
    private final Map<String, Object> params = new LinkedHashMap<>();
    private final Map<String, String> settings = new TreeMap<>(Map.of(
            "limits.cpus",
            "none",
            "limits.cpuset",
            "none",
            "limits.period",
            "100ms",
            "load.rate",
            "10",
            "load.arrivals",
            "poisson",
            "load.duration",
            "10s",
            "load.seed",
            "1",
            "load.timeout",
            "1s",
            "target.burn",
            "5ms"));
    private final List<Sent> sent = new ArrayList<>();
    private final List<ProbeResult.ThreadCpu> threads = new ArrayList<>();
    private final List<String> exhausted = new ArrayList<>();
    private final Map<String, SyntheticTrial> services = new LinkedHashMap<>();
    private String origin;
    private Trial.Purpose purpose = Trial.Purpose.SWEEP;
    private String name = "/";
    private int seconds = 10;
    private long timeoutNanos = SECOND;
    private int repetition;
    private int attempt = 1;
    private int window = 1;
    private int agents = 1;
    private int replicas = 1;
    private Status status = Status.VALID;
    private List<Diagnostic> reasons = List.of();
    private List<String> warnings = List.of();
    private double cpuMs = 5;
    private double throttled;
    private double frozen;
    private Double running;
    private double lagMs = 0.05;
    private double laggingShare = 1;
    private String node;
    private String machine = "Linux 6.1, Example CPU, 2 CPUs";
    private CgroupLimits applied;
    private LabResult lab;
    private Profile profile;
    private Load load;
    private SyntheticTrial whole;

    private SyntheticTrial(String id) {
        this.id = id;
        this.origin = id;
        for (String axis : id.equals("all") ? new String[0] : id.split(",", -1)) {
            String key = axis.substring(0, axis.indexOf('='));
            String value = axis.substring(key.length() + 1);
            String fullKey = SECTIONS.getOrDefault(key, "target") + "." + key;
            params.put(fullKey, value.matches("[0-9.]+") && !key.equals("cpuset") ? Double.valueOf(value) : value);
            settings.put(fullKey, value);
        }
    }

    /** The id gives the axes, such as {@code cpus=0.5,arrivals=poisson}, or is {@code all}. */
    public static SyntheticTrial of(String id) {
        return new SyntheticTrial(id);
    }

    /** A trial of a lab for each value of its headline figure, {@code round_trip_us}. */
    public static List<SyntheticTrial> labs(String id, boolean higherIsBetter, double... values) {
        return IntStream.range(0, values.length)
                .mapToObj(i -> of(id).repetition(i)
                        .setting("lab.kind", "ping-pong")
                        .lab(new LabResult(
                                "ping-pong",
                                Map.of("round_trip_us", values[i]),
                                Map.of(),
                                Map.of("round_trip_us", 2.0),
                                List.of(),
                                "round_trip_us",
                                higherIsBetter,
                                "A round took " + values[i] + " µs.")))
                .toList();
    }

    /** Makes the target a user's service. */
    public SyntheticTrial image(String reference) {
        settings.remove("target.burn");
        return setting("target.image", reference);
    }

    public SyntheticTrial setting(String key, String value) {
        settings.put(key, value);
        return this;
    }

    /** Call before adding requests. */
    public SyntheticTrial seconds(int length) {
        seconds = length;
        return setting("load.duration", length + "s");
    }

    public SyntheticTrial timeoutMs(long timeout) {
        timeoutNanos = timeout * MS;
        return setting("load.timeout", timeout + "ms");
    }

    public SyntheticTrial repetition(int index) {
        repetition = index;
        return this;
    }

    public SyntheticTrial attempt(int number) {
        attempt = number;
        return this;
    }

    /** Its place among the windows of its start. */
    public SyntheticTrial window(int place) {
        window = place;
        return this;
    }

    /** Makes the target the first of a stack, and adds a service with the counters of that trial. */
    public SyntheticTrial service(String serviceName, SyntheticTrial counted) {
        services.put(serviceName, counted);
        return setting("target.compose", "compose.yaml");
    }

    public SyntheticTrial searching(String originId, Trial.Purpose why) {
        origin = originId;
        purpose = why;
        return this;
    }

    public SyntheticTrial status(Status judged, String... why) {
        status = judged;
        reasons = Stream.of(why).map(TrialCode.TRIAL_FAILED::with).toList();
        return this;
    }

    public SyntheticTrial invalid(Diagnostic why) {
        status = Status.INVALID;
        reasons = List.of(why);
        return this;
    }

    public SyntheticTrial warnings(String... doubts) {
        warnings = List.of(doubts);
        return this;
    }

    /** Names the requests added from here on. */
    public SyntheticTrial named(String request) {
        name = request;
        return this;
    }

    /** One success. */
    public SyntheticTrial at(double dueSeconds, double latencyMs) {
        sent.add(new Sent(name, Math.round(dueSeconds * SECOND), Math.round(latencyMs * MS), "ok"));
        return this;
    }

    /** Successes spread evenly over the window. */
    public SyntheticTrial ok(int count, double latencyMs) {
        return spread(count, Math.round(latencyMs * MS), "ok");
    }

    /** Quick failures of a kind such as {@code status 503} or {@code connect}. */
    public SyntheticTrial failed(int count, String kind) {
        return spread(count, MS, kind);
    }

    public SyntheticTrial timedOut(int count) {
        return spread(count, timeoutNanos, "timeout");
    }

    public SyntheticTrial notSent(int count) {
        return spread(count, 0, "not sent");
    }

    /** Makes its requests the steps of this load, whose whole journeys are the requests of {@code outcomes}. */
    public SyntheticTrial journeys(Load planned, SyntheticTrial outcomes) {
        load = planned;
        whole = outcomes;
        return this;
    }

    public SyntheticTrial cpuPerRequestMs(double cost) {
        cpuMs = cost;
        return this;
    }

    /** The share of periods throttled, and the share of every request's latency that was frozen. */
    public SyntheticTrial throttled(double ofPeriods, double ofLatency) {
        throttled = ofPeriods;
        frozen = ofLatency;
        return this;
    }

    /** The share of every request's latency in which the target ran. */
    public SyntheticTrial running(double ofLatency) {
        running = ofLatency;
        return this;
    }

    public SyntheticTrial lagMs(double lag) {
        lagMs = lag;
        return this;
    }

    /** Only this share of the requests has the lag. */
    public SyntheticTrial laggingShare(double share) {
        laggingShare = share;
        return this;
    }

    public SyntheticTrial exhausted(String what) {
        exhausted.add(what);
        return this;
    }

    /** Deals the requests to so many drivers in turn. */
    public SyntheticTrial agents(int count) {
        agents = count;
        return this;
    }

    /** Splits the usage evenly among so many probes; 0 leaves the trial without counters. */
    public SyntheticTrial replicas(int count) {
        replicas = count;
        return this;
    }

    public SyntheticTrial thread(String threadName, double usedMs) {
        threads.add(new ProbeResult.ThreadCpu(threadName, 1, Math.round(usedMs * MS), null));
        return this;
    }

    public SyntheticTrial on(String nodeName, String description) {
        node = nodeName;
        machine = description;
        return this;
    }

    /** What the probe read back, in place of the cell's own {@code cpus}. */
    public SyntheticTrial applied(CgroupLimits limits) {
        applied = limits;
        return this;
    }

    public SyntheticTrial readyMs(long millis) {
        readyNanos = millis * MS;
        return this;
    }

    public SyntheticTrial digest(String ran) {
        digest = ran;
        return this;
    }

    public SyntheticTrial tenantsGot(double cpus) {
        tenantCpus = cpus;
        return this;
    }

    public SyntheticTrial profile(Profile sampled) {
        profile = sampled;
        return this;
    }

    public SyntheticTrial lab(LabResult result) {
        lab = result;
        return this;
    }

    public Trial build() {
        return build(1);
    }

    Trial build(int sequence) {
        StoredCell cell = TypedCells.of(id, params, settings);
        return new Trial(
                Manifest.FORMAT,
                sequence,
                load == null
                        ? cell
                        : StoredCell.of(
                                new Cell(id, params, settings, cell.restore().services(), null, load)),
                origin,
                purpose,
                repetition,
                attempt,
                window,
                "2026-01-01T00:00:00Z",
                seconds * 1000L + 3000,
                status,
                Stream.concat(reasons.stream(), warnings.stream().map(each -> TrialCode.EXCLUSIVE_CPUS.with(each)))
                        .toList(),
                status == Status.FAILED ? null : measurement());
    }

    public Measurement measurement() {
        return new Measurement(
                repetition,
                seconds * SECOND,
                timeoutNanos,
                IntStream.range(0, lab == null ? agents : 0)
                        .mapToObj(this::driver)
                        .toList(),
                Stream.concat(
                                Stream.of(result(Service.TARGET)),
                                services.entrySet().stream()
                                        .map(each -> each.getValue().result(each.getKey())))
                        .toList(),
                lab,
                null,
                null,
                null);
    }

    private ServiceResult result(String serviceName) {
        return new ServiceResult(
                        serviceName,
                        IntStream.range(0, replicas)
                                .mapToObj(replica -> replica())
                                .toList(),
                        lab == null ? tail() : null,
                        null,
                        null)
                .with(profile);
    }

    private ReplicaResult replica() {
        return new ReplicaResult(
                new ReplicaResult.Start(node, machine, digest, readyNanos),
                probe(),
                tenantCpus == 0
                        ? null
                        : new TenantResult(
                                CgroupLimits.ofQuota(null, 100_000, null), (long) (tenantCpus * seconds * SECOND)));
    }

    private SyntheticTrial spread(int count, long latencyNanos, String outcome) {
        IntStream.range(0, count)
                .forEach(i -> sent.add(new Sent(name, seconds * SECOND * i / count, latencyNanos, outcome)));
        return this;
    }

    private DriverResult driver(int agent) {
        List<Sent> mine = IntStream.range(0, sent.size())
                .filter(i -> i % agents == agent)
                .mapToObj(sent::get)
                .toList();
        List<DriverResult.Request> requests = new ArrayList<>();
        mine.stream()
                .collect(Collectors.groupingBy(Sent::name, LinkedHashMap::new, Collectors.toList()))
                .forEach((request, all) -> {
                    Map<String, Long> failures = all.stream()
                            .collect(Collectors.groupingBy(Sent::outcome, TreeMap::new, Collectors.counting()));
                    long ok = requireNonNullElse(failures.remove("ok"), 0L);
                    long late = requireNonNullElse(failures.remove("timeout"), 0L);
                    long notSent = requireNonNullElse(failures.remove("not sent"), 0L);
                    RequestCounts counts =
                            new RequestCounts(all.size(), ok, all.size() - ok - late - notSent, late, 0, notSent);
                    requests.add(new DriverResult.Request(request, counts, histogram(all), failures));
                });
        Histogram lag = Histograms.empty();
        long lagging = Math.round(laggingShare * mine.size());
        lag.recordValueWithCount(Math.round(lagMs * 1000), lagging);
        if (lagging < mine.size()) {
            lag.recordValueWithCount(0, mine.size() - lagging);
        }
        return new DriverResult(
                null,
                new ClockSync(0, 0),
                requests,
                bySecond(mine).stream()
                        .map(due -> new DriverResult.Second(
                                due.size(), successes(due).count(), histogram(due)))
                        .toList(),
                Histograms.encode(lag),
                successes(mine)
                        .filter(one -> one.dueNanos + one.latencyNanos <= seconds * SECOND)
                        .count(),
                0,
                1,
                mine.size() * 50_000L,
                exhausted,
                1,
                "epoll",
                null,
                whole == null ? List.of() : whole.driver(agent).requests());
    }

    private List<List<Sent>> bySecond(List<Sent> all) {
        Map<Long, List<Sent>> due = all.stream().collect(Collectors.groupingBy(one -> one.dueNanos / SECOND));
        return LongStream.range(0, seconds)
                .mapToObj(second -> due.getOrDefault(second, List.of()))
                .toList();
    }

    private static Stream<Sent> successes(List<Sent> all) {
        return all.stream().filter(one -> one.outcome.equals("ok"));
    }

    private static String histogram(List<Sent> all) {
        Histogram histogram = Histograms.empty();
        successes(all).forEach(one -> histogram.recordValue(one.latencyNanos / 1000));
        return Histograms.encode(histogram);
    }

    private CgroupLimits limits() {
        String cpus = settings.get("limits.cpus");
        String cpuset = settings.get("limits.cpuset");
        Long quota = cpus.equals("none") ? null : Math.round(Double.parseDouble(cpus) * 100_000);
        return requireNonNullElse(
                applied,
                new CgroupLimits(
                        2,
                        quota,
                        100_000L,
                        0L,
                        CpuSet.parse(cpuset.equals("none") ? "0-1" : cpuset),
                        null,
                        null,
                        null));
    }

    private ProbeResult probe() {
        boolean quota = limits().quotaMicros() != null;
        long periods = quota ? seconds * 10L : 0;
        long hit = Math.round(periods * throttled);
        return new ProbeResult(
                new ClockSync(0, 0),
                limits(),
                counters(700 * MS, quota ? 15 : 0, quota ? 12 : 0),
                counters(Math.round(sent.size() * cpuMs * MS / replicas), periods, hit),
                0,
                bySecond(sent).stream()
                        .map(due -> new ProbeResult.Second(
                                Math.round(due.size() * cpuMs * MS / replicas),
                                periods / seconds,
                                hit / seconds,
                                quota ? hit * 40 * MS / seconds : null))
                        .toList(),
                quota ? new ProbeResult.Frozen(hit * 40 * MS, hit == 0 ? 0 : 70 * MS, hit) : null,
                2L * sent.size(),
                hit,
                threads,
                64L << 20,
                0.0,
                10 * MS,
                null);
    }

    private static Counters counters(long usage, long periods, long hit) {
        return new Counters(Map.of(
                Counter.USAGE,
                usage,
                Counter.USER,
                usage - usage / 10,
                Counter.SYSTEM,
                usage / 10,
                Counter.PERIODS,
                periods,
                Counter.THROTTLED_PERIODS,
                hit,
                Counter.THROTTLED,
                hit * 60 * MS,
                Counter.BURSTS,
                0L,
                Counter.BURST,
                0L));
    }

    private Tail tail() {
        ToLongFunction<Sent> rank = one -> one.outcome.equals("ok") ? one.latencyNanos : timeoutNanos;
        List<Sent> slowest = sent.stream()
                .sorted(Comparator.comparingLong(rank).reversed())
                .limit(Math.max(500, sent.size() / 20))
                .toList();
        boolean known = replicas > 0 && limits().quotaMicros() != null;
        Function<Sent, Long> frozenPart = one -> known ? Math.round(one.latencyNanos * frozen) : null;
        Function<Sent, Long> runningPart = one -> running == null ? null : Math.round(one.latencyNanos * running);
        List<Tail.SlowRequest> kept = slowest.stream()
                .limit(100)
                .map(one -> new Tail.SlowRequest(
                        one.dueNanos,
                        one.dueNanos + one.latencyNanos,
                        frozenPart.apply(one),
                        one.outcome.equals("ok"),
                        0))
                .toList();
        return new Tail(
                slowest.stream()
                        .map(one -> new Tail.Band(
                                rank.applyAsLong(one),
                                1,
                                one.latencyNanos,
                                frozenPart.apply(one),
                                runningPart.apply(one),
                                null,
                                runningPart.apply(one)))
                        .toList(),
                kept,
                null,
                null,
                0);
    }
}
