package dev.throttlelab.agent.load;

import dev.throttlelab.agent.os.AwakeCpus;
import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.FastRound;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.LoadProgress;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Protocol;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One driver's load on one trial's replicas: setup, warm-up and window, on as many event loops as needed. */
public final class LoadSession implements AutoCloseable {
    /** Withheld from the load, so that probes and control calls still work when it runs out. */
    private static final int RESERVED_DESCRIPTORS = 48;

    /** Open journeys may take one part in so many of the heap. */
    private static final int HEAP_PARTS = 3;

    private final Driver driver;
    private volatile LoadOrder order;
    private final List<ReplicaSetup> setups;
    private List<List<RequestFactory>> factories;

    /** By the first index of a sender's share, its journeys that go on in the next warm-up or window. */
    private final Map<Long, Queue<OpenJourney>> paused = new HashMap<>();

    private final List<Context> loops;
    private final List<List<ConnectionPool>> pools = new ArrayList<>();
    private final @Nullable AwakeCpus awake;
    private volatile List<Pacer> pacers = List.of();

    /** Sends the setup requests to each replica, and throws {@link IllegalStateException} if one fails. */
    LoadSession(Driver driver, LoadOrder order, SessionSecrets secrets, int cores) {
        this.driver = driver;
        this.order = order;
        this.setups = order.endpoints().stream()
                .map(endpoint -> new ReplicaSetup(driver, endpoint, order, secrets))
                .toList();
        try {
            setups.forEach(ReplicaSetup::start);
            this.factories = factories(order);
        } catch (RuntimeException e) {
            setups.forEach(ReplicaSetup::close);
            throw e;
        }
        int connections = Math.max(
                1, order.connections() / order.drivers() / order.endpoints().size());

        double rate = order.window().profile().peakRate() * order.requestsPerArrival();
        int needed = (int) Math.ceil(rate / order.drivers() / Protocol.RATE_PER_LOOP);
        this.loops = driver.loops(Math.min(needed, Math.min(cores, connections)));
        long descriptors = Math.max(1, (Host.spareDescriptors() - RESERVED_DESCRIPTORS) / loops.size() / setups.size());
        for (Context loop : loops) {
            loop.exceptionHandler(bug -> pacers.forEach(pacer -> pacer.abort(bug)));
            pools.add(order.endpoints().stream()
                    .map(endpoint -> new ConnectionPool(
                            loop,
                            driver.connector(endpoint, Duration.ofNanos(order.timeoutNanos())),
                            connections / loops.size(),
                            descriptors))
                    .toList());
        }
        this.awake = keepAwake(driver.ownCpus());
    }

    /** Gives each loop a CPU that is kept awake, if there are enough for all the drivers that may share them. */
    private @Nullable AwakeCpus keepAwake(List<Integer> ownCpus) {
        if (ownCpus.size() < order.drivers() * loops.size()) {
            return null;
        }
        List<Integer> taken = new ArrayList<>();
        for (int loop = 0; loop < loops.size(); loop++) {
            int cpu = ownCpus.get(ownCpus.size() - 1 - order.driver() * loops.size() - loop);
            loops.get(loop).runOnContext(ignored -> Libc.setAffinity(0, CpuSet.of(List.of(cpu))));
            taken.add(cpu);
        }
        return new AwakeCpus(taken);
    }

    /**
     * Takes over the schedules of an order that has no warm-up, if this session is set up as that order needs. Its window then
     * finds the connections open, and the setup requests are not sent again.
     */
    public boolean continueWith(LoadOrder next) {
        boolean continues = next.warmup().durationNanos() == 0
                && progress().done()
                && needs(next).equals(needs(order));
        if (continues) {
            order = next;
            factories = factories(next);
            // The next window may have other limits, which a whole journey's latency must not mix.
            paused.clear();
            setups.forEach(ReplicaSetup::forgetFailedRenewals);
        }
        return continues;
    }

    private static List<Object> needs(LoadOrder order) {
        return List.of(
                order.endpoints(),
                order.setup(),
                order.setupEveryNanos(),
                order.connections(),
                order.timeoutNanos(),
                order.drivers(),
                order.window().profile().peakRate());
    }

