package dev.throttlelab.runtime;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.PinOrder;
import dev.throttlelab.api.protocol.ProbeOrder;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.RelayedCall;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.log.CallLog;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.client.HttpRequest;
import io.vertx.ext.web.client.HttpResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.output.CountingOutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Blocking calls to one control agent. A call that fails throws {@link RuntimeFault}. */
public final class AgentClient implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AgentClient.class);
    /** For calls that do no work of their own; an agent that is silent this long is lost. */
    private static final Duration QUICK_CALL_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(5);
    private static final Duration WARMUP_CALL_INTERVAL = Duration.ofMillis(50);
    private static final int MAX_MISSED_HEARTBEATS = 4;
    private static final Duration FIRST_CALL_TIMEOUT = Duration.ofMinutes(2);

    /** The pauses before a call whose connection broke is sent again. */
    private static final List<Duration> RETRY_DELAYS =
            List.of(Duration.ofMillis(20), Duration.ofMillis(200), Duration.ofMillis(800));

    private static final int LARGE_ORDER_BYTES = 1 << 20;
    private static final Object LARGE_ORDERS = new Object();

    private final Session session;
    private final String name;
    private final Endpoint control;
    private final Endpoint peer;
    private final @Nullable String node;
    private final long heartbeat;
    private final Set<Route<?, ?>> called = ConcurrentHashMap.newKeySet();
    private final AtomicInteger missedHeartbeats = new AtomicInteger();
    private final Set<Consumer<Throwable>> pending = ConcurrentHashMap.newKeySet();
    private @Nullable Machine machine;
    private double warmedUpRate;
    private @Nullable PinOrder pinned;
    private volatile boolean lost;

    AgentClient(Session session, String name, Endpoint control, Endpoint peer, @Nullable String node) {
        this.session = session;
        this.name = name;
        this.control = control;
        this.peer = peer;
        this.node = node;
        this.heartbeat = session.vertx.setPeriodic(HEARTBEAT_INTERVAL.toMillis(), tick -> sendHeartbeat());
    }

    public Endpoint peer() {
        return peer;
    }

    public @Nullable String node() {
        return node;
    }

    public <O> O ask(Route<Route.Nothing, O> route) {
        return call(route, Route.Nothing.NOTHING);
    }

    public <I, O> O call(Route<I, O> route, I input) {
        return call(route, input, QUICK_CALL_TIMEOUT);
    }

    public <I, O> O call(Route<I, O> route, I input, Duration timeout) {
        return CallLog.call(LOG, Level.TRACE, route.path() + " on " + this, () -> send(route, input, timeout));
    }

    /** Sends a driver its order. Parallel trials take turns with large ones, so that only one is in memory as JSON. */
    public LoadOrder.Captured prepare(LoadOrder order, Duration timeout) {
        CountingOutputStream size = new CountingOutputStream(OutputStream.nullOutputStream());
        Uncheck.run(() -> Protocol.JSON.writeValue(size, order));
        if (size.getByteCount() < LARGE_ORDER_BYTES) {
            return call(Route.LOAD_PREPARE, order, timeout);
        }
        synchronized (LARGE_ORDERS) {
            return call(Route.LOAD_PREPARE, order, timeout);
        }
    }

    /** Calls a built-in target or a lab, which only agents can reach. */
    public <I, O> O relay(Endpoint agent, Route<I, O> route, I input, Duration timeout) {
        JsonNode reply =
                call(Route.RELAY, new RelayedCall(agent, route.path(), Protocol.JSON.valueToTree(input)), timeout);
        return Protocol.read(reply.toString(), route.out());
    }

    public synchronized Machine machine() {
        if (machine == null) {
            machine = ask(Route.MACHINE);
        }
        return machine;
    }

    /**
     * Warms up the driver's JIT, unless it is warm enough for this rate. Control calls are sent meanwhile, because they
     * share Netty code with the load and would otherwise deoptimize it later.
     */
    public synchronized void warmUp(double rate) {
        if (warmedUpRate == 0 || (rate >= Protocol.HEAVY_RATE && warmedUpRate < Protocol.HEAVY_RATE)) {
            AtomicBoolean unanswered = new AtomicBoolean();
            long calls = session.vertx.setPeriodic(WARMUP_CALL_INTERVAL.toMillis(), tick -> {
                // One at a time, so that a slow agent's heartbeats do not queue behind them.
                if (!unanswered.getAndSet(true)) {
                    post(Route.MACHINE, Route.Nothing.NOTHING, QUICK_CALL_TIMEOUT, null)
                            .onComplete(reply -> unanswered.set(false));
                }
            });
            try {
                call(Route.JIT_WARMUP, rate, FIRST_CALL_TIMEOUT);
            } finally {
                session.vertx.cancelTimer(calls);
            }
            warmedUpRate = rate;
        }
    }

    /** Takes one sample and discards it, the first time only: a probe that has to load its code starts late. */
    public synchronized void warmUp(CgroupLocator cgroup) {
        if (!called.contains(Route.PROBE_REPORT)) {
            call(Route.PROBE_START, ProbeOrder.trial(cgroup, ask(Route.CLOCK), null, Slices.SECONDS));
            call(Route.PROBE_REPORT, new ProbeReport.Request(cgroup, 0, true));
        }
    }

    /** Confines the agent to some CPUs, which it may have to itself; null frees it. */
    public synchronized void pin(@Nullable CpuSet cpus, boolean toItself) {
        PinOrder order = cpus == null ? null : new PinOrder(cpus, toItself);
        if (!Objects.equals(order, pinned)) {
            call(Route.PIN, order == null ? new PinOrder(machine().cpus(), false) : order);
            pinned = order;
        }
    }

    /** Stops its load and sampling. If that fails, the agent counts as lost, and its runtime removes it. */
    public void reset() {
        askUnlessLost(Route.RESET);
    }

    /** Whether a call has gone unanswered. Such an agent is replaced. */
    public boolean isLost() {
        return lost;
    }

    public boolean answers() {
        askUnlessLost(Route.CLOCK);
        return !lost;
    }

    @Override
    public void close() {
        session.vertx.cancelTimer(heartbeat);
    }

    @Override
    public String toString() {
        return name + " at " + peer.host() + ":" + peer.port();
    }

    private <I, O> O send(Route<I, O> route, I input, Duration usual) {
        // A route's first call loads its code, which on a slow or busy machine takes far longer than any later one.
        Duration timeout = called.add(route) ? usual.plus(FIRST_CALL_TIMEOUT) : usual;
        String id = UUID.randomUUID().toString();
        HttpResponse<Buffer> response = null;
        for (int attempt = 0; response == null; attempt++) {
            try {
                response = await(post(route, input, timeout, id), timeout);
            } catch (RuntimeFault e) {
                // An agent that is silent may be stalled, and asking again would only double the wait.
                if (attempt == RETRY_DELAYS.size()
                        || e.getCause() instanceof TimeoutException
                        || missedHeartbeats.get() >= MAX_MISSED_HEARTBEATS) {
                    lost = true;
                    throw e;
                }
                LOG.warn("{} on {} failed, and is sent again: {}", route.path(), this, e.reason());
                Interruption.sleep(RETRY_DELAYS.get(attempt));
            }
        }
        String body = requireNonNullElse(response.bodyAsString(), "");
        if (response.statusCode() != 200) {
            throw new RuntimeFault(
                    body.isEmpty() ? name + " answered " + response.statusCode() + " to " + route.path() : body);
        }
        return Protocol.read(body, route.out());
    }

    private HttpResponse<Buffer> await(Future<HttpResponse<Buffer>> sent, Duration timeout) {
        var reply = sent.toCompletionStage().toCompletableFuture();
        Consumer<Throwable> abort = reply::completeExceptionally;
        pending.add(abort);
        try {
            return Interruption.await(reply, timeout, name + " was lost");
        } finally {
            pending.remove(abort);
        }
    }

    private void askUnlessLost(Route<Route.Nothing, ?> route) {
        try {
            if (!lost) {
                ask(route);
            }
        } catch (RuntimeFault e) {
            lost = true;
        }
    }

    /** Renews the agent's lease. Missed heartbeats also abort pending calls, whose own timeouts may be minutes. */
    private void sendHeartbeat() {
        post(Route.CLOCK, Route.Nothing.NOTHING, QUICK_CALL_TIMEOUT, null)
                .onSuccess(answer -> missedHeartbeats.set(0))
                .onFailure(cause -> {
                    LOG.warn("a heartbeat to {} failed: {}", this, CallLog.causes(cause));
                    if (missedHeartbeats.incrementAndGet() >= MAX_MISSED_HEARTBEATS) {
                        pending.forEach(abort -> abort.accept(new IOException("it has stopped answering")));
                    }
                });
    }

    private <I> Future<HttpResponse<Buffer>> post(Route<I, ?> route, I input, Duration timeout, @Nullable String id) {
        HttpRequest<Buffer> request = session.web.post(control.port(), control.host(), route.path());
        return (id == null ? request : request.putHeader(Protocol.CALL_HEADER, id))
                .putHeader(Protocol.TOKEN_HEADER, session.token())
                .timeout(timeout.plusSeconds(1).toMillis())
                .sendBuffer(Buffer.buffer(Protocol.encode(input)));
    }
}
