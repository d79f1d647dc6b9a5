package dev.throttlelab.model;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.input.accesslog.LogOptions;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.timeline.TimelineBuilder;
import dev.throttlelab.watch.SampleAnalysis;
import dev.throttlelab.watch.SamplesFile;
import dev.throttlelab.watch.WatchConditions;
import dev.throttlelab.watch.WatchQuestions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/**
 * A worker pool under a real kernel's quota: the samples that a probe would take, and what each thread really did.
 * {@code bench/manycore} describes the file.
 */
public final class KernelRecord {
    /** The recorder cannot tell a shorter gap in a thread's clock from running, so a shorter standstill is none. */
    private static final int MIN_GAP_MICROS = 700;

    private record Sample(long atNanos, long usageNanos, long periods, long throttledPeriods, long throttledNanos) {}

    private record Request(long dueNanos, long cpuNanos, long endNanos) {
        long latencyNanos() {
            return endNanos - dueNanos;
        }
    }

    private final Map<String, String> settings =
            new HashMap<>(Map.of("kernel", "6.1", "period_ms", "100", "burst_ms", "0", "gc_every_ms", "1000"));
    private final List<Sample> samples = new ArrayList<>();
    private final List<Request> requests = new ArrayList<>();

    // One bit per microsecond.
    private final BitSet hadWork = new BitSet();
    private final BitSet ran = new BitSet();

    public KernelRecord(Path file) throws IOException {
        try (InputStream raw = Files.newInputStream(file);
                InputStream in = file.toString().endsWith(".gz") ? new GZIPInputStream(raw) : raw) {
            new String(in.readAllBytes(), StandardCharsets.UTF_8).lines().forEach(line -> read(line.split(" ")));
        }
    }

    private void read(String[] words) {
        if (words[0].equals("settings")) {
            Stream.of(words).skip(1).map(word -> word.split("=")).forEach(pair -> settings.put(pair[0], pair[1]));
            return;
        }
        int[] micros = Stream.of(words).skip(1).mapToInt(Integer::parseInt).toArray();
        switch (words[0]) {
            case "sample" ->
                samples.add(new Sample(micros[0] * 1000L, micros[1] * 1000L, micros[2], micros[3], micros[4] * 1000L));
            case "request" -> {
                requests.add(new Request(micros[0] * 1000L, micros[1] * 1000L, micros[3] * 1000L));
                hadWork.set(micros[0], micros[3]);
            }
            case "run" -> {
                ran.set(micros[0], micros[1]);
                if (micros[2] < 0) {
                    // A collector thread has had work since its collection began.
                    hadWork.set(micros[0] - micros[0] % (int) (number("gc_every_ms") * 1000), micros[1]);
                }
            }
            default -> throw new IllegalArgumentException("unknown line: " + words[0]);
        }
    }

    public String setting(String name) {
        return settings.get(name);
    }

    private double number(String name) {
        return Double.parseDouble(setting(name));
    }

    public double windowMs() {
        return number("seconds") * 1000;
    }

    /** What {@code watch} makes of every so many of the window's samples, with the model's figures for one limit. */
    public Watched watched(Path scratch, int every, double whatIfCpus) throws IOException {
        Stream<String> rows = IntStream.range(0, inWindow().size())
                .filter(i -> i % every == 0)
                .mapToObj(samples::get)
                .map(sample -> sample.atNanos / 1000 + "," + sample.usageNanos / 1000 + "," + sample.periods + ","
                        + sample.throttledPeriods + "," + sample.throttledNanos / 1000);
        Files.write(
                scratch,
                Stream.concat(Stream.of(String.join(",", SamplesFile.HEADER)), rows)
                        .toList());
        long period = (long) (1000 * number("period_ms"));
        CgroupLimits limits =
                CgroupLimits.ofQuota(number("cpus") == 0 ? null : Math.round(number("cpus") * period), period, null);
        return new SampleAnalysis(
                        scratch,
                        new WatchConditions(limits, (int) number("cores"), Host.DEFAULT_TICK_NANOS, setting("kernel")),
                        new WatchQuestions(
                                null, new LogOptions(null, null, null), List.of(whatIfCpus), Duration.ofMillis(10)),
                        false)
                .measurement(List.of(), List.of(), null)
                .watched();
    }

    public double trueThrottledShare() {
        Sample first = samples.get(0);
        Sample last = samples.get(inWindow().size() - 1);
        return (double) (last.throttledPeriods - first.throttledPeriods) / (last.periods - first.periods);
    }

    private List<Sample> inWindow() {
        return samples.stream()
                .filter(sample -> sample.atNanos <= windowMs() * 1e6)
                .toList();
    }

    /** The time in the window in which nothing ran although there was work. */
    public double trueFrozenMs() {
        BitSet still = hadWork.get(0, (int) (windowMs() * 1000));
        still.andNot(ran);
        long micros = 0;
        for (int from = still.nextSetBit(0); from >= 0; from = still.nextSetBit(still.nextClearBit(from))) {
            int length = still.nextClearBit(from) - from;
            micros += length > MIN_GAP_MICROS ? length : 0;
        }
        return micros / 1e3;
    }

