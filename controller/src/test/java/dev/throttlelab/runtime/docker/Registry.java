package dev.throttlelab.runtime.docker;

import dev.throttlelab.agent.os.EventLoops;
import dev.throttlelab.api.protocol.Protocol;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** A registry on loopback with one image that no engine has seen, whose layer takes five seconds to come. */
final class Registry implements AutoCloseable {
    private static final String TYPE = "application/vnd.docker.";
    private static final int PIECES = 25;

    /** Whether it serves a layer that does not match its digest. */
    volatile boolean spoilt;

    final AtomicInteger downloads = new AtomicInteger();
    private final Vertx vertx = EventLoops.start(1);
    private final int port;
    private final byte[] config;
    private final byte[] layer;
    private final byte[] manifest;

    /** Takes the ports that the image exposes. */
    Registry(int... ports) throws IOException {
        byte[] tar = randomTar();
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(zipped)) {
            out.write(tar);
        }
        layer = zipped.toByteArray();
        config = Protocol.JSON.writeValueAsBytes(Map.of(
                "os", "linux",
                "architecture", System.getProperty("os.arch").replace("aarch64", "arm64"),
                "config",
                        Map.of(
                                "ExposedPorts",
                                IntStream.of(ports)
                                        .boxed()
                                        .collect(Collectors.toMap(each -> each + "/tcp", each -> Map.of()))),
                "rootfs", Map.of("type", "layers", "diff_ids", List.of(digest(tar)))));
        manifest = Protocol.JSON.writeValueAsBytes(Map.of(
                "schemaVersion",
                2,
                "mediaType",
                TYPE + "distribution.manifest.v2+json",
                "config",
                describe("container.image.v1+json", config),
                "layers",
                List.of(describe("image.rootfs.diff.tar.gzip", layer))));
        port = vertx.createHttpServer()
                .requestHandler(this::answer)
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
    }

    String image() {
        return "127.0.0.1:" + port + "/pulled";
    }

    String imageId() {
        return digest(config);
    }

    @Override
    public void close() {
        vertx.close().await();
    }

    private void answer(HttpServerRequest request) {
        boolean isLayer = request.path().endsWith(digest(layer));
        byte[] body = isLayer ? layer : request.path().endsWith(digest(config)) ? config : manifest;
        HttpServerResponse response = request.response()
                .putHeader("Content-Type", TYPE + "distribution.manifest.v2+json")
                .putHeader("Content-Length", Integer.toString(body.length))
                .putHeader("Docker-Content-Digest", digest(body));
        if (!isLayer || request.method().equals(HttpMethod.HEAD)) {
            response.end(Buffer.buffer(body));
        } else if (spoilt) {
            response.end(Buffer.buffer(new byte[body.length]));
        } else {
            downloads.incrementAndGet();
            trickle(response, 0);
        }
    }

    private void trickle(HttpServerResponse response, int piece) {
        if (piece == PIECES) {
            response.end();
            return;
        }
        response.write(Buffer.buffer(
                Arrays.copyOfRange(layer, layer.length * piece / PIECES, layer.length * (piece + 1) / PIECES)));
        vertx.setTimer(200, later -> trickle(response, piece + 1));
    }

    private static byte[] randomTar() throws IOException {
        byte[] noise = new byte[5_000_000];
        new Random().nextBytes(noise);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(bytes)) {
            TarArchiveEntry entry = new TarArchiveEntry("noise");
            entry.setSize(noise.length);
            tar.putArchiveEntry(entry);
            tar.write(noise);
            tar.closeArchiveEntry();
        }
        return bytes.toByteArray();
    }

    private static Map<String, Object> describe(String type, byte[] blob) {
        return Map.of("mediaType", TYPE + type, "size", blob.length, "digest", digest(blob));
    }

    private static String digest(byte[] blob) {
        return "sha256:" + DigestUtils.sha256Hex(blob);
    }
}
