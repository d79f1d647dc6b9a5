package dev.throttlelab.agent.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.LoadReport;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the order of a test's load: evenly spaced GETs, unless it says otherwise. */
public final class TestOrders {
    private final List<Endpoint> endpoints;
    private Schedule schedule;
    private Duration timeout = Duration.ofSeconds(20);
    private int connections = 1024;
    private int driver;
    private int drivers = 1;
    private List<LoadOrder.Request> setup = List.of();
    private Map<String, LoadOrder.Values> values = Map.of();
    private List<LoadOrder.Request> requests = List.of(LoadOrder.Request.of("GET", "/", Map.of(), null));
    private List<LoadOrder.Journey> journeys = List.of();
    private long setupEveryNanos;
    private byte @Nullable [] descriptors;
    private List<Double> weights = List.of(1.0);

    private TestOrders(List<Endpoint> endpoints) {
        this.endpoints = endpoints;
        this.schedule = Schedule.steady(Arrivals.CONSTANT, 100, Duration.ofMillis(50), 1);
    }

    /** Five requests in 50 ms. */
    public static TestOrders to(Endpoint... endpoints) {
        return new TestOrders(List.of(endpoints));
    }

    static LoadOrder.Request request(String method, String path, Map<String, String> headers, String body) {
        return new LoadOrder.Request(path, method, path, headers, body, null, Set.of(), Map.of(), List.of(), null);
    }

    public static LoadOrder.Request get(String path) {
        return LoadOrder.Request.of("GET", path, Map.of(), null);
    }

    public static LoadOrder.Request capturing(String path, String name, Capture capture) {
        return new LoadOrder.Request(
                path, "GET", path, Map.of(), null, null, Set.of(), Map.of(name, capture), List.of(), null);
    }

    public TestOrders at(double rate, long millis) {
        schedule = Schedule.steady(Arrivals.CONSTANT, rate, Duration.ofMillis(millis), 1);
        return this;
    }

    public TestOrders timeout(long millis) {
        timeout = Duration.ofMillis(millis);
        return this;
    }

    public TestOrders connections(int most) {
        connections = most;
        return this;
    }

    TestOrders driver(int number, int among) {
        driver = number;
        drivers = among;
        return this;
    }

    TestOrders setup(LoadOrder.Request... first) {
        setup = List.of(first);
        return this;
    }

    TestOrders values(Map<String, LoadOrder.Values> variables) {
        values = variables;
        return this;
    }

    TestOrders requests(LoadOrder.Request... mix) {
        requests = List.of(mix);
        weights = Collections.nCopies(mix.length, 1.0);
        return this;
    }

    /** Adds a journey, in which each step but the first follows the same think time. */
    public TestOrders journey(String name, long thinkMillis, LoadOrder.Request... steps) {
        List<LoadOrder.Request> before = journeys.isEmpty() ? List.of() : requests;
        List<LoadOrder.Step> numbered = IntStream.range(0, steps.length)
                .mapToObj(i -> new LoadOrder.Step(before.size() + i, i == 0 ? 0 : thinkMillis * 1_000_000))
                .toList();
        requests = Stream.concat(before.stream(), Stream.of(steps)).toList();
        journeys = Stream.concat(journeys.stream(), Stream.of(new LoadOrder.Journey(name, numbered)))
                .toList();
        weights = Collections.nCopies(journeys.size(), 1.0);
        return this;
    }

    TestOrders setupEvery(long millis) {
        setupEveryNanos = millis * 1_000_000;
        return this;
    }

    TestOrders descriptors(byte[] set) {
        descriptors = set;
        return this;
    }

    TestOrders weights(Double... byRequest) {
        weights = List.of(byRequest);
        return this;
    }

    public LoadOrder order() {
        Schedule weighted = new Schedule(schedule.profile(), weights, schedule.seed());
        return new LoadOrder(
                endpoints,
                weighted,
                weighted,
                timeout.toNanos(),
                connections,
                driver,
                drivers,
                setup,
                setupEveryNanos,
                values,
                requests,
                journeys,
                descriptors);
    }

    /** Runs the window, and checks what must hold of every load: each scheduled request is counted once. */
    LoadTotals run(Driver by) {
        try (LoadSession drive = by.prepare(order())) {
            drive.start(new LoadOrder.Start(false, 0, System.nanoTime()));
            LoadTotals outcome = new LoadTotals(drive.report());
            assertThat(outcome.report().seconds().stream()
                            .mapToLong(LoadReport.Second::scheduled)
                            .sum())
                    .isEqualTo(outcome.ended() + outcome.notSent());
            assertThat(Histograms.decode(outcome.report().lag()).getTotalCount())
                    .isEqualTo(outcome.ended());
            assertThat(outcome.latency().getTotalCount()).isEqualTo(outcome.ok());
            if (drivers == 1) {
                assertThat(outcome.arrivals()).isEqualTo(schedule.count());
            }
            return outcome;
        }
    }
}