    /** The share of the slowest 1% of requests' latency that was spent off the CPU. */
    public double trueTailShare() {
        return tailShare(request -> request.latencyNanos() - request.cpuNanos);
    }

    public double trueP99Ms() {
        return p99Ms(requests.stream().map(Request::latencyNanos).toList());
    }

    public double foundFrozenMs() {
        return overlap(detect().fullFreezes(), 0, (long) (windowMs() * 1e6)) / 1e6;
    }

    public double foundTailShare() {
        List<TimeSpan> freezes = detect().freezes();
        return tailShare(request -> overlap(freezes, request.dueNanos, request.endNanos));
    }

    /**
     * The model's p99 on the same arrivals, from what {@code predict} knows of a service: its workers, and the mean and
     * spread of CPU per request, with collections in the mean. It is the median over the phases of the period.
     */
    public double predictedP99Ms() {
        double mean = requests.stream().mapToLong(Request::cpuNanos).average().orElseThrow();
        double variance = requests.stream()
                .mapToDouble(request -> Math.pow(request.cpuNanos - mean, 2))
                .average()
                .orElseThrow();
        long usage = samples.get(samples.size() - 1).usageNanos - samples.get(0).usageNanos;
        long cpuNanos = usage / requests.size();
        double spread = Math.sqrt(variance) / mean;
        return median(run ->
                simulate(run, PeriodPhases.phase(run), i -> LognormalDemand.lognormal(cpuNanos, spread, run, 2L * i)));
    }

    /**
     * The same without luck: at the record's own phase and with each request's own cost, but without collections. It is
     * the median over the phases of the tick.
     */
    public double replayedP99Ms() {
        long period = (long) (number("period_ms") * 1e6);
        int refill = IntStream.range(1, samples.size())
                .filter(i -> samples.get(i).periods > samples.get(0).periods)
                .findFirst()
                .orElseThrow();
        double phase =
                1 - (double) ((samples.get(refill - 1).atNanos + samples.get(refill).atNanos) / 2 % period) / period;
        return median(run -> simulate(run, phase, i -> requests.get(i).cpuNanos));
    }

    private static double median(IntToDoubleFunction p99OfRun) {
        return IntStream.range(0, PeriodPhases.COUNT)
                .mapToDouble(p99OfRun)
                .sorted()
                .toArray()[PeriodPhases.COUNT / 2];
    }

    private double simulate(int repetition, double phase, IntToLongFunction cpuNanos) {
        Cell cell = SmallPlans.cell(
                "limits.cpus=" + setting("cpus"),
                "limits.period=" + setting("period_ms") + "ms",
                "limits.burst=" + setting("burst_ms") + "ms",
                "load.duration=" + setting("seconds") + "s",
                "load.connections=10000");
        Deque<SimulatedRequest> arrivals = IntStream.range(0, requests.size())
                .mapToObj(i -> new SimulatedRequest(requests.get(i).dueNanos, 0, cpuNanos.applyAsLong(i)))
                .collect(Collectors.toCollection(ArrayDeque::new));
        List<Long> latencies = new ArrayList<>();
        Simulation.replay(
                Scenario.of(cell, repetition, (int) number("cores")),
                new ServiceModel(0, 0, 0, (int) number("threads"), true),
                phase,
                arrivals::poll,
                request -> latencies.add(request.latencyNanos()));
        return p99Ms(latencies);
    }

    /** The samples go the way of a trial's: as rows of the sampler, into the timeline. */
    private TimelineBuilder detect() {
        TimelineBuilder timeline =
                new TimelineBuilder((int) number("cores"), Host.DEFAULT_TICK_NANOS, setting("kernel"), 0);
        for (Sample sample : samples) {
            timeline.add(new long[] {
                sample.atNanos / 1000,
                sample.usageNanos / 1000,
                sample.periods,
                sample.throttledPeriods,
                sample.throttledNanos / 1000,
                0,
                0,
                0,
                0
            });
        }
        return timeline;
    }

    private double tailShare(ToLongFunction<Request> part) {
        List<Request> tail = requests.stream()
                .sorted(Comparator.comparingLong(Request::latencyNanos).reversed())
                .limit((requests.size() + 99) / 100)
                .toList();
        return (double) tail.stream().mapToLong(part).sum()
                / tail.stream().mapToLong(Request::latencyNanos).sum();
    }

    private static long overlap(List<TimeSpan> spans, long from, long to) {
        return spans.stream().mapToLong(span -> span.overlap(from, to)).sum();
    }

    private static double p99Ms(List<Long> latencies) {
        return latencies.stream().sorted().toList().get((latencies.size() * 99 + 99) / 100 - 1) / 1e6;
    }
}
