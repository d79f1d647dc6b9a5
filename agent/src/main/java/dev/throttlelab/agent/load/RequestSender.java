package dev.throttlelab.agent.load;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.load.Schedule;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends one share of a schedule to one replica, open loop. For one event loop.
 *
 * <p>Two cursors walk the schedule. One passes each request as it falls due, which measures the driver's own lag. The
 * other passes it when a connection takes it. The requests between them are the queue, which so costs no memory
 * however long the target stalls.
 */
final class RequestSender implements ConnectionPool.Waiter {
    private final ScheduleShard share;
    private final ConnectionPool pool;
    private final List<RequestFactory> mix;
    private final LatencyRecorder tally;
    private final long originNanos;
    private final long timeoutNanos;
    private final Schedule.Cursor coming;
    private final Schedule.Cursor queued;
    private final List<Flight> flights = new ArrayList<>();
    private final Deque<ScheduledRequest> again = new ArrayDeque<>();
    private long waiting;
    private boolean sending;

    RequestSender(
            ScheduleShard share,
            Schedule schedule,
            long originNanos,
            long timeoutNanos,
            ConnectionPool pool,
            List<RequestFactory> mix,
            LatencyRecorder tally) {
        this.share = share;
        this.pool = pool;
        this.mix = mix;
        this.tally = tally;
        this.originNanos = originNanos;
        this.timeoutNanos = timeoutNanos;
        this.coming = share.first(schedule);
        this.queued = share.first(schedule);
    }

    /** Sends what has fallen due, and returns when the next request will. */
    long tick() {
        long now = now();
        while (coming.dueNanos() <= now) {
            tally.noticed(now - coming.dueNanos());
            share.advance(coming);
            waiting++;
        }
        retry();
        return coming.dueNanos();
    }

    /**
     * Ends the requests whose deadline has passed, and returns the due time of the oldest that has not ended.
     *
     * <p>Such a request keeps its connection until a whole timeout after it was sent. Under overload every request is
     * sent just before its deadline, and closing at the deadline would cost the target a new connection for each.
     */
    long expire() {
        long cutoff = now() - timeoutNanos;
        long oldest = Schedule.END;
        for (Flight flight : List.copyOf(flights)) {
            if (flight.exchange.dueNanos < cutoff) {
                flight.timeOut(flight.sentNanos < cutoff);
            }
        }
        retry();
        for (Flight flight : flights) {
            oldest = flight.timedOut ? oldest : Math.min(oldest, flight.exchange.dueNanos);
        }
        for (ScheduledRequest exchange : again) {
            oldest = Math.min(oldest, exchange.dueNanos);
        }
        return Math.min(oldest, queued.dueNanos());
    }

    /** Once every request has ended, frees the connections of those that timed out. */
    void finish() {
        List.copyOf(flights).forEach(flight -> flight.timeOut(true));
    }

    @Override
    public void retry() {
        if (sending) {
            return;
        }
        sending = true;
        try {
            while (waiting > 0 || !again.isEmpty()) {
                long now = now();
                if (now - (again.isEmpty() ? queued.dueNanos() : again.getFirst().dueNanos) > timeoutNanos) {
                    tally.expired(next());
                    continue;
                }
                Connection link = pool.take();
                if (link == null) {
                    if (!pool.grow(waiting + again.size())) {
                        tally.ranOutOf(FailureClassifier.DESCRIPTORS);
                    }
                    return;
                }
                new Flight(next(), link, now).send();
            }
        } finally {
            sending = false;
        }
    }

    @Override
    public void connectFailed(Throwable failure) {
        FailureClassifier.shortage(failure).ifPresent(tally::ranOutOf);
        // A connection that hangs costs no request: those that wait for it reach their own deadlines.
        if (!FailureClassifier.isConnectTimeout(failure) && waiting + again.size() > pool.connecting()) {
            tally.failed(next(), now(), FailureClassifier.ofConnecting(failure));
        }
    }

    private ScheduledRequest next() {
        if (!again.isEmpty()) {
            return again.removeFirst();
        }
        ScheduledRequest exchange = new ScheduledRequest(queued.index(), queued.dueNanos(), queued.request());
        share.advance(queued);
        waiting--;
        return exchange;
    }

    private long now() {
        return System.nanoTime() - originNanos;
    }

    /** One sending of a request, for as long as it holds its place on a connection. */
    private final class Flight implements Connection.Listener {
        private static final int LANDED = -1;

        final ScheduledRequest exchange;
        final long sentNanos;
        boolean timedOut;
        private final Connection link;
        private final boolean reused;
        private @Nullable Runnable giveUp;

        /** Its position in {@code flights}. */
        private int slot;

        Flight(ScheduledRequest exchange, Connection link, long sentNanos) {
            this.exchange = exchange;
            this.link = link;
            this.sentNanos = sentNanos;
            this.reused = link.wasUsed();
        }

        void send() {
            slot = flights.size();
            flights.add(this);
            if (++exchange.sends > 1) {
                tally.resent();
            }
            giveUp = link.send(mix.get(exchange.kind).message(exchange.index), this);
        }

        @Override
        public void answered(int status) {
            long end = now();
            if (land(true) && inTime(end)) {
                if (mix.get(exchange.kind).accepts(status)) {
                    tally.ok(exchange, end);
                } else {
                    tally.failed(exchange, end, "status " + status);
                }
            }
            retry();
        }

        @Override
        public void broke(Throwable failure, boolean unanswered) {
            long end = now();
            FailureClassifier.shortage(failure).ifPresent(tally::ranOutOf);
            if (land(false) && inTime(end)) {
                String kind = FailureClassifier.ofExchange(failure);
                boolean stale = reused && unanswered && kind.equals(FailureClassifier.CLOSED);
                if (stale && exchange.sends == 1 && mix.get(exchange.kind).isIdempotent()) {
                    again.add(exchange);
                } else {
                    tally.failed(exchange, end, kind);
                }
            }
            retry();
        }

        void timeOut(boolean leave) {
            if (slot == LANDED) {
                return;
            }
            countTimeout();
            if (leave) {
                if (link.capacity() == 1) {
                    link.retire();
                }
                land(false);
                requireNonNull(giveUp).run();
            }
        }

        private boolean inTime(long endNanos) {
            if (endNanos - exchange.dueNanos > timeoutNanos) {
                countTimeout();
            }
            return !timedOut;
        }

        private void countTimeout() {
            if (!timedOut) {
                timedOut = true;
                tally.expired(exchange);
            }
        }

        /** Leaves the connection, or returns false if it had; whatever that connection says afterwards is ignored. */
        private boolean land(boolean answered) {
            if (slot == LANDED) {
                return false;
            }
            Flight last = flights.remove(flights.size() - 1);
            if (last != this) {
                flights.set(slot, last);
                last.slot = slot;
            }
            slot = LANDED;
            pool.give(link, answered);
            return true;
        }
    }
}
