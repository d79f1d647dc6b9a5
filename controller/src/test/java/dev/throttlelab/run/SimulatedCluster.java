package dev.throttlelab.run;

import dev.throttlelab.agent.os.EventLoops;
import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.CgroupSnapshot;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.LoadProgress;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.ReadinessCheck;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.api.protocol.Samples;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Service;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentPool;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.RuntimeInfo;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Manifest;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * A runtime with a made-up node for each slot. Its one agent answers the real control routes at once, with reports of a real
 * trial's size, and its clock leaps so that no window is waited out. Trials that run at once share that agent, so they
 * must have the same load and quota.
 */
public final class SimulatedCluster implements TargetRuntime {
    public static final String LOAD = "load: {rate: 100, duration: 30s, warmup: 5s}\n";
    private static final long STARVED_DELAY_MICROS = 200_000;
    private static final Machine MACHINE =
            new Machine("Linux", 2, "simulated", List.of(CpuSet.parse("0-3")), null, "Java", 17, "one clock");

    public final AtomicInteger mostAtOnce = new AtomicInteger();

    /** Picks the trials, counted from 1, whose target exits. */
    public IntPredicate failing = trial -> false;

    /** Picks the trials that meet a bug, and those that find the cluster down. */
    IntPredicate buggy = trial -> false;

    IntPredicate down = trial -> false;

    /** Under a smaller CPU limit, every request takes 200 ms longer. */
    double neededCpus;

    /** Whether it can change the limit of a running target. */
    boolean resizes = true;

    /** The digest of the image that a trial runs. */
    IntFunction<@Nullable String> digest = trial -> null;

    /** How many targets it has started. */
    final AtomicInteger staged = new AtomicInteger();

    private final AtomicLong clock = new AtomicLong();
    private final Set<String> busy = ConcurrentHashMap.newKeySet();
    private final Session session = new Session(line -> {});
    private final Map<Conditions, Map<String, byte[]>> repliesByConditions = new ConcurrentHashMap<>();
    private volatile Map<String, byte[]> replies = Map.of(Route.MACHINE.path(), json(MACHINE));
    private final Vertx vertx = EventLoops.start(1);
    private final AgentPool agents;

    /** The settings of a cell that the agent's replies depend on. */
    private record Conditions(
            int rate, int seconds, @Nullable Long quotaMicros, long periodMicros) {}

    public SimulatedCluster() {
        HttpServer server = vertx.createHttpServer()
                .requestHandler(this::answer)
                .listen(0, "127.0.0.1")
                .await();
        Endpoint endpoint = Endpoint.plain("127.0.0.1", server.actualPort());
        agents = new AgentPool(
                slotId -> new AgentPool.Started(session.agent("the driver", endpoint, endpoint, "drivers"), () -> {}));
    }

    public RunResult run(Plan plan, Path out, int parallel, PrintWriter err) {
        return runs(plan, err)
                .start(
                        new RunOptions(
                                out,
                                Map.of(),
                                new Manifest.Invocation("", "plan.yaml", List.of(), parallel, null, null, null)),
                        session.id());
    }

    RunResult resume(Plan plan, Path out, PrintWriter err) {
        return runs(plan, err).resume(RunFolder.open(out));
    }

    private RunExecutor runs(Plan plan, PrintWriter err) {
        return new RunExecutor(plan, this, new Console(err, 0, line -> line), "test");
    }

    @Override
    public String name() {
        return "simulated";
    }

    @Override
    public boolean isCluster() {
        return true;
    }

    @Override
    public String describe() {
        return name();
    }

    @Override
    public Optional<String> whyOneAtATime(List<Cell> cells) {
        return Optional.empty();
    }

    @Override
    public List<String> refusals(Cell cell) {
        return List.of();
    }

    @Override
    public RuntimeInfo prepare(List<Cell> cells) {
        return new RuntimeInfo(MACHINE, name(), Map.of());
    }

    @Override
    public Deployment deploy(Cell cell, Slot slot) {
        if (!answers()) {
            throw new RuntimeFault("cannot reach the cluster");
        }
        String node = "node-" + slot.id();
        if (!busy.add(node)) {
            throw new IllegalStateException("two targets on " + node);
        }
        mostAtOnce.accumulateAndGet(busy.size(), Math::max);
        apply(cell, cell.limits());
        boolean fails = failing.test(staged.incrementAndGet());
        boolean hasBug = buggy.test(staged.get());
        List<AgentClient> drivers = agents.take(slot.id(), 1);
        return new Deployment() {
            @Override
            public List<AgentClient> drivers() {
                return drivers;
            }

            @Override
            public Stream<Replica> startTargets() {
                return Stream.of(new Replica(
                        Service.TARGET,
                        node,
                        80,
                        new Replica.ProbeHandle(drivers.get(0), CgroupLocator.POD_SIBLING),
                        System.nanoTime(),
                        node,
                        digest.apply(staged.get())));
            }

            @Override
            public void setLimits(String service, Limits next) {
                if (!resizes) {
                    throw new RuntimeFault("the simulated cluster cannot change limits");
                }
                apply(cell, next);
            }

            @Override
            public void checkAlive() {
                if (hasBug) {
                    throw new IllegalStateException("a made-up bug");
                }
                if (fails) {
                    throw RuntimeFault.ended("the target", 1, false, logs());
                }
            }

            @Override
            public String logs() {
                return "no database";
            }

            @Override
            public void close() {
                busy.remove(node);
            }
        };
    }

