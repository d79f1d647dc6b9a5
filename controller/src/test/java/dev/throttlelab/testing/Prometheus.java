package dev.throttlelab.testing;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.store.result.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A real Prometheus on a free port of loopback, with its data in {@code data} under a folder. */
public final class Prometheus implements AutoCloseable {
    private static final Pattern LISTENING = Pattern.compile("Listening on\".*? address=(127\\.0\\.0\\.1:[1-9]\\d*)");

    private final Process process;
    private final Path log;
    private final String url;

    public Prometheus(Path folder, String configuration) throws IOException {
        log = folder.resolve("prometheus.log");
        process = new ProcessBuilder(
                        "prometheus",
                        "--config.file=" + Files.writeString(folder.resolve("prometheus.yaml"), configuration),
                        "--storage.tsdb.path=" + folder.resolve("data"),
                        "--web.listen-address=127.0.0.1:0")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Shell.await(
                "Prometheus is ready",
                () -> !process.isAlive()
                        || (log().contains("Server is ready")
                                && LISTENING.matcher(log()).find()));
        Matcher address = LISTENING.matcher(log());
        if (!address.find()) {
            throw new AssertionError(log());
        }
        url = "http://" + address.group(1);
    }

    public String url() {
        return url;
    }

    /** The series of a query at this moment. */
    public JsonNode query(String query) {
        URI uri = URI.create(url + "/api/v1/query?query=" + URLEncoder.encode(query, StandardCharsets.UTF_8));
        try (var reply = uri.toURL().openStream()) {
            return Json.MAPPER.readTree(reply).at("/data/result");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private String log() {
        try {
            return Files.readString(log);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
