package dev.throttlelab.agent.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.agent.os.HeldPath;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The file to which a runtime appends a line for each piece of code that it compiles. Addresses are reused and lines have no
 * times, so each sample notes the file's size, and is named by the lines up to there.
 */
final class PerfMap implements AutoCloseable {
    private static final long MAX_BYTES = 32 << 20;
    private static final Pattern PATH = Pattern.compile(".*/perf-\\d+\\.map( \\(deleted\\))?");
    private static final Pattern LINE =
            Pattern.compile("(?:0x)?(\\p{XDigit}{1,15}) (?:0x)?(\\p{XDigit}{1,8}) (.+)", Pattern.DOTALL);

    /** V8's kind and tier, the function, and its script with a line and a column. */
    private static final Pattern SCRIPTED = Pattern.compile(
            "(?:JS|LazyCompile|Function|InterpretedFunction|Script|Eval):[~^+*]?'?((?:[gs]et )?\\S*) (.*?)(?::\\d+){0,2}");

    private final FileChannel file;
    private final InputStream lines;
    private final Ranges<String> names = new Ranges<>();
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private long position;

    PerfMap(FileChannel file) {
        this.file = file;
        lines = new BufferedInputStream(Channels.newInputStream(file));
    }

    /** Only a map that the process has open, since one that merely has its number may be an earlier process's. */
    static @Nullable PerfMap of(int pid) {
        for (Path link : ProcFiles.openFiles(pid, PATH).keySet()) {
            try (HeldPath held = HeldPath.of(link)) {
                return new PerfMap(held.read());
            } catch (IOException e) {
                // The process has ended, or this is no file.
            }
        }
        return null;
    }

    long size() {
        try {
            return file.size();
        } catch (IOException e) {
            return 0;
        }
    }

    /** The function at an address when the file had that size. Sizes must not fall from call to call. */
    @Nullable
    String functionAt(long address, long size) {
        try {
            for (int next; position < Math.min(size, MAX_BYTES) && (next = lines.read()) >= 0; position++) {
                if (next == '\n') {
                    add(LINE.matcher(line.toString(UTF_8)));
                    line.reset();
                } else if (line.size() < FileBytes.MAX_TEXT) {
                    line.write(next);
                }
            }
        } catch (IOException e) {
            return null;
        }
        // The lines that could not be read may have put other code there.
        String name = position < size ? null : names.at(address);
        return name == null ? null : plain(name);
    }

    /** Without the tier, the line and the folder, which change from start to start or from build to build. */
    static String plain(String name) {
        Matcher scripted = SCRIPTED.matcher(name);
        if (!scripted.matches()) {
            return name;
        }
        String script = scripted.group(2);
        int modules = script.lastIndexOf("node_modules/");
        String place = modules >= 0
                ? script.substring(modules + "node_modules/".length())
                : script.startsWith("node:") ? script : script.substring(script.lastIndexOf('/') + 1);
        return ((scripted.group(1).isEmpty() ? "(anonymous)" : scripted.group(1)) + " (" + place + ")")
                .replace(" ()", "");
    }

    private void add(Matcher entry) {
        if (entry.matches()) {
            long start = Long.parseLong(entry.group(1), 16);
            names.put(start, start + Long.parseLong(entry.group(2), 16), entry.group(3));
        }
    }

    @Override
    public void close() {
        try {
            lines.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
