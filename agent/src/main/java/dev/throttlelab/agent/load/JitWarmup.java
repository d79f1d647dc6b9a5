package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.Protocol;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Warms the driver's code up against a server of its own on loopback, never against the user's service. A cold JVM
 * would otherwise add its own compilation to the first trial's tail.
 */
public final class JitWarmup {

    private static final byte[] RESPONSE = """
            HTTP/1.1 200 OK\r
            Server: warm-up\r
            Date: Thu, 01 Jan 1970 00:00:00 GMT\r
            Content-Type: text/plain\r
            Content-Length: 3\r
            Connection: keep-alive\r
            \r
            ok
            """.getBytes(US_ASCII);

    /** Chunked, with a head and a body that are each too long for one read, as a real service's may be. */
    private static final byte[] LONG_RESPONSE =
            """
            HTTP/1.1 200 OK\r
            Set-Cookie: a=%1$s\r
            Transfer-Encoding: chunked\r
            \r
            1000\r
            %1$s\r
            0\r
            \r
            """.formatted("x".repeat(0x1000)).getBytes(US_ASCII);

    private static final byte[] STEP_RESPONSE = """
            HTTP/1.1 200 OK\r
            Content-Type: application/json\r
            Location: /items/7\r
            Set-Cookie: session=warm; Path=/; Max-Age=60; HttpOnly\r
            Content-Length: 26\r
            \r
            {"id": 7, "token": "warm"}""".getBytes(US_ASCII);

    private static final List<LoadOrder.Request> STEPS = List.of(
            step("/items", "{\"n\": {{n}}}", Map.of("id", Capture.of("/id"), "made", Capture.of("Location"))),
            step("{{made}}", null, Map.of("token", new Capture(Capture.Kind.PATTERN, "token\": \"([^\"]+)"))),
            step("/items/{{id}}", "{\"token\": \"{{token}}\"}", Map.of()),
            step("/", null, Map.of()));

    private static final int LONG_EVERY = 100;
    private static final int END_OF_HEAD = 0x0d0a0d0a;
    private static final Duration TIMEOUT = Duration.ofSeconds(4);

    private JitWarmup() {}

    /** A light load needs only the C1 compiler; for a heavy one this gives C2 a few seconds, and a trial's warm-up the rest. */
    public static void run(Driver driver, double plannedRate) {
        run(driver, plannedRate, false);
    }

    /** The same for the code that only journeys use, by their steps per second. Plain loads are compiled without it. */
    public static void runJourneys(Driver driver, double plannedRate) {
        run(driver, plannedRate, true);
    }

    private static void run(Driver driver, double plannedRate, boolean journeys) {
        try (ServerSocket server = new ServerSocket(0, 128, InetAddress.getLoopbackAddress())) {
            Threads.start("jit-warmup", () -> accept(server, journeys));
            Endpoint endpoint = Endpoint.plain(server.getInetAddress().getHostAddress(), server.getLocalPort());
            if (plannedRate >= Protocol.HEAVY_RATE) {
                JitMonitor.repeatUntilQuiet(round -> drive(driver, endpoint, 12_000, round, journeys), TIMEOUT);
            } else {
                for (int round = 0; round < 2; round++) {
                    drive(driver, endpoint, 3000, round, journeys);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("the driver cannot listen on loopback to warm itself up", e);
        }
    }

    private static void drive(Driver driver, Endpoint endpoint, double rate, int round, boolean journeys) {
        Arrivals arrivals = round % 2 == 0 ? Arrivals.POISSON : Arrivals.CONSTANT;
        Schedule schedule =
                Schedule.steady(arrivals, journeys ? rate / STEPS.size() : rate, Duration.ofMillis(500), round);
        LoadOrder order = LoadOrder.ofGet(endpoint, schedule, Duration.ofSeconds(1), 8);
        order = journeys ? withJourney(order) : order;
        // Through JSON like a real order, since code compiled for other collection classes would be deoptimised.
        try (LoadSession session = driver.prepare(Protocol.read(Protocol.write(order), LoadOrder.class))) {
            session.start(new LoadOrder.Start(false, 0, System.nanoTime()));
            session.report();
        }
    }

    private static LoadOrder withJourney(LoadOrder plain) {
        List<LoadOrder.Step> steps = List.of(
                new LoadOrder.Step(0, 0),
                new LoadOrder.Step(1, 0),
                new LoadOrder.Step(2, 1_000_000),
                new LoadOrder.Step(3, 0));
        return new LoadOrder(
                plain.endpoints(),
                plain.warmup(),
                plain.window(),
                plain.timeoutNanos(),
                plain.connections(),
                0,
                1,
                List.of(),
                0,
                Map.of("n", LoadOrder.Values.range(1, 1000)),
                STEPS,
                List.of(new LoadOrder.Journey("warm-up", steps)),
                null);
    }

    private static LoadOrder.Request step(String path, @Nullable String body, Map<String, Capture> captures) {
        Map<String, String> headers = body == null ? Map.of() : Map.of("X-Number", "{{n}}");
        return new LoadOrder.Request(
                path, body == null ? "GET" : "POST", path, headers, body, null, Set.of(), captures, List.of(), null);
    }

    private static void accept(ServerSocket server, boolean journeys) {
        try {
            while (true) {
                Socket socket = server.accept();
                Threads.start("jit-warmup", () -> answer(socket, journeys));
            }
        } catch (IOException closed) {
            // The warm-up is over.
        }
    }

    /** Plain sockets, so that no server code affects how the compiler optimises Netty. */
    private static void answer(Socket socket, boolean journeys) {
        try (socket) {
            socket.setTcpNoDelay(true);
            InputStream in = new BufferedInputStream(socket.getInputStream());
            int tail = 0;
            int answered = 0;
            for (int next = in.read(); next >= 0; next = in.read()) {
                tail = tail << 8 | next;
                if (tail == END_OF_HEAD) {
                    byte[] usual = journeys ? STEP_RESPONSE : RESPONSE;
                    socket.getOutputStream().write(++answered % LONG_EVERY == 0 ? LONG_RESPONSE : usual);
                }
            }
        } catch (IOException closed) {
            // The driver has closed its connection.
        }
    }
}
