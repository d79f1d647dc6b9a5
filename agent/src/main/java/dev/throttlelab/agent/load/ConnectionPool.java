package dev.throttlelab.agent.load;

import io.vertx.core.Future;
import io.vertx.core.internal.ContextInternal;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One event loop's connections to one replica. They outlast the warm-up, and the most recently used goes first. */
final class ConnectionPool {
    /** Whoever waits for connections. */
    interface Waiter {
        /** A connection has room, or there is room for another connection. */
        void retry();

        void connectFailed(Throwable failure);
    }

    private final ContextInternal loop;
    private final Connector dialer;
    private final int limit;
    private final long descriptors;
    private final Set<Connection> open = new HashSet<>();
    private final Deque<Connection> ready = new ArrayDeque<>();
    private @Nullable Waiter waiter;
    private int connecting;
    private long opened;
    private boolean closed;

    /** Takes how many connections the plan allows it, and how many file descriptors it can have. */
    ConnectionPool(ContextInternal loop, Connector dialer, int limit, long descriptors) {
        this.loop = loop;
        this.dialer = dialer;
        this.limit = limit;
        this.descriptors = descriptors;
    }

    void serve(Waiter next) {
        waiter = next;
    }

    /** A connection with room for one more request, now counted as in flight on it. */
    @Nullable
    Connection take() {
        for (Connection link = ready.poll(); link != null; link = ready.poll()) {
            if (link.hasRoom()) {
                link.taken();
                if (link.hasRoom()) {
                    ready.push(link);
                }
                return link;
            }
        }
        return null;
    }

    void give(Connection link, boolean answered) {
        boolean listed = link.hasRoom();
        link.released(answered);
        if (link.isSpent()) {
            open.remove(link);
            link.close();
        } else if (!listed && link.hasRoom()) {
            ready.push(link);
        }
    }

    /**
     * Opens connections for the requests that wait, within the limit; one HTTP/2 connection may serve them all.
     * Returns false when it lacks the file descriptors for them.
     */
    boolean grow(long waiting) {
        long wanted = Math.min(open.size() + (dialer.multiplexes() ? 1 : waiting), limit);
        while (!closed && open.size() + connecting < Math.min(wanted, descriptors)) {
            connecting++;
            dialer.connect(loop)
                    .onSuccess(this::adopt)
                    // On a later turn, so that a failure at once cannot recurse into here.
                    .onComplete(dialed -> loop.runOnContext(turn -> dialed(dialed.result(), dialed.cause())));
        }
        return wanted <= descriptors;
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
        List.copyOf(open).forEach(Connection::close);
        return dialer.close();
    }

    private void adopt(Connection link) {
        opened++;
        link.whenClosed(() -> {
            link.retire();
            open.remove(link);
            ready.remove(link);
        });
    }

    private void dialed(@Nullable Connection link, @Nullable Throwable failure) {
        connecting--;
        if (link != null && !closed && link.hasRoom()) {
            open.add(link);
            ready.push(link);
        } else {
            if (link != null) {
                link.close();
            }
            if (waiter != null) {
                waiter.connectFailed(failure != null ? failure : new IOException("the server took no request"));
            }
        }
        if (waiter != null) {
            waiter.retry();
        }
    }
}
