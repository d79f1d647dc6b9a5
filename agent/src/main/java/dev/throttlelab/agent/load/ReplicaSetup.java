package dev.throttlelab.agent.load;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.grpc.GrpcStatus;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends one replica the requests that go before the warm-up, such as a login, and holds the values and cookies that they
 * got. If the order says so, it repeats them as a new user, and the load goes on with the old ones until all have
 * succeeded. No message quotes a response, which may hold secrets.
 */
final class ReplicaSetup implements AutoCloseable {
    /** A login on a cold, throttled service can take far longer than a request under load may. */
    private static final Duration MIN_TIMEOUT = Duration.ofSeconds(30);

    /** However often the setup is repeated, a renewal may take this long before it counts as hanging. */
    private static final long MIN_PATIENCE_NANOS = 1_000_000_000;

    /** The wait after a failed renewal. It doubles with each further failure, up to the time between renewals. */
    private static final long FIRST_RETRY_NANOS = 250_000_000;

    private final Driver driver;
    private final Endpoint endpoint;
    private final LoadOrder order;
    private final SessionSecrets secrets;
    private final Map<String, Long> failedRenewals = new ConcurrentHashMap<>();
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, Threads.daemons("setup"), new ThreadPoolExecutor.DiscardPolicy());
    private volatile Scope scope = Scope.EMPTY;

    /** Null unless a renewal is under way. */
    private volatile @Nullable Long renewingSinceNanos;

    private Future<?> expiry = CompletableFuture.completedFuture(null);

    ReplicaSetup(Driver driver, Endpoint endpoint, LoadOrder order, SessionSecrets secrets) {
        this.secrets = secrets;
        this.driver = driver;
        this.endpoint = endpoint;
        this.order = order;
        timer.setRemoveOnCancelPolicy(true);
    }

    /** Sends the requests for the first time, and throws {@link IllegalStateException} if one fails. */
    void start() {
        long began = System.nanoTime();
        share(send());
        renewAfter(began);
    }

    /** Any thread may call this. */
    Scope scope() {
        return scope;
    }

    SessionSecrets secrets() {
        return secrets;
    }

    /** Counts by message. A renewal that hangs is among them, though it may yet succeed. */
    Map<String, Long> failedRenewals() {
        Map<String, Long> failed = new HashMap<>(failedRenewals);
        Long since = renewingSinceNanos;
        long patience = Math.min(order.timeoutNanos(), Math.max(MIN_PATIENCE_NANOS, order.setupEveryNanos()));
        if (since != null && System.nanoTime() - since > patience) {
            failed.put("the setup was still waiting for an answer when the window ended", 1L);
        }
        return failed;
    }

    void forgetFailedRenewals() {
        failedRenewals.clear();
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private void renewAfter(long beganNanos) {
        if (order.setupEveryNanos() > 0) {
            renewIn(beganNanos + order.setupEveryNanos() - System.nanoTime(), FIRST_RETRY_NANOS);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A renewal records its own failure.
    private void renewIn(long nanos, long retryNanos) {
        timer.schedule(() -> renew(Math.min(retryNanos, order.setupEveryNanos())), nanos, TimeUnit.NANOSECONDS);
    }

    private void renew(long retryNanos) {
        long began = System.nanoTime();
        renewingSinceNanos = began;
        try {
            share(send());
            renewAfter(began);
        } catch (RuntimeException e) {
            String message = e instanceof IllegalStateException ? e.getMessage() : null;
            failedRenewals.merge(message != null ? message : e.getClass().getName(), 1L, Long::sum);
            renewIn(retryNanos, 2 * retryNanos);
        }
        renewingSinceNanos = null;
    }

    /** Fixed requests are encoded with the cookies once, so the jar itself is replaced whenever one expires. */
    private synchronized void share(Scope got) {
        scope = got.withSetup(got.fromSetup(), got.cookies().forSharing());
        expiry.cancel(false);
        long nanos = scope.cookies().nanosUntilExpiry();
        if (nanos != CookieJar.NEVER) {
            expiry = timer.schedule(() -> share(got), nanos, TimeUnit.NANOSECONDS);
        }
    }

    private Scope send() {
        Map<String, Function<Scope, String>> variables = Variables.of(order);
        Scope got = Scope.EMPTY.drawing(order.window().seed(), 0);
        for (LoadOrder.Request request : order.setup()) {
            if (timer.isShutdown()) {
                break;
            }
            got = send(request, new RequestFactory(request, endpoint, variables, got, order.descriptors()), got);
        }
        return got;
    }

    private Scope send(LoadOrder.Request request, RequestFactory factory, Scope before) {
        Duration timeout = Duration.ofNanos(Math.max(order.timeoutNanos(), MIN_TIMEOUT.toNanos()));
        String prefix = "the setup request '" + request.name() + "' ";
        OutboundRequest message = factory.message(before);
        try (ResponseCollector.Collected reply = driver.fetch(endpoint, message, timeout)) {
            reply.content().readAs(factory.codec());
            CookieJar cookies = before.cookies()
                    .with(reply.content().headers("Set-Cookie"), factory.cookieHost(message), message.target());
            secrets.addCookies(cookies);
            if (!factory.accepts(reply.status())) {
                throw new IllegalStateException(prefix + "got " + GrpcStatus.describe(reply.status()));
            }
            noteCaptures(request, reply.content(), message.target());
            Optional<String> miss = factory.checker().firstMiss(reply.content(), before);
            if (miss.isPresent()) {
                throw new IllegalStateException(prefix + "failed its check: " + miss.get());
            }
            Map<String, String> captures = new HashMap<>(before.fromSetup());
            captures.putAll(factory.captures().from(reply.content(), message.target()));
            return before.withSetup(captures, cookies);
        } catch (Captures.Miss e) {
            throw new IllegalStateException(prefix + e.getMessage());
        } catch (CompletionException e) {
            throw new IllegalStateException(prefix + "failed: " + FailureClassifier.describe(e));
        }
    }

    /** Each by itself, since a token is a secret even if a check or another capture then fails the setup. */
    private void noteCaptures(LoadOrder.Request request, ReceivedResponse response, String target) {
        request.captures().forEach((name, capture) -> {
            try {
                Map<String, String> found = new Captures(Map.of(name, capture)).from(response, target);
                secrets.addCapture(name, requireNonNull(found.get(name)));
            } catch (Captures.Miss ignored) {
                // The setup meets this again, and fails.
            }
        });
    }
}
