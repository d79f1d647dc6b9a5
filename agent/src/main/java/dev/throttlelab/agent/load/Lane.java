package dev.throttlelab.agent.load;

import static java.util.Objects.requireNonNull;

import io.vertx.core.http.HttpClientRequest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Sends one share of a schedule to one replica, open loop. For one event loop.
 *
 * <p>Two cursors walk the schedule. One passes each request as it falls due, which measures the driver's own lag. The
 * other passes it when a connection takes it. The requests between them are the queue, which so costs no memory
 * however long the target stalls.
 */
final class Lane implements Pool.Waiter {
    private final Share share;
    private final Pool pool;
    private final Mix mix;
    private final Tally tally;
    private final long originNanos;
    private final long timeoutNanos;
    private final Schedule.Cursor coming;
    private final Schedule.Cursor queued;
    private final Set<Exchange> inFlight = new LinkedHashSet<>();
    private final Deque<Exchange> again = new ArrayDeque<>();
    private long waiting;
    private boolean sending;

    Lane(Share share, Schedule schedule, long originNanos, long timeoutNanos, Pool pool, Mix mix, Tally tally) {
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

    /** Ends the requests whose deadline has passed, and returns the due time of the oldest that has not ended. */
    long expire() {
        long cutoff = now() - timeoutNanos;
        for (Exchange exchange :
                inFlight.stream().filter(sent -> sent.dueNanos < cutoff).toList()) {
            Link link = requireNonNull(exchange.link);
            leave(exchange);
            link.abandon(exchange.request);
            pool.give(link, false);
            tally.expired(exchange);
        }
        retry();
        return Stream.concat(inFlight.stream(), again.stream())
                .mapToLong(exchange -> exchange.dueNanos)
                .reduce(queued.dueNanos(), Math::min);
    }

    @Override
    public void retry() {
        if (sending) {
            return;
        }
        sending = true;
        try {
            while (waiting > 0 || !again.isEmpty()) {
                if (now() - (again.isEmpty() ? queued.dueNanos() : again.getFirst().dueNanos) > timeoutNanos) {
                    tally.expired(next());
                    continue;
                }
                Link link = pool.take();
                if (link == null) {
                    pool.grow(waiting + again.size());
                    return;
                }
                send(next(), link);
            }
        } finally {
            sending = false;
        }
    }

    @Override
    public void connectFailed(Throwable failure) {
        Failures.shortage(failure).ifPresent(tally::ranOutOf);
        // A connection that hangs costs no request: those that wait for it reach their own deadlines.
        if (!Failures.isConnectTimeout(failure) && waiting + again.size() > pool.connecting()) {
            tally.failed(next(), now(), Failures.ofConnecting(failure));
        }
    }

    private Exchange next() {
        if (!again.isEmpty()) {
            return again.removeFirst();
        }
        Exchange exchange = new Exchange(queued.index(), queued.dueNanos(), mix.pick(queued.index()));
        share.advance(queued);
        waiting--;
        return exchange;
    }

    private void send(Exchange exchange, Link link) {
        exchange.link = link;
        inFlight.add(exchange);
        Message message = mix.kind(exchange.kind).message(exchange.index);
        boolean reused = link.wasUsed();
        link.open(message.head()).onComplete((request, unopened) -> {
            if (unopened != null) {
                broke(exchange, link, unopened, reused);
            } else if (exchange.link != link) {
                link.abandon(request);
            } else {
                write(exchange, link, message, request, reused);
            }
        });
    }

    private void write(Exchange exchange, Link link, Message message, HttpClientRequest request, boolean reused) {
        exchange.request = request;
        if (++exchange.sends > 1) {
            tally.resent();
        }
        long reads = link.reads();
        request.exceptionHandler(Lane::reportedByItsFuture);
        message.write(request).onComplete((response, unanswered) -> {
            if (unanswered != null) {
                broke(
                        exchange,
                        link,
                        unanswered,
                        reused
                                && link.reads() == reads
                                && exchange.sends == 1
                                && mix.kind(exchange.kind).isIdempotent());
                return;
            }
            // With no handler for its body, a response is discarded as it streams in.
            response.end().onComplete((ended, cut) -> {
                if (cut != null) {
                    broke(exchange, link, cut, false);
                } else {
                    answered(exchange, link, response.statusCode());
                }
            });
        });
    }

    private void answered(Exchange exchange, Link link, int status) {
        if (exchange.link != link) {
            return;
        }
        long end = now();
        leave(exchange);
        pool.give(link, true);
        if (end - exchange.dueNanos > timeoutNanos) {
            tally.expired(exchange);
        } else if (mix.kind(exchange.kind).accepts(status)) {
            tally.ok(exchange, end);
        } else {
            tally.failed(exchange, end, "status " + status);
        }
        retry();
    }

    private void broke(Exchange exchange, Link link, Throwable failure, boolean mayRepeat) {
        if (exchange.link != link) {
            return;
        }
        leave(exchange);
        link.abandon(exchange.request);
        if (!(failure instanceof io.vertx.core.http.StreamResetException)) {
            link.retire();
        }
        pool.give(link, false);
        Failures.shortage(failure).ifPresent(tally::ranOutOf);
        String kind = Failures.ofExchange(failure);
        if (mayRepeat && (exchange.request == null || kind.equals("closed"))) {
            exchange.request = null;
            again.add(exchange);
        } else {
            tally.failed(exchange, now(), kind);
        }
        retry();
    }

    /** Takes an exchange off its connection; whatever that connection says of it afterwards is ignored. */
    private void leave(Exchange exchange) {
        exchange.link = null;
        inFlight.remove(exchange);
    }

    private long now() {
        return System.nanoTime() - originNanos;
    }

    /** Without a handler, Vert.x would log each failure as well. */
    private static void reportedByItsFuture(Throwable failure) {}
}
