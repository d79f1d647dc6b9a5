package dev.throttlelab.agent;

import dev.throttlelab.agent.control.LabBench;
import dev.throttlelab.agent.control.Lifeline;
import dev.throttlelab.agent.control.Routes;
import dev.throttlelab.agent.control.Station;
import dev.throttlelab.agent.load.Driver;
import dev.throttlelab.agent.load.Rehearsal;
import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.Loops;
import dev.throttlelab.agent.serve.BurnEndpoint;
import dev.throttlelab.agent.wire.Route;
import dev.throttlelab.agent.wire.ServeOrder;
import dev.throttlelab.agent.wire.Switches;
import dev.throttlelab.agent.wire.Wire;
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
import java.util.function.Consumer;

/**
 * The agent's entry point: {@code ROLE HOST PORT [ORDER]}. It listens only once it is ready, and then prints
 * {@code listening PORT}. The order of {@code serve} is a {@link ServeOrder}; that of {@code control} is its lease.
 */
public final class Agent {
    /** What precedes the port on the line that an agent prints when it is ready. */
    public static final String LISTENING = "listening ";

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
        String token = System.getenv(Wire.TOKEN_VARIABLE);
        if (args.length < 3 || token == null || token.isEmpty()) {
            throw new IllegalArgumentException("the controller starts agents, as control|serve|lab HOST PORT with "
                    + Wire.TOKEN_VARIABLE + " set");
        }
        String lifeline = System.getenv(Wire.LIFELINE_VARIABLE);
        if (Wire.PARENT.equals(lifeline)) {
            Lifeline.holdParent();
        } else if (lifeline != null) {
            Lifeline.hold(lifeline);
        }
        Vertx vertx = Loops.start(1);
        Context loop = vertx.getOrCreateContext();
        Routes routes = new Routes(vertx, token);
        Consumer<HttpServerRequest> handler = routes::handle;
        switch (args[0]) {
            case "control" -> control(vertx, routes, token, args.length > 3 ? Duration.parse(args[3]) : Wire.LEASE);
            case "lab" -> new LabBench().serve(routes);
            case "serve" -> handler = serve(loop, routes, Wire.read(args[3], ServeOrder.class));
            default -> throw new IllegalArgumentException("there is no role " + args[0]);
        }
        System.out.println(LISTENING
                + listen(loop, handler, args[1], Integer.parseInt(args[2])).actualPort());
    }

    private static void control(Vertx vertx, Routes routes, String token, Duration lease) {
        new Station(token).serve(routes);
        vertx.setPeriodic(1000, tick -> {
            if (routes.silence().compareTo(lease) > 0) {
                System.err.println("The controller has been silent for " + lease.toSeconds() + " s; stopping.");
                Runtime.getRuntime().halt(0);
            }
        });
    }

    private static Consumer<HttpServerRequest> serve(Context loop, Routes routes, ServeOrder order) throws IOException {
        BurnEndpoint endpoint = new BurnEndpoint(order);
        routes.on(Route.SWITCHES, nothing -> {
            Libc.Usage usage = Libc.usage();
            return new Switches(usage.voluntarySwitches(), usage.involuntarySwitches());
        });
        Consumer<HttpServerRequest> handler = request -> {
            if (request.uri().startsWith(Route.PREFIX)) {
                routes.handle(request);
            } else {
                endpoint.handle(request);
            }
        };
        HttpServer warming =
                listen(loop, handler, InetAddress.getLoopbackAddress().getHostAddress(), 0);
        endpoint.warmUp(warming.actualPort());
        warming.close().await();
        return handler;
    }

    private static HttpServer listen(Context loop, Consumer<HttpServerRequest> handler, String host, int port) {
        Promise<HttpServer> listening = Promise.promise();
        loop.runOnContext(turn -> loop.owner()
                .createHttpServer(new HttpServerOptions().setAcceptBacklog(BACKLOG))
                .requestHandler(handler::accept)
                .exceptionHandler(Agent::peerHungUp)
                .listen(port, host)
                .onComplete(listening));
        return listening.future().await();
    }

    /** Drivers and readiness checks close connections abruptly; that is not worth a log line on the quota's time. */
    private static void peerHungUp(Throwable failure) {}

    /** Runs the common paths once and exits, so that an image can archive their classes for a quick start. */
    private static void loadClasses() throws IOException {
        Vertx vertx = Loops.start(1);
        ServeOrder order = new ServeOrder(0, 1, ServeOrder.Threading.POOL, ServeOrder.AccessLog.NONE, null);
        var unused = serve(
                vertx.getOrCreateContext(),
                new Routes(vertx, UUID.randomUUID().toString()),
                Wire.read(Wire.write(order), ServeOrder.class));
        Rehearsal.run(new Driver(), 0);
        System.exit(0);
    }
}
