package dev.throttlelab.agent.load;

import io.vertx.core.Context;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One event loop's connections to one replica. They stay open after the warm-up. Those of HTTP/1.1 are reused newest first, and those of HTTP/2 take turns. */
final class ConnectionPool {

    /** A server gives a connection to one thread, so with a single one it could use only one CPU. */
    private static final int MULTIPLEXED = 16;

    private final Context loop;
    private final Connector connector;
    private final int limit;
    private final long descriptors;
    private final Set<Connection> open = new HashSet<>();
    private final Deque<Connection> ready = new ArrayDeque<>();
    private @Nullable RequestSender waiter;
    private int connecting;
    private long opened;
    private boolean closed;

    /** Whether a multiplexing pool may be short of connections, as after its first has opened or one has closed. */
    private boolean depleted;

    /** The plan allows the pool {@code limit} connections, and the process can spare it {@code descriptors}. */
    ConnectionPool(Context loop, Connector connector, int limit, long descriptors) {
        this.loop = loop;
        this.connector = connector;
        this.limit = limit;
        this.descriptors = descriptors;
    }

    void setWaiter(RequestSender next) {
        waiter = next;
    }

    /** Reserves room for one request on a connection, or returns null if none has room. */
    @Nullable
    Connection acquire() {
        for (Connection connection = ready.poll(); connection != null; connection = ready.poll()) {
            if (connection.hasRoom()) {
                connection.acquired();
                if (connection.hasRoom()) {
                    ready.addLast(connection);
                }
                if (depleted) {
                    depleted = false;
                    openUpTo(Math.min(MULTIPLEXED, limit));
                }
                return connection;
            }
        }
        return null;
    }

    void release(Connection connection, boolean answered) {
        boolean listed = connection.hasRoom();
        connection.released(answered);
        if (connection.isDrained()) {
            open.remove(connection);
            connection.close();
        } else if (!listed && connection.hasRoom()) {
            ready.push(connection);
        }
    }

    /**
     * Opens connections for the requests that wait, within the limit; one more HTTP/2 connection may serve them all.
     * Returns false when it lacks the file descriptors for them.
     */
    boolean grow(long waiting) {
        long wanted = Math.min(open.size() + (connector.multiplexes() ? 1 : waiting), limit);
        openUpTo(wanted);
        depleted = connector.multiplexes();
        return wanted <= descriptors;
    }

    private void openUpTo(long wanted) {
        while (!closed && open.size() + connecting < Math.min(wanted, descriptors)) {
            connecting++;
            connector
                    .connect(loop)
                    .onSuccess(this::track)
                    // Deferred, so that an immediate failure cannot recurse into this method.
                    .onComplete(done -> loop.runOnContext(ignored -> onConnect(done.result(), done.cause())));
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
        if (waiter != null) {
            waiter.finish();
        }
        waiter = null;
        List.copyOf(open).forEach(Connection::close);
        return connector.close();
    }

    private void track(Connection connection) {
        opened++;
        connection.whenClosed(() -> {
            connection.retire();
            open.remove(connection);
            ready.remove(connection);
            depleted = connector.multiplexes();
        });
    }

    private void onConnect(@Nullable Connection connection, @Nullable Throwable failure) {
        connecting--;
        if (connection != null && !closed && connection.hasRoom()) {
            open.add(connection);
            ready.push(connection);
        } else {
            if (connection != null) {
                connection.close();
            }
            if (waiter != null) {
                waiter.connectFailed(failure != null ? failure : new IOException("the server accepted no request"));
            }
        }
        if (waiter != null) {
            waiter.sendQueued();
        }
    }
}
