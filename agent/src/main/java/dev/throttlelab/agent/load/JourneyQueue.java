package dev.throttlelab.agent.load;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.JourneyReport;
import dev.throttlelab.api.protocol.LoadOrder;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.LongConsumer;

/**
 * A queue whose arrivals are journeys. Steps leave it in the order of their due times, and a first step takes no memory
 * while it waits. {@link JourneyReport} says which steps belong to a window.
 */
final class JourneyQueue extends RequestQueue {
    private static final Comparator<OpenJourney> BY_DUE_TIME = (a, b) -> Long.compare(a.dueNanos, b.dueNanos);

    private final List<LoadOrder.Journey> journeys;
    private final JourneyRecorder wholes;
    private final long durationNanos;
    private final Queue<OpenJourney> paused;
    private final Queue<OpenJourney> thinking = new PriorityQueue<>(BY_DUE_TIME);
    private final Queue<OpenJourney> due = new PriorityQueue<>(BY_DUE_TIME);

    /** The places in the trace of the first steps that wait, as far as it had room for them. */
    private final Deque<Integer> tracedArrivals = new ArrayDeque<>();

    private LongConsumer alarm = dueNanos -> {};
    private long spareBytes;

    /**
     * Takes over the journeys in {@code paused}, and leaves there those that go on in the next window. Between their
     * steps, all its journeys may hold {@code maxBytes}.
     */
    JourneyQueue(
            Share share,
            LatencyRecorder recorder,
            List<LoadOrder.Journey> journeys,
            long durationNanos,
            Queue<OpenJourney> paused,
            long maxBytes) {
        super(share, recorder);
        this.journeys = journeys;
        this.wholes = recorder.journeys();
        this.durationNanos = durationNanos;
        this.paused = paused;
        this.spareBytes = maxBytes;
        for (int left = paused.size(); left > 0; left--) {
            wholes.resumed();
            hold(paused.remove());
        }
    }

    @Override
    void setAlarm(LongConsumer next) {
        alarm = next;
    }

    @Override
    long admit(long nowNanos) {
        return Math.min(super.admit(nowNanos), admitLaterSteps(nowNanos));
    }

    @Override
    void arrived(long index, long dueNanos, long nowNanos) {
        int slot = fellDue(dueNanos, nowNanos);
        if (slot != JourneyRecorder.UNTRACED) {
            tracedArrivals.add(slot);
        }
    }

    @Override
    long waiting() {
        return super.waiting() + due.size();
    }

    @Override
    long firstDueNanos() {
        return Math.min(firstArrival(), first(due));
    }

    @Override
    long oldestDueNanos() {
        return Math.min(super.oldestDueNanos(), Math.min(first(due), first(thinking)));
    }

    @Override
    ScheduledRequest take() {
        if (firstArrival() < first(due)) {
            return super.take();
        }
        OpenJourney journey = due.remove();
        spareBytes += journey.bytes();
        return stepOf(journey);
    }

    @Override
    ScheduledRequest requestOf(int drawn, long dueNanos, Scope scope) {
        OpenJourney journey = new OpenJourney(drawn, journeys.get(drawn).steps(), dueNanos, scope);
        journey.traceSlot = requireNonNullElse(tracedArrivals.poll(), JourneyRecorder.UNTRACED);
        return stepOf(journey);
    }

    @Override
    OutboundRequest message(ScheduledRequest step) {
        OutboundRequest message = step.factory.message(step.scope);
        requireNonNull(step.journey).sending(step.factory.cookieHost(message), message.target());
        return message;
    }

    @Override
    void ok(ScheduledRequest step, long endNanos, long readNanos, Map<String, String> captured) {
        super.ok(step, endNanos, readNanos, captured);
        OpenJourney journey = requireNonNull(step.journey);
        journey.latencyNanos += endNanos - step.dueNanos;
        if (journey.isAtLastStep()) {
            wholes.of(journey).ok(journey.latencyNanos);
            return;
        }
        journey.advance(endNanos, readNanos, captured);
        if (spareBytes < 0) {
            recorder.ranOutOf("memory for open journeys");
            journey.dueNanos = readNanos;
            journey.traceSlot = fellDue(readNanos, readNanos);
            expired(stepOf(journey));
            return;
        }
        hold(journey);
        alarm.accept(admitLaterSteps(readNanos));
    }

    @Override
    void failed(ScheduledRequest step, long endNanos, String kind) {
        super.failed(step, endNanos, kind);
        abandon(step).failed(kind);
    }

    @Override
    void expired(ScheduledRequest step) {
        super.expired(step);
        abandon(step).expired(step.sends > 0);
    }

    /** Counts the steps that its journey will not send, and returns where to count the journey. */
    private Outcomes abandon(ScheduledRequest step) {
        OpenJourney journey = requireNonNull(step.journey);
        journey.stepsAfterThis().forEach(later -> recorder.notSent(later.request(), step.dueNanos));
        return wholes.of(journey);
    }

    private void hold(OpenJourney journey) {
        spareBytes -= journey.bytes();
        if (journey.plannedNanos < durationNanos) {
            thinking.add(journey);
        } else {
            journey.plannedNanos -= durationNanos;
            journey.dueNanos -= durationNanos;
            paused.add(journey);
            wholes.paused();
        }
    }

    private long admitLaterSteps(long nowNanos) {
        while (first(thinking) <= nowNanos) {
            OpenJourney journey = thinking.remove();
            journey.traceSlot = fellDue(journey.dueNanos, nowNanos);
            due.add(journey);
        }
        return first(thinking);
    }

    private int fellDue(long dueNanos, long nowNanos) {
        recorder.fellDue(nowNanos - dueNanos);
        return wholes.trace(dueNanos, nowNanos - dueNanos);
    }

    private ScheduledRequest stepOf(OpenJourney journey) {
        return journey.request(share.factories(), share.setup().scope());
    }

    private long firstArrival() {
        return super.waiting() > 0 ? super.firstDueNanos() : Schedule.END;
    }

    private static long first(Queue<OpenJourney> queue) {
        OpenJourney first = queue.peek();
        return first == null ? Schedule.END : first.dueNanos;
    }
}
