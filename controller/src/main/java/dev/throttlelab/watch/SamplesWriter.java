package dev.throttlelab.watch;

import dev.throttlelab.api.protocol.Samples;
import java.io.BufferedWriter;
import java.io.FileWriter;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** Writes a target's fine samples as one recording. Each turn is joined to the one before, without the time between. */
final class SamplesWriter {
    private static final long IDLE_LINE_MICROS = 1_000_000;

    /** A pause between turns that is shorter than this stays in the recording. */
    private static final long PAUSE_MICROS = 200_000;

    private static final int COLUMNS = Samples.THROTTLED + 1;

    private final Path file;
    private final long[] shift = new long[COLUMNS];
    private long[] last = new long[COLUMNS];
    private long[] written = last;
    private long lines;
    private boolean unbroken = true;

    SamplesWriter(Path file) {
        this.file = file;
    }

    Path file() {
        return file;
    }

    /** Whether no time was cut out, so that its times are those of the day. */
    boolean isUnbroken() {
        return unbroken;
    }

    long lines() {
        return lines;
    }

    /** Takes rows whose times count from {@code startMicros}. The first rows of all replace any earlier file. */
    void add(List<long[]> rows, long startMicros, boolean newTurn) throws IOException {
        boolean fresh = lines == 0;
        if (fresh) {
            Files.createDirectories(file.toAbsolutePath().getParent());
            shift[Samples.TIME] = startMicros;
        } else if (newTurn) {
            Arrays.setAll(shift, column -> last[column] - rows.get(0)[column]);
            unbroken &= startMicros - shift[Samples.TIME] < PAUSE_MICROS;
            shift[Samples.TIME] = unbroken ? startMicros : shift[Samples.TIME];
        }
        // An interrupt would close a file that is written through a channel.
        try (Writer out = new BufferedWriter(new FileWriter(file.toFile(), StandardCharsets.US_ASCII, !fresh))) {
            if (fresh) {
                out.write(String.join(",", SamplesFile.HEADER) + "\n");
            }
            // Of samples between which nothing changed, only the first and the last are written, and one each second.
            for (long[] read : rows) {
                long[] row = new long[COLUMNS];
                Arrays.setAll(row, column -> read[column] + shift[column]);
                if (row[Samples.TIME] - written[Samples.TIME] > IDLE_LINE_MICROS
                        || !Arrays.equals(row, Samples.USAGE, COLUMNS, last, Samples.USAGE, COLUMNS)) {
                    write(out, last);
                    write(out, row);
                }
                last = row;
            }
            write(out, last);
        }
    }

    private void write(Writer out, long[] row) throws IOException {
        if (row[Samples.TIME] > written[Samples.TIME]) {
            out.write(StringUtils.join(row, ',') + "\n");
            written = row;
            lines++;
        }
    }
}
