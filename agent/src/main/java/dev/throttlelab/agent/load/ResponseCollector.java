package dev.throttlelab.agent.load;

import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Map;

/** Keeps one whole response outside the load: for setup, readiness and calls to other agents. */
final class ResponseCollector implements Connection.Listener {
    /** A response that has ended. Whoever gets it closes it. */
    record Collected(int status, ReceivedResponse content) implements AutoCloseable {
        @Override
        public void close() {
            content.close();
        }
    }

    private final Promise<Collected> reply = Promise.promise();
    private final ReceivedResponse response = new ReceivedResponse();

    Future<Collected> reply() {
        return reply.future();
    }

    @Override
    public void onHeaders(Iterable<Map.Entry<String, String>> received) {
        response.addHeaders(received);
    }

    @Override
    public void onTrailers(Iterable<Map.Entry<String, String>> trailers) {
        response.addHeaders(trailers);
    }

    @Override
    public void onBody(ByteBuf piece) {
        response.append(piece);
    }

    @Override
    public void onEnd(int status) {
        reply.tryComplete(new Collected(status, response));
    }

    @Override
    public void onFailure(Throwable failure, boolean unanswered) {
        response.close();
        reply.tryFail(failure);
    }
}
