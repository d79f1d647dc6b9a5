package dev.throttlelab.agent.load;

import io.netty.buffer.ByteBuf;
import java.util.Map;

/** One open connection. Only its event loop may use it. */
abstract sealed class Connection permits Http1Connection, Http2Connection {
    /** The most that a response's status line or headers may hold. */
    static final int MAX_HEAD_BYTES = 1 << 20;

    /** Receives one response. Unless cancelled, it gets exactly one of {@link #onEnd} and {@link #onFailure}. */
    interface Listener {
        /** If not, it may be told only of the end. */
        default boolean needsContent() {
            return true;
        }

        /** Whether the response must be exactly one gRPC message. */
        default boolean isUnaryCall() {
            return false;
        }

        /** The final response's headers; interim responses are skipped. */
        default void onHeaders(Iterable<Map.Entry<String, String>> headers) {}

        /** A piece of the body, valid only during the call. */
        default void onBody(ByteBuf piece) {}

        /** The trailers of a gRPC reply. */
        default void onTrailers(Iterable<Map.Entry<String, String>> trailers) {}

        /** The response's last byte has arrived. The status of a gRPC reply is gRPC's own. */
        void onEnd(int status);

        /** With {@code unanswered}, the connection ended before any byte of the response. */
        void onFailure(Throwable failure, boolean unanswered);

        /** In place of {@link #onFailure}: the server has said that it did not act on the request. */
        default void onRefused(Throwable failure) {
            onFailure(failure, true);
        }
    }

    private int inFlight;
    private boolean used;
    private boolean retired;

    /** Writes a request, and returns an action that cancels it. */
    abstract Runnable send(OutboundRequest message, Listener listener);

    /** How many requests it can carry at once. */
    abstract long capacity();

    abstract void whenClosed(Runnable action);

    abstract void close();

    void acquired() {
        inFlight++;
    }

    void released(boolean answered) {
        inFlight--;
        used |= answered;
    }

    boolean hasRoom() {
        return !retired && inFlight < capacity();
    }

    boolean isDrained() {
        return retired && inFlight == 0;
    }

    boolean wasUsed() {
        return used;
    }

    /** Stops it from accepting more requests. */
    void retire() {
        retired = true;
    }
}
