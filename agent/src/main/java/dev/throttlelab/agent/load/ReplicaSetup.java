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

/**
 * Sends one replica the requests that go before the warm-up, such as a login, and holds the values and cookies that they
 * got. If the order says so, it repeats them as a new user, and the load goes on with the old ones until all have
 * succeeded. No message quotes a response, which may hold secrets.
 */
final class ReplicaSetup implements AutoCloseable {
    /** A login on a cold, throttled service can take far longer than a request under load may. */
    private static final Duration MIN_TIMEOUT = Duration.ofSeconds(30);

    /** A shorter cookie is a setting, such as a language, and hiding it would garble a log. */
    private static final int MIN_SECRET_LENGTH = 8;

    private final Driver driver;
    private final Endpoint endpoint;
    private final LoadOrder order;
    private final Map<String, String> nameBySecret = new ConcurrentHashMap<>();
    private final Map<String, Long> failedRenewals = new ConcurrentHashMap<>();
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, Threads.daemons("setup"), new ThreadPoolExecutor.DiscardPolicy());
    private volatile Scope scope = Scope.EMPTY;
    private Future<?> expiry = CompletableFuture.completedFuture(null);

    ReplicaSetup(Driver driver, Endpoint endpoint, LoadOrder order) {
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

    /** All that was ever captured or set as a cookie, also by a renewal that failed later. */
    Map<String, String> nameBySecret() {
        return nameBySecret;
    }

    /** Counts by message. */
    Map<String, Long> failedRenewals() {
        return failedRenewals;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A renewal records its own failure.
    private void renewAfter(long beganNanos) {
        if (order.setupEveryNanos() > 0) {
            timer.schedule(this::renew, beganNanos + order.setupEveryNanos() - System.nanoTime(), TimeUnit.NANOSECONDS);
        }
    }

    private void renew() {
        long began = System.nanoTime();
        try {
            share(send());
        } catch (RuntimeException e) {
            String message = e instanceof IllegalStateException ? e.getMessage() : null;
            failedRenewals.merge(message != null ? message : e.getClass().getName(), 1L, Long::sum);
        }
        renewAfter(began);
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
            cookies.nameByValue().forEach((value, name) -> {
                if (value.length() >= MIN_SECRET_LENGTH) {
                    nameBySecret.putIfAbsent(value, "cookie " + name);
                }
            });
            if (!factory.accepts(reply.status())) {
                throw new IllegalStateException(prefix + "got " + GrpcStatus.describe(reply.status()));
            }
            Optional<String> miss = factory.checker().firstMiss(reply.content(), before);
            if (miss.isPresent()) {
                throw new IllegalStateException(prefix + "failed its check: " + miss.get());
            }
            Map<String, String> captures = new HashMap<>(before.fromSetup());
            captures.putAll(factory.captures().from(reply.content(), message.target()));
            request.captures().keySet().forEach(name -> nameBySecret.put(requireNonNull(captures.get(name)), name));
            return before.withSetup(captures, cookies);
        } catch (Captures.Miss e) {
            throw new IllegalStateException(prefix + e.getMessage());
        } catch (CompletionException e) {
            throw new IllegalStateException(prefix + "failed: " + FailureClassifier.describe(e));
        }
    }
}