    @Override
    public boolean answers() {
        return !down.test(staged.get() + 1);
    }

    @Override
    public List<String> removeOrphans() {
        return List.of();
    }

    @Override
    public void close() {
        agents.close();
        session.close();
        vertx.close().await();
    }

    private void apply(Cell cell, Limits limits) {
        replies = repliesByConditions.computeIfAbsent(
                new Conditions(
                        (int) cell.load().profile().meanRate(),
                        (int) cell.load().duration().toSeconds(),
                        limits.quotaMicros(),
                        limits.periodMicros()),
                this::repliesUnder);
    }

    private void answer(HttpServerRequest request) {
        byte[] reply = request.path().equals(Route.CLOCK.path())
                ? json(clock.addAndGet(Duration.ofHours(1).toNanos()))
                : replies.getOrDefault(request.path(), json(Route.Nothing.NOTHING));
        request.body().onSuccess(order -> request.response().end(Buffer.buffer(reply)));
    }

    private Map<String, byte[]> repliesUnder(Conditions conditions) {
        int rate = conditions.rate();
        int length = conditions.seconds();
        long requests = (long) length * rate;
        Long quota = conditions.quotaMicros();
        double cpus = quota == null ? MACHINE.cpus().size() : (double) quota / conditions.periodMicros();
        long delay = cpus < neededCpus ? STARVED_DELAY_MICROS : 0;
        double busyCpus = Math.min(0.5, cpus);
        Random random = new Random(1);
        Histogram whole = Histograms.empty();
        List<LoadReport.Second> seconds = new ArrayList<>();
        for (int second = 0; second < length; second++) {
            Histogram latencies = Histograms.empty();
            random.doubles(rate)
                    .forEach(draw -> latencies.recordValue(delay + (long) (5000 - 10_000 * Math.log(draw))));
            whole.add(latencies);
            seconds.add(new LoadReport.Second(rate, rate, Histograms.encode(latencies)));
        }
        List<LoadReport.Slow> slowest = LongStream.range(0, Math.min(500, requests))
                .mapToObj(i -> new LoadReport.Slow(
                        20_000_000 + i * 100_000, i * 50_000_000, 20_000_000 + i * 50_100_000, true, 0))
                .toList();
        Histogram lag = Histograms.empty();
        lag.recordValueWithCount(20, requests);
        CgroupLimits limits =
                new CgroupLimits(2, quota, conditions.periodMicros(), null, MACHINE.cpus(), null, null, null);
        return Map.of(
                Route.MACHINE.path(), json(MACHINE),
                Route.CHECK_READY.path(), json(new ReadinessCheck.Reply(null, false)),
                Route.INSPECT.path(), json(new CgroupSnapshot(limits, used(busyCpus), 0)),
                Route.LOAD_PREPARE.path(), json(new LoadOrder.Captured(Map.of(), false)),
                Route.LOAD_PROGRESS.path(), json(new LoadProgress(true, 50_000L)),
                Route.LOAD_REPORT.path(),
                        json(new LoadReport(
                                List.of(new LoadReport.Request(
                                        "/", requests, Map.of(), 0, 0, 0, Histograms.encode(whole))),
                                seconds,
                                Histograms.encode(lag),
                                List.of(),
                                slowest,
                                1,
                                new int[0],
                                new int[0],
                                requests,
                                0,
                                8,
                                100_000_000,
                                Set.of(),
                                1,
                                "epoll",
                                false,
                                null,
                                Map.of())),
                Route.PROBE_REPORT.path(),
                        json(new ProbeReport(
                                new ProbeReport.Source(0, 4, "6.12", null, false),
                                Samples.of(0, List.of()),
                                limits,
                                null,
                                List.of(),
                                List.of(),
                                0,
                                new ProbeReport.Window(
                                        length * 1_000_000_000L,
                                        Slices.SECONDS,
                                        IntStream.rangeClosed(0, length)
                                                .mapToObj(second -> used(second * busyCpus))
                                                .toList(),
                                        used(length * busyCpus),
                                        null,
                                        null,
                                        List.of(),
                                        0,
                                        0))));
    }

    private static Counters used(double cpuSeconds) {
        return new Counters(Map.of(Counter.USAGE, Math.round(cpuSeconds * 1e9)));
    }

    private static byte[] json(Object value) {
        return Protocol.write(value).getBytes(StandardCharsets.UTF_8);
    }
}
