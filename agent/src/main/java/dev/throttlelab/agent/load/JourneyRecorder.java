package dev.throttlelab.agent.load;

import dev.throttlelab.api.protocol.JourneyReport;
import dev.throttlelab.api.protocol.LoadOrder;
import java.util.Arrays;
import java.util.List;

/** Records one event loop's whole journeys in one schedule, and the trace of their first steps. */
final class JourneyRecorder {
    static final int UNTRACED = -1;

    private final List<Outcomes> byJourney;
    private final long[] dueNanos;
    private final int[] latencyMicros;
    private final int[] lagMicros;
    private final int[] requests;
    private final int[] replicas;
    private int traced;
    private long untilNanos = Long.MAX_VALUE;
    private long resumed;
    private long paused;

    JourneyRecorder(LoadOrder order, int maxTraced) {
        byJourney = order.journeys().stream()
                .map(journey -> new Outcomes(
                        journey.name(), order.timeoutNanos() * journey.steps().size()))
                .toList();
        dueNanos = new long[maxTraced];
        latencyMicros = new int[maxTraced];
        lagMicros = new int[maxTraced];
        requests = new int[maxTraced];
        replicas = new int[maxTraced];
    }

    Outcomes of(OpenJourney journey) {
        return byJourney.get(journey.position);
    }

    void resumed() {
        resumed++;
    }

    void paused() {
        paused++;
    }

    /** Returns the place in the trace of a step that has fallen due, or {@link #UNTRACED} from when it is full. */
    int trace(long due, long lagNanos) {
        if (traced == dueNanos.length) {
            untilNanos = Math.min(untilNanos, due);
            return UNTRACED;
        }
        dueNanos[traced] = due;
        lagMicros[traced] = (int) Math.min(Integer.MAX_VALUE, lagNanos / 1000);
        return traced++;
    }

    void ended(int slot, int signedMicros, int request, int replica) {
        if (slot != UNTRACED) {
            latencyMicros[slot] = signedMicros;
            requests[slot] = request;
            replicas[slot] = replica;
        }
    }

    JourneyReport report() {
        return new JourneyReport(
                byJourney.stream().map(Outcomes::report).toList(),
                resumed,
                paused,
                new JourneyReport.Trace(
                        untilNanos,
                        Arrays.copyOf(dueNanos, traced),
                        Arrays.copyOf(latencyMicros, traced),
                        Arrays.copyOf(lagMicros, traced),
                        Arrays.copyOf(requests, traced),
                        Arrays.copyOf(replicas, traced)));
    }
}
