package dev.throttlelab.agent.load;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientConnection;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One event loop's connections to one replica. They outlast the warm-up, and the most recently used goes first. */
final class Pool {
    /** Whoever waits for connections. */
    interface Waiter {
        /** A connection has room, or there is room for another connection. */
        void retry();

        void connectFailed(Throwable failure);
    }

    private final Dialer dialer;
    private final int limit;
    private final Set<Link> open = new HashSet<>();
    private final Deque<Link> ready = new ArrayDeque<>();
    private @Nullable Waiter waiter;
    private int connecting;
    private long opened;
    private boolean closed;

    Pool(Dialer dialer, int limit) {
        this.dialer = dialer;
        this.limit = limit;
    }

    void serve(Waiter next) {
        waiter = next;
    }

    /** A connection with room for one more request, now counted as in flight on it. */
    @Nullable
    Link take() {
        for (Link link = ready.peek(); link != null; link = ready.peek()) {
            if (link.hasRoom()) {
                link.taken();
                if (!link.hasRoom()) {
                    ready.pop();
                }
                return link;
            }
            ready.pop();
        }
        return null;
    }

    void give(Link link, boolean answered) {
        boolean listed = link.hasRoom();
        link.released(answered);
        if (link.isSpent()) {
            open.remove(link);
            link.close();
        } else if (!listed && link.hasRoom()) {
            ready.push(link);
        }
    }

    /** Opens connections for the requests that wait, within the limit. One HTTP/2 connection may serve them all. */
    void grow(long waiting) {
        long wanted = Math.min(dialer.multiplexes() ? 1 : waiting, limit - open.size()) - connecting;
        for (long i = 0; i < wanted && !closed; i++) {
            connecting++;
            // The outcome is handled on a later turn, so that a failure at once cannot recurse into here.
            dialer.dial()
                    .onComplete(dialed -> requireNonNull(Vertx.currentContext())
                            .runOnContext(turn -> dialed(dialed.result(), dialed.cause())));
        }
    }

    /** How many connections are being opened. */
    int connecting() {
        return connecting;
    }

    long opened() {
        return opened;
    }

    Future<Void> close() {
        closed = true;
        waiter = null;
        List.copyOf(open).forEach(Link::close);
        return dialer.close();
    }

    private void dialed(@Nullable HttpClientConnection connection, @Nullable Throwable failure) {
        connecting--;
        if (connection != null) {
            adopt(connection);
        } else if (waiter != null && failure != null) {
            waiter.connectFailed(failure);
        }
        if (waiter != null) {
            waiter.retry();
        }
    }

    private void adopt(HttpClientConnection connection) {
        Link link = new Link(connection);
        if (closed) {
            link.close();
            return;
        }
        opened++;
        open.add(link);
        ready.push(link);
        connection.closeHandler(gone -> {
            link.retire();
            open.remove(link);
            ready.remove(link);
        });
    }
}
