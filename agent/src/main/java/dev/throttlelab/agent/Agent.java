package dev.throttlelab.agent;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.agent.control.AgentService;
import dev.throttlelab.agent.control.ControlRouter;
import dev.throttlelab.agent.control.StdioProxy;
import dev.throttlelab.agent.lab.Lab;
import dev.throttlelab.agent.load.Driver;
import dev.throttlelab.agent.load.JitWarmup;
import dev.throttlelab.agent.os.EventLoops;
import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.OrphanWatchdog;
import dev.throttlelab.agent.serve.BurnEndpoint;
import dev.throttlelab.api.lab.LabKind;
import dev.throttlelab.api.protocol.ContextSwitches;
import dev.throttlelab.api.protocol.LabOutcome;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.api.protocol.ServeOrder;
import io.vertx.core.Context;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/**
 * The agent's entry point: {@code ROLE HOST PORT [ORDER]}. It listens only once it is ready, and then prints
 * {@code listening PORT}. The order of {@code serve} is a {@link ServeOrder}; that of {@code control} is its lease.
 */
public final class Agent {

    private static final int BACKLOG = 4096;

    private Agent() {}

    public static void main(String[] args) {
        try {
            start(args);
        } catch (Exception e) {
            System.err.println("The agent cannot start: " + e);
            Runtime.getRuntime().halt(1);
        }
    }

    private static void start(String[] args) throws IOException {
        if (args.length == 1 && args[0].equals("classes")) {
            loadClasses();
            return;
        }
        if (args.length == 2 && args[0].equals("pipe")) {
            StdioProxy.connect(Integer.parseInt(args[1]));
            return;
        }
        String token = System.getenv(Protocol.TOKEN_VARIABLE);
        if (args.length < 3 || token == null || token.isEmpty()) {
            throw new IllegalArgumentException("the controller starts agents, as control|serve|lab HOST PORT with "
                    + Protocol.TOKEN_VARIABLE + " set");
        }
        String watched = System.getenv(Protocol.WATCHDOG_VARIABLE);
        if (Protocol.PARENT.equals(watched)) {
            OrphanWatchdog.watchParent();
        } else if (watched != null) {
            OrphanWatchdog.watchAgent(watched);
        }
        Vertx vertx = EventLoops.start(1);
        Context loop = vertx.getOrCreateContext();
        ControlRouter routes = new ControlRouter(vertx, token);
        Consumer<HttpServerRequest> handler = routes::handle;
        switch (args[0]) {
            case "control" -> control(vertx, routes, token, args.length > 3 ? Duration.parse(args[3]) : Protocol.LEASE);
            case "lab" -> lab(routes);
            case "serve" -> handler = serve(loop, routes, Protocol.read(args[3], ServeOrder.class));
            default -> throw new IllegalArgumentException("there is no role " + args[0]);
        }
        System.out.println(Protocol.LISTENING
                + listen(loop, handler, args[1], Integer.parseInt(args[2])).actualPort());
    }

    private static void control(Vertx vertx, ControlRouter routes, String token, Duration lease) {
        new AgentService(token).serve(routes);
        vertx.setPeriodic(1000, tick -> {
            if (routes.timeSinceLastCall().compareTo(lease) > 0) {
                System.err.println("The controller has been silent for " + lease.toSeconds() + " s; stopping.");
                Runtime.getRuntime().halt(0);
            }
        });
    }

    /** Preparing and running are separate calls, so that the probe's counters leave out the warm-up. */
    private static void lab(ControlRouter routes) {
        AtomicReference<Callable<LabOutcome>> prepared = new AtomicReference<>(() -> {
            throw new IllegalStateException("no lab has been prepared");
        });
        routes.onCommand(Route.LAB_PREPARE, order -> {
            LabKind kind = LabKind.named(order.kind())
                    .orElseThrow(() -> new IllegalStateException("this agent has no lab " + order.kind()));
            prepared.set(Lab.of(kind).prepare(order.settings()));
        });
        routes.on(Route.LAB_RUN, nothing -> requireNonNull(prepared.get()).call());
    }

    private static Consumer<HttpServerRequest> serve(Context loop, ControlRouter routes, ServeOrder order)
            throws IOException {
        BurnEndpoint endpoint = new BurnEndpoint(order);
        routes.on(Route.SWITCHES, nothing -> {
            Libc.Usage usage = Libc.usage();
            return new ContextSwitches(usage.voluntarySwitches(), usage.involuntarySwitches());
        });
        Consumer<HttpServerRequest> handler = request -> {
            if (request.uri().startsWith(Route.PREFIX)) {
                routes.handle(request);
            } else {
                endpoint.handle(request);
            }
        };
        HttpServer warmupServer =
                listen(loop, handler, InetAddress.getLoopbackAddress().getHostAddress(), 0);
        endpoint.warmUp(warmupServer.actualPort());
        warmupServer.close().await();
        return handler;
    }

    private static HttpServer listen(Context loop, Consumer<HttpServerRequest> handler, String host, int port) {
        Promise<HttpServer> listening = Promise.promise();
        loop.runOnContext(ignored -> loop.owner()
                .createHttpServer(new HttpServerOptions().setAcceptBacklog(BACKLOG))
                .requestHandler(handler::accept)
                .exceptionHandler(Agent::ignoreReset)
                .listen(port, host)
                .onComplete(listening));
        return listening.future().await();
    }

    /** Drivers and readiness checks close connections abruptly; logging that would use the target's quota. */
    private static void ignoreReset(Throwable failure) {}

    /** Runs the common paths once and exits, so that an image can archive their classes for a quick start. */
    private static void loadClasses() throws IOException {
        Vertx vertx = EventLoops.start(1);
        ServeOrder order = new ServeOrder(0, 1, ServeOrder.Threading.POOL, ServeOrder.AccessLog.NONE, null);
        var unused = serve(
                vertx.getOrCreateContext(),
                new ControlRouter(vertx, UUID.randomUUID().toString()),
                Protocol.read(Protocol.write(order), ServeOrder.class));
        JitWarmup.run(new Driver(), 0);
        System.exit(0);
    }
}
