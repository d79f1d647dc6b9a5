package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import java.util.Map;

/** Keeps one whole response, for the few requests whose content matters: setup, readiness and calls to other agents. */
final class ResponseCollector implements Connection.Listener {
    private static final int MAX_BODY_BYTES = 128 << 20;

    private final Promise<Driver.Reply> reply = Promise.promise();
    private final MultiMap headers = MultiMap.caseInsensitiveMultiMap();
    private final ByteBuf body = Unpooled.buffer(1024, MAX_BODY_BYTES);

    Future<Driver.Reply> reply() {
        return reply.future();
    }

    @Override
    public void onHeaders(Iterable<Map.Entry<String, String>> received) {
        received.forEach(header -> headers.add(header.getKey(), header.getValue()));
    }

    @Override
    public void onBody(ByteBuf piece) {
        if (piece.readableBytes() > body.maxWritableBytes()) {
            reply.tryFail("the response is larger than " + (MAX_BODY_BYTES >> 20) + " MB");
        } else {
            body.writeBytes(piece);
        }
    }

    @Override
    public void onEnd(int status) {
        reply.tryComplete(new Driver.Reply(status, headers, body.toString(UTF_8)));
    }

    @Override
    public void onFailure(Throwable failure, boolean unanswered) {
        reply.tryFail(failure);
    }
}
