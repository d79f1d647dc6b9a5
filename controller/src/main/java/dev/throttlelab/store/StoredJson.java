package dev.throttlelab.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.upgrade.Upgrade;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads and writes the JSON files of a run. What is read comes out in the present format, or is refused. */
final class StoredJson {
    static final String FORMAT = "format";

    private StoredJson() {}

    static <T> T read(Path file, Upgrade kind, Class<T> type) throws IOException {
        return bind(readTree(file, kind), type);
    }

    static ObjectNode readTree(Path file, Upgrade kind) throws IOException {
        JsonNode tree = Json.MAPPER.readTree(Files.readAllBytes(file));
        int format = tree.path(FORMAT).asInt();
        if (format > Manifest.FORMAT) {
            throw new BadPlanException(file + " has format " + format + ", and this version reads up to format "
                    + Manifest.FORMAT + "; open it with a newer throttlelab");
        }
        if (format < 1) {
            throw new IOException("it is empty or names no format");
        }
        return kind.apply((ObjectNode) tree);
    }

    static <T> T bind(JsonNode tree, Class<T> type) throws IOException {
        T stored = Json.MAPPER.treeToValue(tree, type);
        IntegrityCheck.check("its content", stored);
        return stored;
    }

    static String text(Object value) {
        return Json.MAPPER.valueToTree(value) + "\n";
    }

    static byte[] bytes(Object value) {
        return text(value).getBytes(UTF_8);
    }

    /** Why a file could not be read or written, in words. */
    static String cause(IOException e) {
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (e instanceof NoSuchFileException) {
            return "it is missing";
        }
        return e instanceof JsonProcessingException
                ? "it is cut short or is not the JSON that a run writes"
                : String.valueOf(e.getMessage());
    }
}
