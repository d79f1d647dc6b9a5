package dev.throttlelab.model;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.store.SlicedSeconds;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.ServiceResult;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.timeline.Bands;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.HdrHistogram.Histogram;

/** Turns simulated requests, in the order of their due times, into a measurement like a driver's. */
public final class SimulatedDriver implements Consumer<SimulatedRequest> {

    private final Scenario scenario;
    private final Slices slices;
    private final List<Named> named;
    private final Histogram second = Histograms.empty();
    private final List<DriverResult.Second> seconds = new ArrayList<>();
    private final Bands bands = new Bands();
    private long scheduledThisSecond;
    private long okInWindow;

    private static final class Named {
        final String name;
        final Histogram ok = Histograms.empty();
        long timedOut;
        long dropped;

        Named(String name) {
            this.name = name;
        }

        DriverResult.Request result() {
            long succeeded = ok.getTotalCount();
            RequestCounts counts = new RequestCounts(succeeded + timedOut + dropped, succeeded, 0, timedOut, dropped);
            return new DriverResult.Request(name, counts, Histograms.encode(ok), Map.of());
        }
    }

    public SimulatedDriver(Scenario scenario) {
        this.scenario = scenario;
        this.named = scenario.names().stream().map(Named::new).toList();
        this.slices = scenario.schedule().profile().slices();
    }

    @Override
    public void accept(SimulatedRequest request) {
        closeSecondsBefore(slices.indexAt(request.dueNanos));
        scheduledThisSecond++;
        Named own = named.get(request.kind);
        switch (requireNonNull(request.outcome)) {
            case OK -> {
                second.recordValue(request.latencyNanos() / 1000);
                own.ok.recordValue(request.latencyNanos() / 1000);
                okInWindow += request.endNanos <= scenario.horizonNanos() ? 1 : 0;
            }
            case TIMED_OUT -> own.timedOut++;
            case DROPPED -> own.dropped++;
        }
        Long frozenNanos = scenario.limits().cpus() == null ? null : request.frozenNanos;
        bands.add(new Tail.Band(request.latencyNanos(), 1, request.latencyNanos(), frozenNanos, null, null, null));
    }

    public Measurement measurement(List<ProbeResult> probes) {
        closeSecondsBefore(slices.count(scenario.horizonNanos()));

        DriverResult driver = new DriverResult(
                null,
                new ClockSync(0, 0),
                named.stream().map(Named::result).toList(),
                SlicedSeconds.ofDriver(slices, seconds),
                Histograms.encode(Histograms.empty()),
                okInWindow,
                0,
                0,
                0,
                List.of(),
                0,
                Manifest.MODEL,
                null,
                List.of());
        Tail tail = new Tail(bands.slowest(Long.MAX_VALUE), List.of(), null, null, 0);
        return new Measurement(
                scenario.schedule().seed(),
                scenario.horizonNanos(),
                scenario.timeoutNanos(),
                List.of(driver),
                List.of(ServiceResult.target(
                        probes.stream().map(ReplicaResult::of).toList(), tail)),
                null,
                null,
                null,
                null);
    }

    private void closeSecondsBefore(long index) {
        while (seconds.size() < index) {
            seconds.add(
                    new DriverResult.Second(scheduledThisSecond, second.getTotalCount(), Histograms.encode(second)));
            second.reset();
            scheduledThisSecond = 0;
        }
    }
}
