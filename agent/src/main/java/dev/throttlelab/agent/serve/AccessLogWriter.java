package dev.throttlelab.agent.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.http.HttpServerRequest;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The access log. Its file is unlinked once it is open, so nothing is left behind however the server ends. */
final class AccessLogWriter {
    private static final int BUFFER_BYTES = 64 * 1024;

    private final OutputStream out;

    AccessLogWriter(boolean buffered) throws IOException {
        Path file = Files.createTempFile("throttlelab-access", ".log");
        OutputStream raw = Files.newOutputStream(file);
        Files.delete(file);
        this.out = buffered ? new BufferedOutputStream(raw, BUFFER_BYTES) : raw;
    }

    /** Only the event loop may call this. */
    void record(HttpServerRequest request) {
        try {
            out.write((System.currentTimeMillis() + " " + request.method() + " " + request.path() + " 200\n")
                    .getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write the access log", e);
        }
    }
}
