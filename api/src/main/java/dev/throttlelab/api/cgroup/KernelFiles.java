package dev.throttlelab.api.cgroup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the small text files of cgroups and {@code /proc}. A file or key that is absent is null, never 0. */
public final class KernelFiles {
    private static final Pattern BLANKS = Pattern.compile("\\s+");

    private KernelFiles() {}

    /** The file's text; null when it is absent, its process has exited, or it is disabled, as pressure files can be. */
    public static @Nullable String text(@Nullable Path folder, String name) {
        if (folder == null) {
            return null;
        }
        try {
            return new String(Files.readAllBytes(folder.resolve(name)), UTF_8);
        } catch (IOException e) {
            return null;
        }
    }

    /** The integer that a file holds; null for anything else, such as {@code max}. */
    static @Nullable Long number(@Nullable Path folder, String name) {
        return word(text(folder, name), 0);
    }

    /** The word at {@code index} as a number, or null. */
    public static @Nullable Long word(@Nullable String text, int index) {
        String[] words = text == null ? new String[0] : BLANKS.split(text.strip(), -1);
        try {
            return index < words.length ? Long.valueOf(words[index]) : null;
        } catch (NumberFormatException e) {
            return null;
        }
    }

    /** The number after {@code key} on the line that starts with it, as in {@code cpu.stat}. */
    public static @Nullable Long value(@Nullable String text, String key) {
        return word(line(text, key), 0);
    }

    /** The rest of the line that starts with {@code key} and a blank. */
    public static @Nullable String line(@Nullable String text, String key) {
        return text == null
                ? null
                : text.lines()
                        .filter(line -> line.length() > key.length()
                                && line.startsWith(key)
                                && Character.isWhitespace(line.charAt(key.length())))
                        .map(line -> line.substring(key.length()).strip())
                        .findFirst()
                        .orElse(null);
    }

    /** The numbered entries of a folder, such as processes or threads; none when the folder is gone. */
    public static List<Long> numbered(Path folder) {
        String[] names = folder.toFile().list();
        return names == null
                ? List.of()
                : Stream.of(names)
                        .map(name -> word(name, 0))
                        .filter(Objects::nonNull)
                        .sorted()
                        .toList();
    }

    /** The folders in a folder, without links; none when it is gone, as cgroups come and go at any time. */
    public static List<Path> subfolders(Path folder) {
        try {
            // A folder with two links has no folders in it. That spares a look at each of a cgroup's many files.
            if (Files.getAttribute(folder, "unix:nlink").equals(2)) {
                return List.of();
            }
            try (Stream<Path> entries = Files.list(folder)) {
                return entries.filter(entry -> Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS))
                        .toList();
            }
        } catch (IOException | UncheckedIOException gone) {
            return List.of();
        }
    }
}
