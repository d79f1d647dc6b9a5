package dev.throttlelab.bench;

import static dev.throttlelab.bench.DriverBench.median;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.bench.Generator.Figures;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The driver's top rate on each kind of work, in turns with a peer. Each has one core, and 64 requests in flight. */
final class ProtocolBench {
    private static final Pattern H2LOAD_COUNTS = Pattern.compile("(\\d+) succeeded, 0 failed");

    private final Programs programs;
    private final boolean quick;
    private final MarkdownTable table = new MarkdownTable(
            "Work", "Peer", "Requests per second", "Peer's", "÷ peer's", "CPU per request, µs", "Peer's");

    ProtocolBench(Programs programs, boolean quick) {
        this.programs = programs;
        this.quick = quick;
    }

    /** Sends as much as it can for some seconds. */
    private interface Contender {
        Figures run(int seconds) throws Exception;
    }

    /** An open-loop driver, which is given a rate of requests. */
    private interface Paced {
        Figures offer(int rate, int seconds) throws Exception;
    }

    /** {@code before} is the class path of another build's benchmarks, if plain requests are to be compared with it. */
    void run(Nginx nginx, @Nullable String before) throws Exception {
        againstK6("journeys of 3 steps", SharedWork.journey(nginx.shopPort));
        try (GrpcEcho echo = new GrpcEcho()) {
            againstK6("gRPC, one message", SharedWork.grpc(programs, echo.port, false));
            againstK6("gRPC, with a value and a check", SharedWork.grpc(programs, echo.port, true));
        }
        Endpoint.Tls tls = new Endpoint.Tls("localhost", null, true, null);
        againstH2load("HTTP/2", new Endpoint("127.0.0.1", nginx.http2Port, true, null));
        againstH2load("HTTP/2 over TLS", new Endpoint("127.0.0.1", nginx.tlsPort, true, tls));
        againstH2load("HTTP/1.1 over TLS", new Endpoint("127.0.0.1", nginx.tlsPort, false, tls));
        if (before != null) {
            try (DriverOfBuild own = new DriverOfBuild(System.getProperty("java.class.path"));
                    DriverOfBuild other = new DriverOfBuild(before)) {
                compare(
                        "HTTP/1.1",
                        "the build before",
                        atTop((rate, seconds) -> own.offer(nginx.port, rate, seconds)),
                        atTop((rate, seconds) -> other.offer(nginx.port, rate, seconds)));
            }
        }
    }

    private void againstK6(String name, SharedWork work) throws Exception {
        Peer k6 = new Peer("k6", programs);
        against(
                name,
                work,
                "k6",
                seconds -> k6.iterate(work.script(), work.requests().size(), seconds));
    }

    private void againstH2load(String name, Endpoint server) throws Exception {
        against(name, SharedWork.get(server), "h2load", seconds -> h2load(server, seconds));
    }

    private void against(String name, SharedWork work, String peerName, Contender peer) throws Exception {
        try (OwnDriver driver = new OwnDriver(DriverBench.HEAVY_RATE)) {
            compare(name, peerName, atTop((rate, seconds) -> driver.offer(work, rate, seconds)), peer);
        }
    }

    private void compare(String name, String peerName, Contender own, Contender peer) throws Exception {
        record Round(Figures own, Figures peer) {}
        int seconds = quick ? 1 : 4;
        List<Round> rounds = new ArrayList<>();
        for (int round = 0; round < (quick ? 1 : 3); round++) {
            rounds.add(new Round(own.run(seconds), peer.run(seconds)));
        }
        table.row(
                name,
                peerName,
                median(rounds, each -> each.own.rate(), 0),
                median(rounds, each -> each.peer.rate(), 0),
                median(rounds, each -> each.own.rate() / each.peer.rate(), 2),
                median(rounds, each -> each.own.cpuMicrosPerRequest(), 1),
                median(rounds, each -> each.peer.cpuMicrosPerRequest(), 1));
    }

    /** Warms a driver up at rising rates. From then on it is offered a fifth more than the most that it has achieved. */
    private Contender atTop(Paced driver) throws Exception {
        double[] most = {3000};
        for (int step = 0; step < (quick ? 0 : 10); step++) {
            most[0] = Math.max(most[0], driver.offer((int) (1.7 * most[0]), 1).rate());
        }
        return seconds -> {
            Figures figures = driver.offer((int) (1.2 * most[0]), seconds);
            most[0] = Math.max(most[0], figures.rate());
            return figures;
        };
    }

    private Figures h2load(Endpoint server, int seconds) throws Exception {
        int streams = server.http2() ? Generator.STREAMS : 1;
        Programs.Finished finished = programs.run(
                Programs.ON_GENERATORS_CPU,
                "h2load",
                "--npn-list=" + (server.http2() ? "h2" : "http/1.1"),
                "-c" + Generator.CONNECTIONS / streams,
                "-m" + streams,
                "-D" + seconds,
                (server.tls() == null ? "http" : "https") + "://127.0.0.1:" + server.port() + "/");
        Matcher counts = H2LOAD_COUNTS.matcher(finished.output());
        if (!counts.find()) {
            throw new IllegalStateException("h2load did not measure:\n" + finished.output());
        }
        double requests = Double.parseDouble(counts.group(1));
        return Figures.ofRate(requests / seconds, finished.cpuNanos() / 1e3 / requests);
    }
}
