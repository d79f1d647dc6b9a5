package dev.throttlelab.agent.load;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Protocol;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Warms the driver's code up against a server of its own on loopback, never against the user's service. A cold JVM
 * would otherwise add its own compilation to the first trial's tail.
 */
public final class JitWarmup {
    private static final Duration TIMEOUT = Duration.ofSeconds(4);
    private static final int LIGHT_REQUESTS = 2000;
    private static final Kind PLAIN = new Kind(WarmupWork.REQUESTS, false, false);

    interface Server extends Closeable {
        Endpoint endpoint();
    }

    /** Loads of one kind run the same code. */
    record Kind(WarmupWork work, boolean http2, boolean tls) {
        Server serve() throws IOException {
            return http2 || tls
                    ? new ProtocolWarmupServer(http2, tls)
                    : new PlainWarmupServer(work == WarmupWork.JOURNEYS);
        }
    }

    private final Driver driver;

    /** The requests per second below which a kind's code is compiled well enough. */
    private final Map<Kind, Double> warmBelow = new HashMap<>();

    public JitWarmup(Driver driver) {
        this.driver = driver;
    }

    /** Covers plain requests over HTTP/1.1, whose code every load runs a part of. */
    public static void run(Driver driver, double plannedRate) {
        run(driver, PLAIN, plannedRate);
    }

    /** Covers what else the order uses: once, and once more if a later load is the first heavy one. */
    public synchronized void cover(LoadOrder order) {
        double rate = order.window().profile().peakRate() * order.requestsPerArrival() / order.drivers();
        for (Kind kind : kindsBeyondPlain(order)) {
            if (rate >= warmBelow.getOrDefault(kind, 0.0)) {
                run(driver, kind, rate);
                warmBelow.put(kind, rate < Protocol.HEAVY_RATE ? Protocol.HEAVY_RATE : Double.POSITIVE_INFINITY);
            }
        }
    }

    static List<Kind> kindsBeyondPlain(LoadOrder order) {
        List<WarmupWork> works = new ArrayList<>();
        if (!order.journeys().isEmpty()) {
            works.add(WarmupWork.JOURNEYS);
        } else if (order.requests().stream().anyMatch(request -> request.grpc() == null)) {
            works.add(WarmupWork.REQUESTS);
        }
        if (order.requests().stream().anyMatch(request -> request.grpc() != null)) {
            works.add(WarmupWork.CALLS);
        }
        Endpoint target = order.endpoints().get(0);
        return works.stream()
                .map(work -> new Kind(work, target.http2(), target.tls() != null))
                .filter(kind -> !kind.equals(PLAIN))
                .toList();
    }

    /** A light load needs only the C1 compiler; for a heavy one this gives C2 a few seconds, and a trial's warm-up the rest. */
    private static void run(Driver driver, Kind kind, double plannedRate) {
        try (Server server = kind.serve()) {
            if (plannedRate >= Protocol.HEAVY_RATE) {
                JitMonitor.repeatUntilQuiet(
                        round -> drive(driver, kind.work().order(server.endpoint(), 12_000, round)), TIMEOUT);
            } else {
                // Cold TLS can spend a whole round on its handshakes.
                long deadline = System.nanoTime() + TIMEOUT.toNanos();
                long answered = 0;
                for (int round = 0;
                        round < 2 || (answered < LIGHT_REQUESTS && System.nanoTime() - deadline < 0);
                        round++) {
                    answered += drive(driver, kind.work().order(server.endpoint(), 3000, round));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("the driver cannot listen on loopback to warm itself up", e);
        }
    }

    /** Returns how many requests succeeded. */
    private static long drive(Driver driver, LoadOrder order) {
        // Through JSON like a real order, since code compiled for other collection classes would be deoptimised.
        try (LoadSession session = driver.prepare(Protocol.read(Protocol.write(order), LoadOrder.class))) {
            session.start(new LoadOrder.Start(false, 0, System.nanoTime()));
            return session.report().requests().stream()
                    .mapToLong(LoadReport.Request::ok)
                    .sum();
        }
    }
}
