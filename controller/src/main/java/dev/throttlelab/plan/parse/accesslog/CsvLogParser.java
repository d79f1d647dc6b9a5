package dev.throttlelab.plan.parse.accesslog;

import dev.throttlelab.plan.parse.csv.CsvTable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a CSV file of requests. Its times are of arrival, and its durations are seconds. */
final class CsvLogParser {
    private final TimestampParser times = new TimestampParser();
    private final CsvTable table;
    private final int time;
    private final int duration;
    private final int method;
    private final int path;
    private final int status;

    CsvLogParser(CsvTable table) {
        this.table = table;
        List<String> header = table.header();
        time = timeColumn(header);
        duration = column(header, "duration", "duration_s");
        method = column(header, "method");
        path = column(header, "path", "url", "uri");
        status = column(header, "status");
    }

    static boolean isHeader(List<String> row) {
        return timeColumn(row) >= 0;
    }

    @Nullable
    LogEntry parse(List<String> row) {
        // A decimal comma without quotes shifts the cells, and would be read as a whole second.
        TimestampParser.Timestamp arrival = row.size() > table.header().size() ? null : times.any(number(row, time));
        if (arrival == null) {
            return null;
        }
        return new LogEntry(
                arrival,
                method < 0 ? "GET" : cell(row, method),
                path < 0 ? null : cell(row, path),
                LogFields.status(cell(row, status)),
                number(row, duration),
                LogOptions.Unit.S,
                LogOptions.Stamp.ARRIVAL);
    }

    /** Where commas separate cells, one inside a number may group thousands, so such a number is left unreadable. */
    private String number(List<String> row, int column) {
        return table.delimiter() == ',' ? cell(row, column) : cell(row, column).replace(',', '.');
    }

    private static String cell(List<String> row, int column) {
        return column < 0 || column >= row.size() ? "" : row.get(column);
    }

    private static int timeColumn(List<String> header) {
        return column(header, "time", "time_s", "timestamp");
    }

    private static int column(List<String> header, String... names) {
        return Stream.of(names)
                .mapToInt(name -> CsvTable.indexOf(header, name))
                .filter(index -> index >= 0)
                .findFirst()
                .orElse(-1);
    }
}
