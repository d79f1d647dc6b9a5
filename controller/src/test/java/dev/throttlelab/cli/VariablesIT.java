package dev.throttlelab.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.throttlelab.report.Format;
import dev.throttlelab.testing.Program;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VariablesIT {
    @TempDir
    Path folder;

    @Test
    void aVariableReachesTheTargetAndNoFileOrReport() throws IOException {
        Set<String> asked = ConcurrentHashMap.newKeySet();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            asked.add(exchange.getRequestURI().toString());
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        Files.writeString(
                folder.resolve("plan.yaml"), """
                target: {url: 'http://127.0.0.1:%d/?key=${KEY}'}
                load: {rate: 20, duration: 1s, warmup: 0s}
                repetitions: 1
                """.formatted(server.getAddress().getPort()));
        StringWriter seen = new StringWriter();
        server.start();
        try {
            Program.Result run = Program.run(
                    folder,
                    Map.of("KEY", "canary 7"),
                    "run",
                    "plan.yaml",
                    "--out",
                    "run",
                    "--verbose",
                    "--set",
                    "load.requests=[{path: '/${KEY}'}, {path: /b}]");
            seen.append(run.out()).append(run.err());
        } finally {
            server.stop(0);
        }
        for (Format format : Format.values()) {
            StringWriter report = new StringWriter();
            Throttlelab.execute(
                    new PrintWriter(report),
                    new PrintWriter(seen),
                    "report",
                    folder.resolve("run").toString(),
                    "--format",
                    format.name());
            assertThat(report.toString()).as("%s", format).isNotEmpty();
            seen.append(report.toString());
        }
        try (Stream<Path> files = Files.walk(folder.resolve("run"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                seen.append(Files.readString(file, ISO_8859_1));
            }
        }

        assertThat(asked).contains("/canary%207?key=canary%207");
        assertThat(seen.toString()).contains("/${KEY}").doesNotContain("canary");
        assertThat(Program.run(folder, Map.of("KEY", "other"), "resume", "run")
                        .expecting(2)
                        .err())
                .contains("checksum of KEY");
    }
}
