package dev.throttlelab.runtime;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.ProbeOrder;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.RelayedCall;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.log.CallLog;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.client.HttpResponse;
import io.vertx.ext.web.client.WebClient;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Blocking calls to one control agent. A call that fails throws {@link RuntimeFault}. */
public final class AgentClient implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AgentClient.class);
    /** For calls that do no work of their own; an agent that is silent this long is lost. */
    public static final Duration QUICK_CALL_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration HEARTBEAT = Duration.ofSeconds(5);
    private static final Duration REHEARSAL_CALLS = Duration.ofMillis(50);
    private static final int MISSED_BEATS = 4;
    private static final Duration FIRST_CALL = Duration.ofMinutes(2);

    private final Vertx vertx;
    private final WebClient web;
    private final String token;
    private final String name;
    private final Endpoint control;
    private final Endpoint peer;
    private final @Nullable String node;
    private final long heartbeat;
    private final Set<Route<?, ?>> called = ConcurrentHashMap.newKeySet();
    private final AtomicInteger missedBeats = new AtomicInteger();
    private final Set<Consumer<Throwable>> pending = ConcurrentHashMap.newKeySet();
    private @Nullable Machine machine;
    private double rehearsedRate;
    private @Nullable CpuSet pinned;
    private volatile boolean lost;

    AgentClient(
            Vertx vertx,
            WebClient web,
            String token,
            String name,
            Endpoint control,
            Endpoint peer,
            @Nullable String node) {
        this.vertx = vertx;
        this.web = web;
        this.token = token;
        this.name = name;
        this.control = control;
        this.peer = peer;
        this.node = node;
        this.heartbeat = vertx.setPeriodic(HEARTBEAT.toMillis(), beat -> beat());
    }

    public Endpoint peer() {
        return peer;
    }

    public @Nullable String node() {
        return node;
    }

    public <O> O ask(Route<Route.Nothing, O> route) {
        return call(route, Route.Nothing.NOTHING, QUICK_CALL_TIMEOUT);
    }

    public <I, O> O call(Route<I, O> route, I input, Duration timeout) {
        return CallLog.call(LOG, Level.TRACE, route.path() + " on " + this, () -> send(route, input, timeout));
    }

    @Override
    public String toString() {
        return name + " at " + peer.host() + ":" + peer.port();
    }

    private <I, O> O send(Route<I, O> route, I input, Duration usual) {
        // A route's first call loads its code, which on a slow or busy machine takes far longer than any later one.
        Duration timeout = called.add(route) ? usual.plus(FIRST_CALL) : usual;
        HttpResponse<Buffer> response;
        CompletableFuture<HttpResponse<Buffer>> reply =
                post(route, input, timeout).toCompletionStage().toCompletableFuture();
        Consumer<Throwable> abort = reply::completeExceptionally;
        pending.add(abort);
        try {
            response = Interruption.await(reply, timeout, name + " was lost");
        } catch (RuntimeFault e) {
            lost = true;
            throw e;
        } finally {
            pending.remove(abort);
        }
        String body = requireNonNullElse(response.bodyAsString(), "");
        if (response.statusCode() != 200) {
            throw new RuntimeFault(
                    body.isEmpty() ? name + " answered " + response.statusCode() + " to " + route.path() : body);
        }
        return Protocol.read(body, route.out());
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
     * Warms the driver up, unless it is warm enough for this rate already. It is called upon meanwhile: control calls
     * pass through the same Netty code as the load, and would undo whatever had been compiled without them.
     */
    public synchronized void warmUp(double rate) {
        if (rehearsedRate == 0 || (rate >= Protocol.HEAVY_RATE && rehearsedRate < Protocol.HEAVY_RATE)) {
            AtomicBoolean unanswered = new AtomicBoolean();
            long calls = vertx.setPeriodic(REHEARSAL_CALLS.toMillis(), tick -> {
                // One at a time, so that a slow agent's heartbeats do not queue behind them.
                if (!unanswered.getAndSet(true)) {
                    post(Route.MACHINE, Route.Nothing.NOTHING, QUICK_CALL_TIMEOUT)
                            .onComplete(reply -> unanswered.set(false));
                }
            });
            try {
                call(Route.JIT_WARMUP, rate, FIRST_CALL);
            } finally {
                vertx.cancelTimer(calls);
            }
            rehearsedRate = rate;
        }
    }

    /** Samples once for nothing, unless it has before: a probe that had to load its code would open its window late. */
    public synchronized void warmUp(CgroupLocator watch) {
        if (!called.contains(Route.PROBE_REPORT)) {
            call(Route.PROBE_START, new ProbeOrder(watch, ask(Route.CLOCK), null), QUICK_CALL_TIMEOUT);
            call(Route.PROBE_REPORT, watch, QUICK_CALL_TIMEOUT);
        }
    }

    /** Confines the agent to some CPUs; null frees it. */
    public synchronized void pin(@Nullable CpuSet cpus) {
        if (!Objects.equals(cpus, pinned)) {
            call(Route.PIN, cpus == null ? machine().cpus() : cpus, QUICK_CALL_TIMEOUT);
            pinned = cpus;
        }
    }

    /** Stops its load and sampling. One that cannot be told so counts as lost, and its runtime removes it. */
    public void reset() {
        try {
            if (!lost) {
                ask(Route.RESET);
            }
        } catch (RuntimeFault e) {
            lost = true;
        }
    }

    /** Whether a call has gone unanswered. Such an agent is replaced, never trusted again. */
    public boolean isLost() {
        return lost;
    }

    /** Whether it can serve another trial. */
    public boolean answers() {
        try {
            if (!lost) {
                ask(Route.CLOCK);
            }
        } catch (RuntimeFault e) {
            lost = true;
        }
        return !lost;
    }

    @Override
    public void close() {
        vertx.cancelTimer(heartbeat);
    }

    /** Renews the lease. A call that may take minutes ends early once the agent has stopped answering these. */
    private void beat() {
        post(Route.CLOCK, Route.Nothing.NOTHING, QUICK_CALL_TIMEOUT)
                .onSuccess(answer -> missedBeats.set(0))
                .onFailure(cause -> {
                    LOG.warn("a heartbeat to {} failed: {}", this, CallLog.causes(cause));
                    if (missedBeats.incrementAndGet() >= MISSED_BEATS) {
                        pending.forEach(abort -> abort.accept(new IOException("it has stopped answering")));
                    }
                });
    }

    private <I> Future<HttpResponse<Buffer>> post(Route<I, ?> route, I input, Duration timeout) {
        return web.post(control.port(), control.host(), route.path())
                .putHeader(Protocol.TOKEN_HEADER, token)
                .timeout(timeout.plusSeconds(1).toMillis())
                .sendBuffer(Buffer.buffer(Protocol.write(input)));
    }
}
