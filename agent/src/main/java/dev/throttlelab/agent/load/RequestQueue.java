package dev.throttlelab.agent.load;

import dev.throttlelab.api.load.ReplayedRequests;
import dev.throttlelab.api.load.Schedule;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/**
 * The requests of one share of a schedule that wait for a connection to one replica. It also takes their outcomes. Only
 * its event loop may use it.
 *
 * <p>Two cursors walk the schedule. One passes each request as it falls due, which measures the driver's own lag. The
 * other passes it when a connection takes it. The requests between them are the queue, which therefore needs no memory
 * however long the target stalls.
 */
sealed class RequestQueue permits JourneyQueue {
    /**
     * One sender's part of a schedule.
     *
     * @param seed selects the plan's values
     * @param factories one for each of the order's requests
     */
    record Share(Supplier<Schedule.Cursor> cursors, long seed, List<RequestFactory> factories, ReplicaSetup setup) {}

    final Share share;
    final LatencyRecorder recorder;
    private final Schedule.Cursor nextDue;
    private final Schedule.Cursor queued;
    private long waiting;

    RequestQueue(Share share, LatencyRecorder recorder) {
        this.share = share;
        this.recorder = recorder;
        this.nextDue = share.cursors().get();
        this.queued = share.cursors().get();
    }

    /** Names whom to tell of a due time that {@link #admit} could not foresee. A schedule has none. */
    void setAlarm(LongConsumer alarm) {}

    /** Lets in what has fallen due, and returns when the next request will. */
    long admit(long nowNanos) {
        while (nextDue.dueNanos() <= nowNanos) {
            arrived(nextDue.index(), nextDue.dueNanos(), nowNanos);
            nextDue.advance();
            waiting++;
        }
        return nextDue.dueNanos();
    }

    void arrived(long index, long dueNanos, long nowNanos) {
        recorder.fellDue(nowNanos - dueNanos);
        recorder.traceLag(index, nowNanos - dueNanos);
    }

    long waiting() {
        return waiting;
    }

    /** The due time of the request that {@link #take} would give. */
    long firstDueNanos() {
        return queued.dueNanos();
    }

    /** The earliest due time of the requests that have not been taken, even if it lies ahead; or {@link Schedule#END}. */
    long oldestDueNanos() {
        return queued.dueNanos();
    }

    /** Removes the request that has waited longest. One must be waiting. */
    ScheduledRequest take() {
        ScheduledRequest request = requestOf(
                queued.request(), queued.dueNanos(), share.setup().scope().drawing(share.seed(), queued.index()));
        queued.advance();
        waiting--;
        return request;
    }

    /** What an arrival sends, for which the schedule has drawn that position by weight. */
    ScheduledRequest requestOf(int drawn, long dueNanos, Scope scope) {
        return new ScheduledRequest(dueNanos, drawn, share.factories().get(drawn), scope, null);
    }

    OutboundRequest message(ScheduledRequest request) {
        ReplayedRequests replayed = queued.replayed();
        return replayed == null
                ? request.factory.message(request.scope)
                : request.factory.message(request.scope, replayed.target(request.index()));
    }

    boolean accepts(ScheduledRequest request, int status) {
        ReplayedRequests replayed = queued.replayed();
        return request.factory.accepts(status) || (replayed != null && replayed.expects(request.index(), status));
    }

    /** The response ended at {@code endNanos}, and had been checked and its values captured by {@code readNanos}. */
    void ok(ScheduledRequest request, long endNanos, long readNanos, Map<String, String> captured) {
        recorder.ok(request, endNanos);
    }

    void failed(ScheduledRequest request, long endNanos, String kind) {
        recorder.failed(request, endNanos, kind);
    }

    void expired(ScheduledRequest request) {
        recorder.expired(request);
    }
}
