package dev.throttlelab.run;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.store.result.Manifest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked of a new run, besides its plan.
 *
 * @param out null for a new folder under {@code runs}
 */
public record RunOptions(@Nullable Path out, Map<String, String> labels, Manifest.Invocation invocation) {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    /** The folder that contains the runs of that name. */
    public static Path parentFolder(@Nullable Path out, String runName) {
        if (out != null) {
            return requireNonNullElse(out.toAbsolutePath().normalize().getParent(), out);
        }
        String name = runName.replaceAll("[^\\p{L}\\p{M}\\p{N}._-]+|^\\.+", "-");
        return Path.of("runs", name.replaceFirst("(.{60}).+", "$1"));
    }

    /** The folder for a new run of that name. */
    public Path folder(String runName) {
        if (out != null) {
            return out;
        }
        String stamp = STAMP.format(Instant.now());
        return Stream.iterate(1, n -> n + 1)
                .map(n -> parentFolder(null, runName).resolve(n == 1 ? stamp : stamp + "-" + n))
                .filter(path -> !Files.exists(path))
                .findFirst()
                .orElseThrow();
    }
}
