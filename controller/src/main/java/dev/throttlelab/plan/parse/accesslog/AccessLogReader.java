package dev.throttlelab.plan.parse.accesslog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.accesslog.LogOptions.Stamp;
import dev.throttlelab.plan.parse.accesslog.LogOptions.Unit;
import dev.throttlelab.plan.parse.csv.CsvTable;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads a file of requests in any of the formats, and counts the lines that hold none. */
public final class AccessLogReader {
    private static final int BUFFER_BYTES = 1 << 16;

    /** A file is tried as CSV if none of this many first lines is a line of a log. */
    private static final int LINES_TO_TRY = 100;

    /** A longer duration is taken for another field, or for a number in the wrong unit. */
    private static final double MAX_DURATION_MICROS = 86_400e6;

    private static final String FORMS = """
            Give one of these forms, with or without gzip:
                common or combined:  10.0.0.1 - - [05/Mar/2024:10:00:00 +0000] "GET /a HTTP/1.1" 200 512
                JSON lines:          {"time": "2024-03-05T10:00:00Z", "method": "GET", "path": "/a"}
                CSV with a header:   time (seconds or ISO 8601), and optionally duration, method, path""";

    private final CommonLogParser common = new CommonLogParser();
    private final JsonLogParser json = new JsonLogParser();
    private final LogOptions options;
    private final Consumer<LoggedRequest> consumer;
    private long requests;
    private long unreadable;
    private long firstUnreadable;
    private boolean subtracted;
    private boolean unitUnknown;

    private AccessLogReader(LogOptions options, Consumer<LoggedRequest> consumer) {
        this.options = options;
        this.consumer = consumer;
    }

    /**
     * Gives each request to {@code consumer} in the file's order, which is seldom quite that of arrival.
     *
     * @throws BadPlanException if the file is damaged or holds no request; the message follows the file's name
     */
    public static LogSummary read(Path file, LogOptions options, Consumer<LoggedRequest> consumer) throws IOException {
        AccessLogReader reader = new AccessLogReader(options, consumer);
        try {
            if (reader.startsAsLog(file) || !reader.readCsv(file)) {
                reader.readLines(file);
            }
            if (reader.requests == 0) {
                throw new BadPlanException("has no request that can be read. " + reader.firstLine(file) + FORMS);
            }
        } catch (EOFException | ZipException e) {
            throw new BadPlanException("is a gzip file that is cut short or damaged; copy it again");
        }
        return new LogSummary(reader.unreadable, reader.firstUnreadable, reader.subtracted, reader.unitUnknown);
    }

    private boolean startsAsLog(Path file) throws IOException {
        try (InputStream in = open(file)) {
            LogLines lines = new LogLines(in);
            for (String line = lines.next(); line != null && lines.number() <= LINES_TO_TRY; line = lines.next()) {
                if (parse(line) != null) {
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
            CsvLogParser csv = new CsvLogParser(table);
            for (List<String> row = table.next(); row != null; row = table.next()) {
                accept(csv.parse(row), table.line());
            }
            return true;
        }
    }

    private @Nullable LogEntry parse(String line) {
        String text = line.trim();
        return text.startsWith("{") ? json.parse(text) : common.parse(text);
    }

    private void accept(@Nullable LogEntry entry, long line) {
        LoggedRequest request = entry == null ? null : request(entry);
        if (request != null) {
            requests++;
            consumer.accept(request);
        } else if (unreadable++ == 0) {
            firstUnreadable = line;
        }
    }

    private @Nullable LoggedRequest request(LogEntry entry) {
        String method = LogFields.method(entry.method());
        String target = entry.target() == null ? null : LogFields.target(entry.target());
        if (method == null || (target == null && entry.target() != null)) {
            return null;
        }
        boolean atCompletion = requireNonNullElse(options.stamp(), entry.stamp()) == Stamp.COMPLETION;
        long duration = durationMicros(entry);
        long arrival = entry.time().micros();
        if (atCompletion && duration != LoggedRequest.UNKNOWN) {
            arrival -= duration;
            subtracted = true;
        }
        return new LoggedRequest(arrival, entry.time().wholeSecond(), duration, method, target, entry.status());
    }

    /** A suffix gives the unit. Otherwise the format does, and failing that the options. */
    private long durationMicros(LogEntry entry) {
        String text = requireNonNullElse(entry.duration(), "");
        Unit unit = entry.unit() != null ? entry.unit() : options.durationUnit();
        for (Unit suffix : text.endsWith("s") ? List.of(Unit.values()) : List.<Unit>of()) {
            if (text.endsWith(suffix.name().toLowerCase(Locale.ROOT))) {
                unit = suffix;
                text = text.substring(0, text.length() - suffix.name().length());
                break;
            }
        }
        BigDecimal number = LogFields.decimal(text);
        unitUnknown |= number != null && unit == null;
        if (number == null || unit == null || number.doubleValue() * unit.micros > MAX_DURATION_MICROS) {
            return LoggedRequest.UNKNOWN;
        }
        return Math.round(number.doubleValue() * unit.micros);
    }

    /** The first line that should hold a request, as a sentence. It stops at a query, and has no control characters. */
    private String firstLine(Path file) throws IOException {
        try (InputStream in = open(file)) {
            LogLines lines = new LogLines(in);
            for (String line = lines.next(); line != null; line = lines.next()) {
                if (lines.number() == firstUnreadable) {
                    String shown = line.replaceFirst("(?s)\\?.*", "?...").replaceAll("[^ -~]", ".");
                    return "Line " + firstUnreadable + " is:\n    " + StringUtils.abbreviate(shown, 160) + "\n  ";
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
            BOMInputStream text = BOMInputStream.builder()
                    .setInputStream(gzip ? new GZIPInputStream(raw, BUFFER_BYTES) : raw)
                    .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                    .get();
            return !text.hasBOM() || text.hasBOM(ByteOrderMark.UTF_8)
                    ? text
                    : ReaderInputStream.builder()
                            .setReader(new InputStreamReader(text, text.getBOMCharsetName()))
                            .setCharset(UTF_8)
                            .get();
        } catch (IOException e) {
            raw.close();
            throw e;
        }
    }
}
