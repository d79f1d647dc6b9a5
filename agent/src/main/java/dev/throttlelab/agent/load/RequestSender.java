package dev.throttlelab.agent.load;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.grpc.GrpcStatus;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Context;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Sends the requests of one queue to one replica, open loop. Only its event loop may use it. */
final class RequestSender {

    /** A request that the server refused unread is safe to send again, whatever its method, up to this many times in all. */
    private static final int MAX_SENDS = 4;

    private final RequestQueue queue;
    private final ConnectionPool pool;
    private final LatencyRecorder recorder;
    private final PendingChecks checks;
    private final long originNanos;
    private final long timeoutNanos;
    private final int maxInFlight;
    private final List<Attempt> inFlight = new ArrayList<>();
    private final Deque<ScheduledRequest> resends = new ArrayDeque<>();
    private boolean sending;

    RequestSender(
            Context loop,
            RequestQueue queue,
            ConnectionPool pool,
            long originNanos,
            long timeoutNanos,
            int maxInFlight) {
        this.queue = queue;
        this.pool = pool;
        this.recorder = queue.recorder;
        this.checks = new PendingChecks(queue, this::now, () -> loop.runOnContext(ignored -> recordChecked()));
        this.originNanos = originNanos;
        this.timeoutNanos = timeoutNanos;
        this.maxInFlight = maxInFlight;
    }

    ConnectionPool pool() {
        return pool;
    }

    /** Takes the pool over. {@code alarm} is told of due times that {@link #tick} could not foresee. */
    void start(LongConsumer alarm) {
        pool.setWaiter(this);
        queue.setAlarm(alarm);
    }

    /** Sends what has fallen due, and returns when the next request will. */
    long tick() {
        long next = queue.admit(now());
        sendQueued();
        return next;
    }

    /**
     * Ends the requests whose deadline has passed, and returns the due time of the oldest that has not ended.
     *
     * <p>Such a request keeps its connection until a whole timeout after it was sent. Under overload every request is
     * sent just before its deadline, and closing at the deadline would cost the target a new connection for each.
     */
    long expire() {
        long cutoff = now() - timeoutNanos;
        checks.recordFinished();
        long oldest = checks.oldestDueNanos();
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
        return Math.min(oldest, queue.oldestDueNanos());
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
            while (waiting() > 0) {
                long now = now();
                if (now - (resends.isEmpty() ? queue.firstDueNanos() : resends.getFirst().dueNanos) > timeoutNanos) {
                    queue.expired(next());
                    continue;
                }
                if (inFlight.size() >= maxInFlight) {
                    return;
                }
                Connection connection = pool.acquire();
                if (connection == null) {
                    if (!pool.grow(Math.min(waiting(), maxInFlight - inFlight.size()))) {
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
        if (!FailureClassifier.isConnectTimeout(failure) && waiting() > pool.connecting()) {
            queue.failed(next(), now(), FailureClassifier.ofConnecting(failure));
        }
    }

    private void recordChecked() {
        checks.recordFinished();
        sendQueued();
    }

    private long waiting() {
        return queue.waiting() + resends.size();
    }

    private ScheduledRequest next() {
        return resends.isEmpty() ? queue.take() : resends.removeFirst();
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

        /** Null until the headers arrive, and always for a request without checks or captures. */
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
            try {
                cancel = connection.send(queue.message(request), this);
            } catch (GrpcCodec.InvalidMessage e) {
                release(false);
                queue.failed(request, now(), GrpcCodec.InvalidMessage.KIND);
            }
        }

        @Override
        public boolean needsContent() {
            return request.journey != null || request.factory.readsResponse();
        }

        @Override
        public boolean isUnaryCall() {
            GrpcCodec codec = request.factory.codec();
            return codec != null && codec.isUnary();
        }

        @Override
        public void onHeaders(Iterable<Map.Entry<String, String>> headers) {
            if (request.journey != null && slot != RELEASED && request.journey.received(headers)) {
                queue.share.setup().secrets().stepGotCookie();
            }
            if (request.factory.readsResponse() && slot != RELEASED) {
                keepsBody = request.factory.readsBody();
                response = new ReceivedResponse();
                response.readAs(request.factory.codec());
                response.addHeaders(headers);
            }
        }

        @Override
        public void onTrailers(Iterable<Map.Entry<String, String>> trailers) {
            if (response != null) {
                response.addHeaders(trailers);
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
                if (!queue.accepts(request, status)) {
                    queue.failed(request, end, GrpcStatus.describe(status));
                } else if (response == null) {
                    queue.ok(request, end, end, Map.of());
                } else {
                    checks.add(request, end, response);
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
                if (stale && request.sends == 1 && request.factory.isIdempotent()) {
                    resends.add(request);
                } else {
                    queue.failed(request, end, kind);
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
                queue.expired(request);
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
