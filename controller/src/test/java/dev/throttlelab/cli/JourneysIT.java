package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.throttlelab.testing.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Journeys, through two real drivers, to a server on which one of them always fails at its first step. */
class JourneysIT {
    @TempDir
    Path folder;

    @Test
    void everyStepIsAccountedForAndAFailedJourneyMeetsNoGoal() throws IOException {
        HttpServer server = startServer();
        JsonNode summary;
        try {
            Files.writeString(folder.resolve("plan.yaml"), """
                    target: {url: 'http://127.0.0.1:%d'}
                    load:
                      rate: 10
                      duration: 2s
                      warmup: 0s
                      agents: 2
                      journeys:
                        - {name: browse, steps: [{name: list, path: /list}, {name: item, path: /item}]}
                        - {name: buy, steps: [{name: cart, path: /broken}, {name: pay, path: /pay}]}
                    goals: ['buy: errors < 1%%', 'pay: p50 < 5s', 'browse: p50 < 5s']
                    repetitions: 1
                    """.formatted(
                            server.getAddress().getPort()));
            summary = Program.run(folder, "run", "plan.yaml", "--out=run", "--format=json")
                    .expecting(1)
                    .json();
        } finally {
            server.stop(0);
        }

        JsonNode cell = summary.at("/cells/0");
        int browsed = cell.at("/by_journey/0/requests/ok").asInt();
        int failed = cell.at("/by_journey/1/requests/failed").asInt();
        assertThat(failed).isPositive().isEqualTo(20 - browsed);
        assertThat(cell.at("/requests/scheduled").asInt()).isEqualTo(40);
        assertThat(cell.at("/requests/ok").asInt()).isEqualTo(2 * browsed);
        assertThat(cell.at("/by_request/3/requests/not_sent").asInt()).isEqualTo(failed);
        assertThat(cell.at("/by_journey/0/latency_ms/p50").asDouble())
                .isGreaterThan(cell.at("/by_request/0/latency_ms/p50").asDouble());
        assertThat(cell.get("goals").findValuesAsText("met")).containsExactly("false", "false", "false");
        assertThat(Program.run(folder, "report", "run", "--format=json")
                        .expecting(0)
                        .json())
                .isEqualTo(summary);
    }

    private static HttpServer startServer() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(exchange.getRequestURI().getPath().equals("/broken") ? 500 : 200, -1);
            exchange.close();
        });
        server.start();
        return server;
    }
}
