package dev.throttlelab.agent.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.agent.wire.Endpoint;
import dev.throttlelab.agent.wire.Histograms;
import dev.throttlelab.agent.wire.LoadOrder;
import dev.throttlelab.agent.wire.LoadReport;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Builds the order of a test's load: evenly spaced GETs, unless it says otherwise. */
public final class Orders {
    private final List<Endpoint> endpoints;
    private Schedule schedule;
    private Duration timeout = Duration.ofSeconds(20);
    private int connections = 1024;
    private int driver;
    private int drivers = 1;
    private List<LoadOrder.Request> setup = List.of();
    private Map<String, LoadOrder.Values> values = Map.of();
    private List<LoadOrder.Request> requests = List.of(LoadOrder.Request.get("/"));

    private Orders(List<Endpoint> endpoints) {
        this.endpoints = endpoints;
        this.schedule = Schedule.window(Arrivals.CONSTANT, 100, Duration.ofMillis(50), 1);
    }

    /** Five requests in 50 ms. */
    public static Orders to(Endpoint... endpoints) {
        return new Orders(List.of(endpoints));
    }

    static LoadOrder.Request request(String method, String path, Map<String, String> headers, String body) {
        return new LoadOrder.Request(path, method, path, headers, body, null, 1, Set.of(), Map.of());
    }

    public Orders at(double rate, long millis) {
        schedule = Schedule.window(Arrivals.CONSTANT, rate, Duration.ofMillis(millis), 1);
        return this;
    }

    public Orders timeout(long millis) {
        timeout = Duration.ofMillis(millis);
        return this;
    }

    Orders connections(int most) {
        connections = most;
        return this;
    }

    Orders driver(int number, int among) {
        driver = number;
        drivers = among;
        return this;
    }

    Orders setup(LoadOrder.Request... first) {
        setup = List.of(first);
        return this;
    }

    Orders values(Map<String, LoadOrder.Values> variables) {
        values = variables;
        return this;
    }

    Orders requests(LoadOrder.Request... mix) {
        requests = List.of(mix);
        return this;
    }

    public LoadOrder order() {
        return new LoadOrder(
                endpoints,
                schedule,
                schedule,
                timeout.toNanos(),
                connections,
                driver,
                drivers,
                setup,
                values,
                requests);
    }

    /** Runs the window, and checks what must hold of every load: each scheduled request is counted once. */
    Outcome run(Driver by) {
        try (Drive drive = by.prepare(order())) {
            drive.start(new LoadOrder.Start(false, System.nanoTime()));
            Outcome outcome = new Outcome(drive.report());
            assertThat(outcome.report().seconds().stream()
                            .mapToLong(LoadReport.Second::scheduled)
                            .sum())
                    .isEqualTo(outcome.ended());
            assertThat(Histograms.decode(outcome.report().lag()).getTotalCount())
                    .isEqualTo(outcome.ended());
            assertThat(outcome.latency().getTotalCount()).isEqualTo(outcome.ok());
            if (drivers == 1) {
                assertThat(outcome.ended()).isEqualTo(schedule.count());
            }
            return outcome;
        }
    }
}
