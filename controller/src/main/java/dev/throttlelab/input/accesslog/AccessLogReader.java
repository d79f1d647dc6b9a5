package dev.throttlelab.input.accesslog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.throttlelab.input.TextFiles;
import dev.throttlelab.input.accesslog.Field.Role;
import dev.throttlelab.input.csv.CsvTable;
import dev.throttlelab.plan.BadPlanException;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** Reads a file of requests in any of the formats, and counts the lines that hold none. */
public final class AccessLogReader {
    private static final int BUFFER_BYTES = 1 << 16;

    /** A file is tried as CSV if none of this many first lines is a line of a log. */
    private static final int LINES_TO_TRY = 100;

    private static final String FORMS = """
            Give its format from the server's configuration, with %s, or one of these forms:
                a server's default:  10.0.0.1 - - [05/Mar/2024:10:00:00 +0000] "GET /a HTTP/1.1" 200 512
                JSON lines:          {"time": "2024-03-05T10:00:00Z", "method": "GET", "path": "/a"}
                CSV with a header:   time (seconds or ISO 8601), and optionally duration, method, path""".formatted(LogOptions.FORMAT_SETTINGS);

    private final FieldValues values = new FieldValues();
    private final @Nullable LogFormat format;
    private final TextLogParser text;
    private final @Nullable JsonLogParser json;
    private final RequestAssembler assembler;
    private final Consumer<LoggedRequest> consumer;
    private boolean needsMethod = true;
    private boolean needsTarget = true;
    private long requests;
    private long unreadable;
    private long firstUnreadable;

    private AccessLogReader(LogOptions options, boolean timed, Consumer<LoggedRequest> consumer) {
        this.consumer = consumer;
        format = options.format() == null ? null : LogFormat.pasted(options.format());
        Map<String, Field> keys = format == null ? Map.of() : format.keys();
        text = new TextLogParser(format, values);
        json = format == null || !keys.isEmpty() ? new JsonLogParser(keys, values) : null;
        assembler = new RequestAssembler(options, timed, values);
        if (format != null && keys.isEmpty()) {
            expect(format::has);
            if (needsTarget && !needsMethod && !timed) {
                throw new BadPlanException("cannot be replayed by a format that has paths but no method");
            }
        }
    }

    /**
     * Gives each request to {@code consumer} in the file's order, which is seldom quite that of arrival.
     *
     * @throws BadPlanException if the file is damaged, holds no request, or leaves a field in doubt. The message follows
     *     the file's name, and may quote the log, so it must not be stored.
     */
    public static LogSummary read(Path file, LogOptions options, Consumer<LoggedRequest> consumer) throws IOException {
        return new AccessLogReader(options, false, consumer).read(file);
    }

    /** The same, but it also refuses a file without durations. */
    public static LogSummary readTimed(Path file, LogOptions options, Consumer<LoggedRequest> consumer)
            throws IOException {
        return new AccessLogReader(options, true, consumer).read(file);
    }

    private LogSummary read(Path file) throws IOException {
        try {
            if (format != null || startsAsLog(file) || !readCsv(file)) {
                readLines(file);
            }
            if (requests == 0) {
                throw new BadPlanException(
                        format == null
                                ? "has no request that can be read.\n  " + firstLine(file) + FORMS
                                : "has no request in the given format.\n  " + firstLine(file)
                                        + "Give the whole format that this log was written with");
            }
        } catch (EOFException | ZipException e) {
            throw new BadPlanException("is a gzip file that is cut short or damaged; copy it again");
        }
        return assembler.summary(unreadable, firstUnreadable);
    }

    /** A line must have the method and the path if its format or its header has them. */
    private void expect(Predicate<Role> has) {
        needsMethod = has.test(Role.METHOD) || has.test(Role.REQUEST);
        needsTarget = has.test(Role.TARGET) || has.test(Role.PATH) || has.test(Role.REQUEST);
    }

    private boolean startsAsLog(Path file) throws IOException {
        try (InputStream in = open(file)) {
            LogLines lines = new LogLines(in);
            for (String line = lines.next(); line != null && lines.number() <= LINES_TO_TRY; line = lines.next()) {
                if (parse(line)) {
                    return true;
                }
            }
            return false;
        }
    }

    private void readLines(Path file) throws IOException {
        try (InputStream in = open(file)) {
            LogLines lines = new LogLines(in);
            for (String line = lines.next(); line != null; line = lines.next()) {
                if (!line.isBlank()) {
                    accept(parse(line), lines.number());
                }
            }
        }
    }

    /** Returns false if the file has no header. */
    private boolean readCsv(Path file) throws IOException {
        try (InputStream in = open(file)) {
            CsvTable table = CsvTable.open(new InputStreamReader(in, ISO_8859_1), CsvLogParser::isHeader);
            if (table == null) {
                return false;
            }
            CsvLogParser csv = new CsvLogParser(table, values);
            expect(csv::has);
            for (List<String> row = table.next(); row != null; row = table.next()) {
                accept(csv.parse(row), table.line());
            }
            return true;
        }
    }

    /** JSON may follow a prefix, such as the time of {@code kubectl logs --timestamps}. */
    private boolean parse(String logged) {
        String line = JsonLogParser.unwrap(logged.trim());
        int brace = line.endsWith("}") ? line.indexOf('{') : -1;
        if (json == null || brace < 0 || brace > line.indexOf('"')) {
            return text.parse(line);
        }
        return (format != null && text.parse(line) && values.has(Role.TIME)) || json.parse(line.substring(brace));
    }

    private void accept(boolean parsed, long line) {
        LoggedRequest request = parsed ? assembler.request(line, needsMethod, needsTarget) : null;
        if (request != null) {
            requests++;
            consumer.accept(request);
        } else if (unreadable++ == 0) {
            firstUnreadable = line;
        }
    }

    /** The first line that should hold a request, as a sentence. */
    private String firstLine(Path file) throws IOException {
        try (InputStream in = open(file)) {
            LogLines lines = new LogLines(in);
            for (String line = lines.next(); line != null; line = lines.next()) {
                if (lines.number() == firstUnreadable) {
                    return "Line " + firstUnreadable + " is:\n    " + LogFields.printable(line) + "\n  ";
                }
            }
            return "It is empty, or has only a header. ";
        }
    }

    /** The file's bytes without gzip or a byte-order mark, and as UTF-8 if that mark announces UTF-16. */
    private static InputStream open(Path file) throws IOException {
        InputStream raw = new BufferedInputStream(Files.newInputStream(file), BUFFER_BYTES);
        try {
            raw.mark(2);
            boolean gzip = (raw.read() | raw.read() << 8) == GZIPInputStream.GZIP_MAGIC;
            raw.reset();
            return TextFiles.asUtf8(gzip ? new GZIPInputStream(raw, BUFFER_BYTES) : raw);
        } catch (IOException e) {
            raw.close();
            throw e;
        }
    }
}
