package dev.throttlelab.agent.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.agent.os.VertxInternals;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.Route;
import io.netty.buffer.ByteBufInputStream;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.io.InputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Refuses a control call without the run's token before reading its body, and runs the others off the event loop. */
public final class ControlRouter {
    private static final int REMEMBERED_CALLS = 8;

    private final Vertx vertx;
    private final byte[] token;
    private final Map<String, Action<InputStream, String>> actions = new HashMap<>();
    /** The latest calls' replies by id, oldest first. Only the event loop uses it. */
    private final Map<String, Future<String>> replies = new LinkedHashMap<>();

    private volatile long lastCallNanos = System.nanoTime();

    /** What a route does. It may block; what it throws is sent back as the cause of failure. */
    public interface Action<I, O> {
        O apply(I input) throws Exception;
    }

    /** What a route without a reply does. */
    public interface Command<I> {
        void accept(I input) throws Exception;
    }

    public ControlRouter(Vertx vertx, String token) {
        this.vertx = vertx;
        this.token = token.getBytes(UTF_8);
    }

    public <I, O> ControlRouter on(Route<I, O> route, Action<I, O> action) {
        actions.put(route.path(), body -> Protocol.write(action.apply(Protocol.read(body, route.in()))));
        return this;
    }

    public <I> ControlRouter onCommand(Route<I, Route.Nothing> route, Command<I> command) {
        return on(route, input -> {
            command.accept(input);
            return Route.Nothing.NOTHING;
        });
    }

    /** How long since the last call that carried the token. */
    public Duration timeSinceLastCall() {
        return Duration.ofNanos(System.nanoTime() - lastCallNanos);
    }

    public void handle(HttpServerRequest request) {
        String given = request.getHeader(Protocol.TOKEN_HEADER);
        if (given == null || !MessageDigest.isEqual(token, given.getBytes(UTF_8))) {
            request.response().setStatusCode(401).end();
            return;
        }
        lastCallNanos = System.nanoTime();
        Action<InputStream, String> action = actions.get(request.path());
        if (action == null) {
            request.response()
                    .setStatusCode(404)
                    .end("there is no route " + request.path()
                            + "; do the agent and the controller come from one build?");
            return;
        }
        request.body()
                .compose(body -> once(
                        request.getHeader(Protocol.CALL_HEADER),
                        () -> action.apply(new ByteBufInputStream(VertxInternals.bytes(body)))))
                .onSuccess(reply -> request.response().end(reply))
                .onFailure(failure ->
                        request.response().setStatusCode(Protocol.FAILED).end(cause(failure)));
    }

    private Future<String> once(@Nullable String id, Callable<String> call) {
        if (id == null) {
            return vertx.executeBlocking(call, false);
        }
        Future<String> reply = replies.computeIfAbsent(id, key -> vertx.executeBlocking(call, false));
        if (replies.size() > REMEMBERED_CALLS) {
            replies.remove(replies.keySet().iterator().next());
        }
        return reply;
    }

    private static String cause(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        return cause instanceof IllegalStateException && cause.getMessage() != null
                ? cause.getMessage()
                : cause.toString();
    }
}
