package dev.throttlelab.evidence;

import dev.throttlelab.store.result.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Lines of JSON in gzip. Compressed lines can be joined as they are, and {@code zcat} reads the whole. */
final class JsonLines {
    private JsonLines() {}

    static byte[] compress(Record value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(Json.MAPPER.writeValueAsBytes(value));
            out.write('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static InputStream open(byte[] stored) throws IOException {
        return new GZIPInputStream(new ByteArrayInputStream(stored));
    }
}
