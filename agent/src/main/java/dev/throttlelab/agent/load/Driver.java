package dev.throttlelab.agent.load;

import dev.throttlelab.agent.os.EventLoops;
import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.agent.os.VertxInternals;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.ReadinessCheck;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;

/** The event loops that send load, kept for a whole run so that their code stays compiled. Its methods block. */
public final class Driver implements AutoCloseable {
    private static final Duration READY_TIMEOUT = Duration.ofSeconds(5);

    private final Vertx vertx = EventLoops.start(Runtime.getRuntime().availableProcessors() + 1);

    /** For single exchanges, so that a renewed setup never holds up a loop that sends load. */
    private final Context aside = VertxInternals.newLoop(vertx);

    private final List<Context> loops = new ArrayList<>();
    private final ExecutorService encoder = Executors.newSingleThreadExecutor();
    private volatile List<Integer> ownCpus = List.of();

    public Driver() {
        aside.runOnContext(ignored -> Threads.wakePromptly());
    }

    /** Names CPUs on which nothing else of a trial runs. Loads that are prepared afterwards keep one awake for each loop. */
    public void setOwnCpus(List<Integer> cpus) {
        ownCpus = cpus;
    }

    List<Integer> ownCpus() {
        return ownCpus;
    }

    /** Sends the order's setup requests and returns its load, not yet started. */
    public LoadSession prepare(LoadOrder order) {
        return prepare(order, new SessionSecrets());
    }

    /** Adds the tokens and cookies that the load gets to {@code secrets}, also if its setup fails. */
    public LoadSession prepare(LoadOrder order, SessionSecrets secrets) {
        return new LoadSession(this, order, secrets, Runtime.getRuntime().availableProcessors());
    }

    /** Checks once whether a server is ready. */
    public ReadinessCheck.Reply checkReady(ReadinessCheck check) {
        String path = check.path();
        Endpoint endpoint = check.endpoint();
        try {
            if (path != null) {
                Map<String, String> headers = check.host() == null ? Map.of() : Map.of("Host", check.host());
                String service = ReadinessCheck.healthService(path);
                if (service != null) {
                    return GrpcHealth.check(this, endpoint, service, headers, READY_TIMEOUT);
                }
                try (var reply = fetch(endpoint, LoadOrder.Request.of("GET", path, headers, null), READY_TIMEOUT)) {
                    int status = reply.status();
                    return new ReadinessCheck.Reply(
                            status >= 200 && status < 400 ? null : path + " answers " + status, false);
                }
            }
            Optional<String> refusal =
                    Connector.refusal(Connector.resolve(endpoint).get(0));
            if (refusal.isEmpty() && endpoint.tls() != null) {
                exchange(endpoint, READY_TIMEOUT, Future::succeededFuture);
            }
            return new ReadinessCheck.Reply(refusal.orElse(null), false);
        } catch (CompletionException e) {
            if (FailureClassifier.isClientRejected(e)) {
                return new ReadinessCheck.Reply(
                        "it wants a client certificate that it trusts (" + FailureClassifier.describe(e)
                                + "); set load.tls.cert and load.tls.key",
                        true);
            }
            if (FailureClassifier.isUntrusted(e)) {
                return new ReadinessCheck.Reply(
                        "its certificate is not accepted (" + FailureClassifier.describe(e)
                                + "); set load.tls.ca, load.tls.server_name or load.tls.insecure",
                        true);
            }
            return new ReadinessCheck.Reply(
                    FailureClassifier.describe(e),
                    FailureClassifier.ofConnecting(e).equals("protocol"));
        }
    }

    /** One control call to another agent, whose failure is thrown with its own message. */
    public String call(Endpoint agent, String token, String path, Object input, Duration timeout) {
        var request = LoadOrder.Request.of("POST", path, Map.of(Protocol.TOKEN_HEADER, token), Protocol.encode(input));
        try (var reply = fetch(agent, request, timeout)) {
            String body = reply.content().text();
            if (reply.status() != 200) {
                throw new IllegalStateException(body.isEmpty() ? "status " + reply.status() + " from " + path : body);
            }
            return body;
        } catch (CompletionException | ReceivedResponse.UnreadableBody e) {
            throw new IllegalStateException(
                    "the agent at " + agent.host() + " does not answer: " + FailureClassifier.describe(e), e);
        }
    }

    @Override
    public void close() {
        vertx.close().await();
        encoder.shutdown();
    }

    ResponseCollector.Collected fetch(Endpoint endpoint, LoadOrder.Request request, Duration timeout) {
        return fetch(
                endpoint,
                new RequestFactory(request, endpoint, Map.of(), Scope.EMPTY, null).message(Scope.EMPTY),
                timeout);
    }

    /** Sends one request on a new connection. Throws {@link CompletionException} unless a whole response arrives. */
    ResponseCollector.Collected fetch(Endpoint endpoint, OutboundRequest message, Duration timeout) {
        return exchange(endpoint, timeout, connection -> {
            ResponseCollector collector = new ResponseCollector();
            connection.send(message, collector);
            return collector.reply();
        });
    }

    Connector connector(Endpoint endpoint, Duration timeout) {
        return new Connector(vertx, endpoint, timeout, true);
    }

    synchronized List<Context> loops(int count) {
        while (loops.size() < count) {
            Context loop = VertxInternals.newLoop(vertx);
            loop.runOnContext(ignored -> Threads.wakePromptly());
            loops.add(loop);
        }
        return List.copyOf(loops.subList(0, count));
    }

    Executor encoder() {
        return encoder;
    }

    String transport() {
        return vertx.isNativeTransportEnabled() ? "epoll" : "nio";
    }

    /** Runs work on a loop and waits for its outcome; a failure is thrown as {@link CompletionException}. */
    static <T> T await(Context loop, Supplier<Future<T>> work, Duration timeout) {
        Promise<Void> onLoop = VertxInternals.promise(loop);
        Future<T> outcome = onLoop.future().compose(ignored -> work.get());
        loop.runOnContext(ignored -> onLoop.complete());
        return outcome.timeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                .recover(failure -> Future.failedFuture(
                        failure instanceof TimeoutException
                                ? new TimeoutException("no answer in " + timeout.toSeconds() + " s")
                                : failure))
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    private <T> T exchange(Endpoint endpoint, Duration timeout, Function<Connection, Future<T>> action) {
        Connector connector = new Connector(vertx, endpoint, timeout, false);
        try {
            return await(aside, () -> connector.connect(aside).compose(action), timeout);
        } finally {
            connector.close();
        }
    }
}
