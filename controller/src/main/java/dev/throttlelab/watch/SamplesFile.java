package dev.throttlelab.watch;

import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.WatchCode;
import dev.throttlelab.input.TextFiles;
import dev.throttlelab.input.csv.CsvTable;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.timeline.CounterSample;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** Reads a file of samples, one at a time. What it gives never falls, whatever the file's counters do. */
public final class SamplesFile {
    public static final List<String> HEADER =
            List.of("time_us", "usage_usec", "nr_periods", "nr_throttled", "throttled_usec");

    static final Duration MAX_LENGTH = Duration.ofDays(2);

    private static final int NAMED_LINES = 5;

    /** Microseconds beyond this do not fit in nanoseconds. It is the year 2262, or 292 years of CPU time. */
    private static final long MAX_MICROS = Long.MAX_VALUE / 1000;

    private static final Pattern WHOLE = Pattern.compile("[0-9]{1,18}([.,]0*)?");

    private record Row(CounterSample counters, long line) {}

    private final Path file;
    private final LongConsumer onStart;
    private final Consumer<CounterSample> onSample;
    private final List<Long> unreadable = new ArrayList<>();
    private final List<Diagnostic> notes = new ArrayList<>();
    private long unreadableCount;
    private long resets;
    private long firstReset;
    private CounterSample total = CounterSample.START;
    private @Nullable Row accepted;
    private @Nullable Row pending;

    private SamplesFile(Path file, LongConsumer onStart, Consumer<CounterSample> onSample) {
        this.file = file;
        this.onStart = onStart;
        this.onSample = onSample;
    }

    /**
     * Gives the recording's start, in microseconds on the file's own clock, and then each later sample.
     *
     * @return what was left out, as warnings
     * @throws BadPlanException if the file cannot be used at all
     */
    static List<Diagnostic> read(Path file, LongConsumer onStart, Consumer<CounterSample> onSample) {
        SamplesFile samples = new SamplesFile(file, onStart, onSample);
        try (InputStream in = Files.newInputStream(file);
                Reader text = TextFiles.reader(in)) {
            samples.read(CsvTable.open(
                    text, row -> row.stream().anyMatch(cell -> HEADER.contains(CsvTable.columnName(cell)))));
        } catch (CharacterCodingException e) {
            throw new BadPlanException(file + " is not UTF-8 or UTF-16 text; unpack it, or save it as UTF-8");
        } catch (IOException e) {
            throw TextFiles.unreadable(file, e);
        }
        return samples.notes;
    }

    private void read(@Nullable CsvTable table) throws IOException {
        String header = String.join(",", HEADER);
        if (table == null) {
            throw new BadPlanException(file + " has no header; its first line must be " + header);
        }
        int[] columns = HEADER.stream()
                .mapToInt(name -> CsvTable.indexOf(table.header(), name))
                .toArray();
        int missing = ArrayUtils.indexOf(columns, -1);
        if (missing >= 0) {
            throw new BadPlanException(
                    file + " has no column " + HEADER.get(missing) + "; its header must be " + header);
        }
        for (List<String> cells = table.next(); cells != null; cells = table.next()) {
            CounterSample counters = cells.size() > table.header().size() ? null : parse(cells, columns);
            if (counters == null) {
                skip(table.line());
            } else {
                offer(new Row(counters, table.line()));
            }
        }
        finish(table.line());
    }

    private static @Nullable CounterSample parse(List<String> cells, int[] columns) {
        long[] values = new long[columns.length];
        for (int i = 0; i < columns.length; i++) {
            values[i] = columns[i] < cells.size() ? whole(cells.get(columns[i])) : -1;
            if (values[i] < 0 || values[i] > MAX_MICROS) {
                return null;
            }
        }
        return new CounterSample(values[0] * 1000, values[1] * 1000, values[2], values[3], values[4] * 1000);
    }

    /** Negative if the text is not a whole number. The pattern is too slow for the millions of cells that are plain digits. */
    private static long whole(String text) {
        long plain = NumberUtils.toLong(text, -1);
        return plain >= 0 || !WHOLE.matcher(text).matches() ? plain : Long.parseLong(text.split("[.,]", -1)[0]);
    }

    /** A line is judged once the next is known: one that its neighbours contradict is damaged, and not a reset. */
    private void offer(Row next) {
        Row judged = pending;
        pending = next;
        if (judged != null
                && accepted != null
                && follows(next, accepted)
                && !(follows(judged, accepted) && follows(next, judged))) {
            skip(judged.line);
        } else if (judged != null) {
            accept(judged);
        }
    }

    private static boolean follows(Row later, Row earlier) {
        CounterSample step = later.counters.minus(earlier.counters);
        return step.nanos() >= 0 && !step.fell();
    }

    private void accept(Row row) {
        if (accepted == null) {
            onStart.accept(row.counters.nanos() / 1000);
            accepted = row;
            return;
        }
        CounterSample step = row.counters.minus(accepted.counters);
        if (step.nanos() < 0) {
            throw new BadPlanException(
                    file + ": time_us goes back at line " + row.line + "; give one recording, in order of time");
        }
        if (step.nanos() == 0) {
            return;
        }
        if (step.fell()) {
            firstReset = resets++ == 0 ? row.line : firstReset;
            step = new CounterSample(step.nanos(), 0, 0, 0, 0);
        }
        accepted = row;
        total = total.plus(step);
        if (total.nanos() > MAX_LENGTH.plusMinutes(1).toNanos()) {
            throw new BadPlanException(file + " passes " + MAX_LENGTH.toHours() + " hours at line " + row.line
                    + "; cut it there, or check that time_us is in microseconds");
        }
        onSample.accept(total);
    }

    private void skip(long line) {
        if (unreadableCount++ < NAMED_LINES) {
            unreadable.add(line);
        }
    }

    private void finish(long lastLine) {
        if (pending != null && accepted != null && !follows(pending, accepted)) {
            skip(pending.line);
        } else if (pending != null) {
            accept(pending);
        }
        Collections.sort(unreadable);
        String lines = StringUtils.join(unreadable, ", ");
        if (total.nanos() == 0) {
            throw new BadPlanException(file + " has fewer than two samples"
                    + (unreadable.isEmpty()
                            ? ""
                            : "; line " + unreadable.get(0)
                                    + " does not hold five whole numbers, with times in microseconds"));
        }
        if (unreadable.equals(List.of(lastLine))) {
            notes.add(WatchCode.SAMPLES_CUT.with(lastLine));
        } else if (unreadableCount > 0) {
            notes.add(WatchCode.SAMPLES_UNREADABLE.with(unreadableCount, lines, unreadableCount > NAMED_LINES));
        }
        if (resets > 0) {
            notes.add(WatchCode.SAMPLES_RESET.with(resets, firstReset));
        }
    }
}