    private List<List<RequestFactory>> factories(LoadOrder of) {
        return IntStream.range(0, setups.size())
                .mapToObj(i -> RequestFactory.ofAll(
                        of, of.endpoints().get(i), setups.get(i).scope()))
                .toList();
    }

    /** Starts the warm-up or the window; the previous one must have ended. */
    public void start(LoadOrder.Start start) {
        if (!progress().done()) {
            throw new IllegalStateException("the load before this one has not ended");
        }
        Schedule whole = start.warmup() ? order.warmup() : order.window();
        FastRound fast = start.fast();
        Schedule schedule = fast != null
                ? fast.of(whole, start.round())
                : start.round() == 0 ? whole : whole.with(whole.profile().withoutRamp());
        List<LoadOrder.Journey> journeys = order.journeys().stream()
                .map(journey -> fast == null ? journey : journey.withoutThinking())
                .toList();
        int maxInFlight = fast == null
                ? Integer.MAX_VALUE
                : Math.max(1, FastRound.MAX_IN_FLIGHT / order.drivers() / loops.size());
        int replicas = factories.size();
        long stride = (long) replicas * order.drivers() * loops.size();
        List<Pacer> next = new ArrayList<>();
        for (int loop = 0; loop < loops.size(); loop++) {
            LatencyRecorder recorder = new LatencyRecorder(order, schedule, loops.size(), driver.encoder());
            List<RequestSender> senders = new ArrayList<>();
            for (int replica = 0; replica < replicas; replica++) {
                // Requests are dealt out to the replicas first, then to the drivers, and then to their loops.
                long first = replica + replicas * (order.driver() + (long) order.drivers() * loop);
                var share = new RequestQueue.Share(
                        () -> schedule.cursor(first, stride),
                        whole.seed() + start.round(),
                        factories.get(replica),
                        setups.get(replica));
                senders.add(new RequestSender(
                        loops.get(loop),
                        queue(share, first, schedule, journeys, recorder),
                        pools.get(loop).get(replica),
                        start.atNanos(),
                        order.timeoutNanos(),
                        maxInFlight));
            }
            next.add(new Pacer(
                    loops.get(loop), senders, recorder, start.atNanos(), schedule.durationNanos(), awake != null));
        }
        pacers = next;
        next.forEach(Pacer::start);
    }

    private RequestQueue queue(
            RequestQueue.Share share,
            long first,
            Schedule schedule,
            List<LoadOrder.Journey> journeys,
            LatencyRecorder recorder) {
        if (journeys.isEmpty()) {
            return new RequestQueue(share, recorder);
        }
        long maxBytes = Runtime.getRuntime().maxMemory() / HEAP_PARTS / loops.size() / setups.size();
        Queue<OpenJourney> open = paused.computeIfAbsent(first, key -> new ArrayDeque<>());
        return new JourneyQueue(share, recorder, journeys, schedule.durationNanos(), open, maxBytes);
    }

    public LoadProgress progress() {
        return LoadProgress.of(pacers.stream().map(Pacer::progress).toList());
    }

    /** Waits for the current schedule to end, and reports it. */
    public LoadReport report() {
        List<Pacer> all = pacers;
        all.forEach(Pacer::await);
        Map<String, Long> failedRenewals = new TreeMap<>();
        setups.forEach(
                setup -> setup.failedRenewals().forEach((why, count) -> failedRenewals.merge(why, count, Long::sum)));
        return IntStream.range(0, all.size())
                .mapToObj(loop -> all.get(loop).report(driver.transport(), loop == 0 ? failedRenewals : Map.of()))
                .reduce(LoadReport::plus)
                .orElseThrow(() -> new IllegalStateException("no load has been started"));
    }

    /** Stops sending and closes every connection before it returns. */
    @Override
    public void close() {
        setups.forEach(ReplicaSetup::close);
        if (awake != null) {
            awake.close();
        }
        pacers.forEach(pacer -> pacer.abort(new IllegalStateException("the load was stopped")));
        for (int loop = 0; loop < loops.size(); loop++) {
            List<ConnectionPool> own = pools.get(loop);
            Driver.await(
                    loops.get(loop),
                    () -> Future.join(own.stream().map(ConnectionPool::close).toList()),
                    Duration.ofSeconds(10));
        }
    }
}
