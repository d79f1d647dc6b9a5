package dev.throttlelab.agent.load;

import io.netty.buffer.ByteBuf;
import java.util.Map;

/** One open connection. For its event loop alone. */
abstract sealed class Connection permits Http1Connection, Http2Connection {
    /** The most that a response's status line or headers may hold. */
    static final int MAX_HEAD_BYTES = 1 << 20;

    /** Hears what becomes of one request: exactly one of {@link #answered} and {@link #broke}, unless it is given up. */
    interface Listener {
        /** The final response's headers; interim responses are passed over. */
        default void head(Iterable<Map.Entry<String, String>> headers) {}

        /** A piece of the body, valid only during the call. */
        default void body(ByteBuf piece) {}

        /** The response's last byte has arrived. */
        void answered(int status);

        /** Takes whether the connection ended before any byte of the response. */
        void broke(Throwable failure, boolean unanswered);
    }

    private int inFlight;
    private boolean used;
    private boolean retired;

    /** Writes a request, and returns what gives it up. */
    abstract Runnable send(OutboundRequest message, Listener listener);

    /** How many requests it can carry at once. */
    abstract long capacity();

    abstract void whenClosed(Runnable action);

    abstract void close();

    void taken() {
        inFlight++;
    }

    void released(boolean answered) {
        inFlight--;
        used |= answered;
    }

    boolean hasRoom() {
        return !retired && inFlight < capacity();
    }

    boolean isSpent() {
        return retired && inFlight == 0;
    }

    boolean wasUsed() {
        return used;
    }

    /** Takes no more requests. */
    void retire() {
        retired = true;
    }
}
