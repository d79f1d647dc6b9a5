package dev.throttlelab.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.throttlelab.store.result.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A log, through two real drivers, to a server that notes what it gets. */
class ReplayIT {
    private static final String SECRET = "hunter2";

    private final Queue<String> received = new ConcurrentLinkedQueue<>();
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @TempDir
    Path folder;

    @Test
    void theServerGetsTheLoggedRequestsAndTheRunKeepsNoQuery() throws IOException {
        List<String> logged = new ArrayList<>();
        IntStream.range(0, 20).forEach(i -> logged.add("GET /items/" + i + "?key=" + SECRET + i));
        logged.addAll(List.of("HEAD /items/1?" + SECRET, "GET /gone?" + SECRET, "GET /removed?" + SECRET));
        Path log = Files.write(
                folder.resolve("access.log"),
                Stream.concat(logged.stream(), Stream.of("DELETE /items/1?" + SECRET, "junk?" + SECRET))
                        .map(request -> "::1 - - [05/Mar/2024:10:00:00 +0000] \"%s HTTP/1.1\" %d 5"
                                .formatted(request, request.contains("gone") ? 404 : 200))
                        .toList());
        Path run = folder.resolve("run");
        HttpServer server = startServer();
        try {
            Path plan = Files.writeString(folder.resolve("plan.yaml"), """
                    target: {url: 'http://127.0.0.1:%d'}
                    load: {replay: {file: access.log, headers: {X-Shop: one}}, warmup: 500ms, agents: 2}
                    repetitions: 1
                    """.formatted(
                            server.getAddress().getPort()));
            throttlelab("run", plan.toString(), "--out", run.toString(), "--format=json", "--verbose");
        } finally {
            server.stop(0);
        }

        assertThat(received).as(err.toString()).hasSizeGreaterThan(logged.size());
        assertThat(received.stream().limit((long) received.size() - logged.size()))
                .doesNotContainAnyElementsOf(logged);
        assertThat(received.stream().skip((long) received.size() - logged.size()))
                .containsExactlyInAnyOrderElementsOf(logged);
        JsonNode summary = Json.MAPPER.readTree(out.toString());
        assertThat(summary.at("/cells/0/by_request")
                        .valueStream()
                        .map(each -> each.get("name").asText() + " " + each.at("/requests/ok")))
                .containsExactlyInAnyOrder("/items/{n} 20", "HEAD /items/{n} 1", "/{name} 1");
        assertThat(summary.get("diagnostics").findValuesAsText("code"))
                .contains("replay_lines_skipped", "replay_methods_skipped", "replay_whole_seconds");
        assertThat(out.toString() + err).doesNotContain(SECRET);
        assertNoQueryIn(run);

        Files.writeString(log, Files.readString(log).replace(SECRET + "19", "changed19"));
        assertThat(throttlelab("resume", run.toString())).isEqualTo(ExitCode.REFUSED);
        assertThat(err.toString()).contains("cannot resume", "load.replay");
    }

    private static void assertNoQueryIn(Path run) throws IOException {
        try (Stream<Path> walk = Files.walk(run)) {
            List<Path> files = walk.filter(Files::isRegularFile).toList();
            assertThat(files).contains(run.resolve("run.log"), run.resolve("report.html"));
            assertThat(files)
                    .allSatisfy(file ->
                            assertThat(Files.readString(file, ISO_8859_1)).doesNotContain(SECRET, "/gone", "/removed"));
            // Compressed targets would escape the search above.
            assertThat(files)
                    .filteredOn(file -> file.startsWith(run.resolve("replay")))
                    .singleElement()
                    .satisfies(file -> assertThat(
                                    Json.MAPPER.readTree(file.toFile()).findValuesAsText("targets"))
                            .containsOnly(""));
        }
    }

    private HttpServer startServer() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            received.add(exchange.getRequestMethod() + " " + exchange.getRequestURI());
            boolean found = exchange.getRequestURI().getPath().startsWith("/items/")
                    && "one".equals(exchange.getRequestHeaders().getFirst("X-Shop"));
            exchange.sendResponseHeaders(found ? 200 : 404, -1);
            exchange.close();
        });
        server.start();
        return server;
    }

    private int throttlelab(String... arguments) {
        return Throttlelab.execute(new PrintWriter(out, true), new PrintWriter(err, true), arguments);
    }
}
