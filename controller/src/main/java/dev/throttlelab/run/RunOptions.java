package dev.throttlelab.run;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.Plan;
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

    /** The folder that contains this plan's runs. */
    public static Path parentFolder(@Nullable Path out, Plan plan) {
        if (out != null) {
            return requireNonNullElse(out.toAbsolutePath().normalize().getParent(), out);
        }
        String name = plan.name().replaceAll("[^\\p{L}\\p{M}\\p{N}._-]+|^\\.+", "-");
        return Path.of("runs", name.replaceFirst("(.{60}).+", "$1"));
    }

    Path folder(Plan plan) {
        if (out != null) {
            return out;
        }
        String stamp = STAMP.format(Instant.now());
        return Stream.iterate(1, n -> n + 1)
                .map(n -> parentFolder(null, plan).resolve(n == 1 ? stamp : stamp + "-" + n))
                .filter(path -> !Files.exists(path))
                .findFirst()
                .orElseThrow();
    }
}
