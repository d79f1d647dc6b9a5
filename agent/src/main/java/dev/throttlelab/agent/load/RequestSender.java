package dev.throttlelab.agent.load;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.load.ReplayedRequests;
import dev.throttlelab.api.load.Schedule;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends one share of a schedule to one replica, open loop. Only its event loop may use it.
 *
 * <p>Two cursors walk the schedule. One passes each request as it falls due, which measures the driver's own lag. The
 * other passes it when a connection takes it. The requests between them are the queue, which therefore needs no memory
 * however long the target stalls.
 */
final class RequestSender {

    /** A request that the server refused unread is safe to send again, whatever its method, up to this many times in all. */
    private static final int MAX_SENDS = 4;

    private final ConnectionPool pool;
    private final List<RequestFactory> factories;
    private final LatencyRecorder recorder;
    private final PendingChecks checks;
    private final long originNanos;
    private final long timeoutNanos;
    private final Schedule.Cursor nextDue;
    private final Schedule.Cursor queued;
    private final List<Attempt> inFlight = new ArrayList<>();
    private final Deque<ScheduledRequest> resends = new ArrayDeque<>();
    private long waiting;
    private boolean sending;

    RequestSender(
            Supplier<Schedule.Cursor> share,
            long originNanos,
            long timeoutNanos,
            ConnectionPool pool,
            List<RequestFactory> factories,
            LatencyRecorder recorder) {

        this.pool = pool;
        this.factories = factories;
        this.recorder = recorder;
        this.checks = new PendingChecks(recorder);
        this.originNanos = originNanos;
        this.timeoutNanos = timeoutNanos;
        this.nextDue = share.get();
        this.queued = share.get();
    }

    ConnectionPool pool() {
        return pool;
    }

    /** Sends what has fallen due, and returns when the next request will. */
    long tick() {
        long now = now();
        while (nextDue.dueNanos() <= now) {
            recorder.fellDue(nextDue.index(), now - nextDue.dueNanos());
            nextDue.advance();
            waiting++;
        }
        sendQueued();
        return nextDue.dueNanos();
    }

    /**
     * Ends the requests whose deadline has passed, and returns the due time of the oldest that has not ended.
     *
     * <p>Such a request keeps its connection until a whole timeout after it was sent. Under overload every request is
     * sent just before its deadline, and closing at the deadline would cost the target a new connection for each.
     */
    long expire() {
        long cutoff = now() - timeoutNanos;
        long oldest = checks.recordFinished();
        for (Attempt attempt : List.copyOf(inFlight)) {
            if (attempt.request.dueNanos < cutoff) {
                attempt.timeOut(attempt.sentNanos < cutoff);
            }
        }
        sendQueued();
        for (Attempt attempt : inFlight) {
            oldest = attempt.timedOut ? oldest : Math.min(oldest, attempt.request.dueNanos);
        }
        for (ScheduledRequest request : resends) {
            oldest = Math.min(oldest, request.dueNanos);
        }
        return Math.min(oldest, queued.dueNanos());
    }

    /** Gives up the requests that are still in flight, and frees what they hold. */
    void finish() {
        List.copyOf(inFlight).forEach(attempt -> attempt.timeOut(true));
    }

    void sendQueued() {
        if (sending) {
            return;
        }
        sending = true;
        try {
            while (waiting > 0 || !resends.isEmpty()) {
                long now = now();
                if (now - (resends.isEmpty() ? queued.dueNanos() : resends.getFirst().dueNanos) > timeoutNanos) {
                    recorder.expired(next());
                    continue;
                }
                Connection connection = pool.acquire();
                if (connection == null) {
                    if (!pool.grow(waiting + resends.size())) {
                        recorder.ranOutOf(FailureClassifier.DESCRIPTORS);
                    }
                    return;
                }
                new Attempt(next(), connection, now).send();
            }
        } finally {
            sending = false;
        }
    }

    void connectFailed(Throwable failure) {
        FailureClassifier.shortage(failure).ifPresent(recorder::ranOutOf);
        // A connect timeout fails no request: those that wait for a connection reach their own deadlines.
        if (!FailureClassifier.isConnectTimeout(failure) && waiting + resends.size() > pool.connecting()) {
            recorder.failed(next(), now(), FailureClassifier.ofConnecting(failure));
        }
    }

    private ScheduledRequest next() {
        if (!resends.isEmpty()) {
            return resends.removeFirst();
        }
        ScheduledRequest request = new ScheduledRequest(queued.index(), queued.dueNanos(), queued.request());
        queued.advance();
        waiting--;
        return request;
    }

