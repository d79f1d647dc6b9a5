package dev.throttlelab.input.csv;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.throttlelab.plan.BadPlanException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Streams the rows of a CSV file that has a header. The caller says what a header looks like, which settles both the
 * delimiter and where the title rows end. Cells are trimmed, and empty rows and repeats of the header are skipped.
 */
public final class CsvTable {
    private static final List<Character> DELIMITERS = List.of(',', ';', '\t', '|');
    private static final int PREVIEW_CHARS = 1 << 16;
    private static final int MAX_COLUMNS = 1 << 14;
    private static final CsvFactory FACTORY =
            CsvFactory.builder().enable(CsvParser.Feature.TRIM_SPACES).build();

    /** A row of one cell may be a title, or a row split at the wrong delimiter. */
    private static final Comparator<Header> LIKELIEST_FIRST = Comparator.comparing(
                    (Header header) -> header.cells().size() == 1)
            .thenComparingLong(Header::line)
            .thenComparingInt(header -> -header.cells().size());

    private record Header(List<String> cells, long line, char delimiter) {}

    private final CsvParser parser;
    private final char delimiter;
    private List<String> header = List.of();
    private long line;
    private int width;

    private CsvTable(Reader text, char delimiter) throws IOException {
        this.delimiter = delimiter;
        parser = FACTORY.createParser(text);
        parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(delimiter));
    }

    /**
     * Reads up to the header: the first row near the start that {@code isHeader} accepts.
     *
     * @param text without a byte-order mark; the caller closes it
     * @return null if there is no such row
     */
    public static @Nullable CsvTable open(Reader text, Predicate<List<String>> isHeader) throws IOException {
        BufferedReader in = new BufferedReader(text);
        char[] start = new char[PREVIEW_CHARS];
        in.mark(PREVIEW_CHARS + 1);
        String preview = new String(start, 0, IOUtils.read(in, start));
        in.reset();
        List<Header> found = new ArrayList<>();
        for (char candidate : DELIMITERS) {
            CsvTable sample = new CsvTable(new StringReader(preview), candidate);
            try {
                for (List<String> row = sample.next(); row != null; row = sample.next()) {
                    if (isHeader.test(row)) {
                        found.add(new Header(row, sample.line, candidate));
                    }
                }
            } catch (BadPlanException e) {
                // Quotes do not pair up under a wrong delimiter, or where the preview cuts a cell.
            }
        }
        if (found.isEmpty()) {
            return null;
        }
        Header header = Collections.min(found, LIKELIEST_FIRST);
        CsvTable table = new CsvTable(in, header.delimiter());
        while (table.line < header.line()) {
            table.next();
        }
        table.header = header.cells();
        return table;
    }

    /** The index of the first cell with that name, or -1. Case is ignored, and spaces and punctuation match {@code _}. */
    public static int indexOf(List<String> header, String name) {
        return header.stream().map(CsvTable::columnName).toList().indexOf(columnName(name));
    }

    /** A heading as a plan spells it: {@code unit_price_eur} for {@code Unit price (EUR)}. */
    public static String columnName(String heading) {
        return heading.toLowerCase(Locale.ROOT)
                .replaceAll("[^\\p{L}\\p{M}\\p{N}]+", "_")
                .replaceAll("^_|_$", "");
    }

    public List<String> header() {
        return header;
    }

    public char delimiter() {
        return delimiter;
    }

    /** The line, from 1, on which the row last read begins. */
    public long line() {
        return line;
    }

    /** How many cells the row last read has, with its trailing empty ones. */
    public int width() {
        return width;
    }

    /**
     * The next row without its trailing empty cells, so it may be shorter or longer than the header; null at the end.
     *
     * @throws BadPlanException if the text is not CSV; the message starts with the line
     */
    public @Nullable List<String> next() throws IOException {
        try {
            while (parser.nextToken() != null) {
                List<String> row = readRow();
                if (!row.isEmpty() && !row.equals(header)) {
                    return row;
                }
            }
            return null;
        } catch (JsonProcessingException e) {
            throw new BadPlanException("line " + line + " has a quoted cell that does not end at a delimiter;"
                    + " close its quote, and double any quote inside it");
        }
    }

    private List<String> readRow() throws IOException {
        line = parser.currentLocation().getLineNr();
        List<String> row = new ArrayList<>();
        while (parser.nextToken() == JsonToken.VALUE_STRING) {
            if (row.size() == MAX_COLUMNS) {
                throw new BadPlanException("line " + line + " has more than " + MAX_COLUMNS + " cells");
            }
            row.add(parser.getText().strip());
        }
        width = row.size();
        while (!row.isEmpty() && row.get(row.size() - 1).isEmpty()) {
            row.remove(row.size() - 1);
        }
        return row;
    }
}