    private OutboundRequest message(ScheduledRequest request) {
        OutboundRequest message = factories.get(request.position).message(request.index);
        ReplayedRequests replayed = queued.replayed();
        return replayed == null ? message : message.withTarget(replayed.target(request.index));
    }

    private boolean accepts(ScheduledRequest request, int status) {
        ReplayedRequests replayed = queued.replayed();
        return factories.get(request.position).accepts(status)
                || (replayed != null && replayed.expects(request.index, status));
    }

    private long now() {
        return System.nanoTime() - originNanos;
    }

    /** One attempt to send a request, for as long as it occupies a connection. */
    private final class Attempt implements Connection.Listener {
        private static final int RELEASED = -1;

        final ScheduledRequest request;
        final long sentNanos;
        boolean timedOut;
        private final Connection connection;
        private final boolean reused;
        private @Nullable Runnable cancel;

        /** Null until the headers arrive, and always for a request without checks. */
        private @Nullable ReceivedResponse response;

        private boolean keepsBody;

        /** Its position in {@code inFlight}. */
        private int slot;

        Attempt(ScheduledRequest request, Connection connection, long sentNanos) {
            this.request = request;
            this.connection = connection;
            this.sentNanos = sentNanos;
            this.reused = connection.wasUsed();
        }

        void send() {
            slot = inFlight.size();
            inFlight.add(this);
            if (++request.sends > 1) {
                recorder.resent();
            }
            cancel = connection.send(message(request), this);
        }

        @Override
        public boolean needsContent() {
            return !factories.get(request.position).checker().isEmpty();
        }

        @Override
        public void onHeaders(Iterable<Map.Entry<String, String>> headers) {
            ResponseChecker checker = factories.get(request.position).checker();
            if (!checker.isEmpty() && slot != RELEASED) {
                keepsBody = checker.needsBody();
                response = new ReceivedResponse();
                response.addHeaders(headers);
            }
        }

        @Override
        public void onBody(ByteBuf piece) {
            if (response != null && keepsBody) {
                response.append(piece);
            }
        }

        @Override
        public void onEnd(int status) {
            long end = now();
            if (slot != RELEASED && inTime(end)) {
                if (!accepts(request, status)) {
                    recorder.failed(request, end, "status " + status);
                } else if (response == null) {
                    recorder.ok(request, end);
                } else {
                    checks.add(request, end, factories.get(request.position).checker(), response);
                    response = null;
                }
            }
            release(true);
            sendQueued();
        }

        @Override
        public void onFailure(Throwable failure, boolean unanswered) {
            long end = now();
            FailureClassifier.shortage(failure).ifPresent(recorder::ranOutOf);
            if (release(false) && inTime(end)) {
                String kind = FailureClassifier.ofExchange(failure);
                boolean stale = reused && unanswered && kind.equals(FailureClassifier.CLOSED);
                if (stale
                        && request.sends == 1
                        && factories.get(request.position).isIdempotent()) {
                    resends.add(request);
                } else {
                    recorder.failed(request, end, kind);
                }
            }
            sendQueued();
        }

        @Override
        public void onRefused(Throwable failure) {
            if (request.sends >= MAX_SENDS) {
                onFailure(failure, false);
                return;
            }
            if (release(false) && inTime(now())) {
                resends.add(request);
            }
            sendQueued();
        }

        void timeOut(boolean abandon) {
            if (slot == RELEASED) {
                return;
            }
            countTimeout();
            if (abandon) {
                if (connection.capacity() == 1) {
                    connection.retire();
                }
                release(false);
                requireNonNull(cancel).run();
            }
        }

        private boolean inTime(long endNanos) {
            if (endNanos - request.dueNanos > timeoutNanos) {
                countTimeout();
            }
            return !timedOut;
        }

        private void countTimeout() {
            if (!timedOut) {
                timedOut = true;
                recorder.expired(request);
            }
        }

        /** Releases the connection, or returns false if that was done before. Later events on it are then ignored. */
        private boolean release(boolean answered) {
            if (slot == RELEASED) {
                return false;
            }
            Attempt last = inFlight.remove(inFlight.size() - 1);
            if (last != this) {
                inFlight.set(slot, last);
                last.slot = slot;
            }
            slot = RELEASED;
            if (response != null) {
                response.close();
                response = null;
            }
            pool.release(connection, answered);
            return true;
        }
    }
}
