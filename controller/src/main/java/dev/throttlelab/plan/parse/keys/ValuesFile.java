package dev.throttlelab.plan.parse.keys;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.load.JsonSlot;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.TextRows;
import dev.throttlelab.input.csv.CsvTable;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.InputFile;
import java.io.StringReader;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A file of values: a CSV table if the plan names its columns, and otherwise one value per line. */
record ValuesFile(String path, InputFile file) implements ValueSource {
    private static final int SAMPLE_ROWS = 100;
    private static final int MAX_TITLE_ROWS = 10;
    private static final Pattern HEADING = Pattern.compile("[\\p{L}_][\\p{L}\\p{M}\\p{N}_ ./()%€$#-]{0,40}");
    private static final Pattern DATA = Pattern.compile("[0-9@]");
    private static final Pattern EMPTY_ROW = Pattern.compile("[,;]+");
    private static final Pattern CSV_SYNTAX = Pattern.compile("^\"|[,;\t|]");
    private static final Pattern TOTAL = Pattern.compile("(?i)((grand |sub)?totals?|sum|summe|gesamt):?");

    private static final Pattern UNIT = Pattern.compile("[\\p{Sc}%]?|[(\\[][\\p{L}\\p{Sc}%/°]{1,12}[)\\]]");

    @Override
    public LoadOrder.Values read(String variable, Set<String> placeholders) {
        String text = file.text(path);
        List<String> columns =
                placeholders.stream().filter(name -> !name.equals(variable)).toList();
        if (columns.isEmpty()) {
            if (!placeholders.isEmpty()) {
                refuseTable(variable, text);
                refuseBrokenJson(text);
            }
            return lines();
        }
        if (placeholders.contains(variable)) {
            throw new BadPlanException("{{" + columns.get(0) + "}} reads " + path + " as a table, so {{" + variable
                    + "}} needs a column too");
        }
        return table(text, columns);
    }

    /** Each line that is not blank, whatever it holds. */
    LoadOrder.Values lines() {
        return nonEmpty(LoadOrder.Values.of(nonBlankLines(file.text(path))));
    }

    static LoadOrder.Values nonEmpty(LoadOrder.Values values) {
        if (requireNonNull(values.rows()).size() == 0) {
            throw new BadPlanException("has no values to draw from; give at least one");
        }
        return values;
    }

    private static Stream<String> nonBlankLines(String text) {
        return text.lines().map(String::strip).filter(line -> !line.isEmpty());
    }

    private static @Nullable CsvTable open(String text, Predicate<List<String>> isHeader) {
        return Uncheck.get(() -> CsvTable.open(new StringReader(text), isHeader));
    }

    private static Stream<List<String>> rows(CsvTable table) {
        return Stream.iterate(Uncheck.get(table::next), Objects::nonNull, row -> Uncheck.get(table::next));
    }

    private LoadOrder.Values table(String text, List<String> placeholders) {
        List<String> names = placeholders.stream()
                .map(name -> StringUtils.substringAfter(name, "."))
                .toList();
        CsvTable table = open(text, row -> names.stream().allMatch(name -> CsvTable.indexOf(row, name) >= 0));
        if (table == null) {
            throw noHeader(text, names);
        }
        List<String> header = table.header();
        List<Integer> used = names.stream()
                .map(name -> CsvTable.indexOf(header, name))
                .distinct()
                .toList();
        for (int column : used) {
            if (CsvTable.indexOf(header.subList(column + 1, header.size()), header.get(column)) >= 0) {
                throw new BadPlanException(
                        path + " has two columns named " + Spelling.quote(header.get(column)) + "; rename one");
            }
        }
        Map<String, Integer> positions = new HashMap<>();
        for (int i = 0; i < names.size(); i++) {
            positions.put(placeholders.get(i), used.indexOf(CsvTable.indexOf(header, names.get(i))));
        }

        return nonEmpty(new LoadOrder.Values(
                0, 0, positions, TextRows.of(rows(table).map(row -> cells(table, row, used)))));
    }

    private static List<String> cells(CsvTable table, List<String> row, List<Integer> used) {
        int width = table.header().size();
        String problem = null;
        if (row.size() > width) {
            problem = "has " + row.size() + " cells and the header " + width + "; put quotes around a cell that holds "
                    + Spelling.quote(String.valueOf(table.delimiter()));
        } else if (table.width() < width && (table.width() == 1 || table.width() <= Collections.max(used))) {
            problem = "has " + table.width() + " of the header's " + width + " cells; complete it or remove it";
        } else if (width > 1 && TOTAL.matcher(row.get(0)).matches() && (row.size() < width || row.contains(""))) {
            problem = "looks like a row of totals, not of values; remove it";
        } else if (used.stream()
                .allMatch(column -> column >= row.size() || row.get(column).isEmpty())) {
            problem = "is empty in every column that the plan uses; complete it or remove it";
        } else if (width > 1 && row.stream().allMatch(UNIT.asMatchPredicate())) {
            problem = "looks like a row of units, not of values; remove it";
        }
        if (problem != null) {
            throw new BadPlanException("line " + table.line() + ", "
                    + Spelling.quote(String.join(String.valueOf(table.delimiter()), row)) + ", " + problem);
        }
        return used.stream()
                .map(column -> column < row.size() ? row.get(column) : "")
                .toList();
    }

    private BadPlanException noHeader(String text, List<String> names) {
        CsvTable table = Optional.ofNullable(open(
                        text, row -> names.stream().anyMatch(name -> CsvTable.indexOf(row, name) >= 0)))
                .orElseGet(() -> open(text, ValuesFile::couldBeHeader));
        List<String> header = table == null ? List.of() : table.header();
        String missing = names.stream()
                .filter(name -> CsvTable.indexOf(header, name) < 0)
                .findFirst()
                .orElse(names.get(0));
        List<String> known = header.stream().map(CsvTable::columnName).toList();
        return new BadPlanException(path + " has no header with the column " + missing + "; "
                + (table == null
                        ? "add a first row that names its columns"
                        : "line " + table.line() + " has " + Spelling.quote(String.join(", ", known))));
    }

    private static boolean couldBeHeader(List<String> row) {
        return row.size() > 1
                && row.stream()
                        .allMatch(
                                cell -> cell.isEmpty() || HEADING.matcher(cell).matches());
    }

    /** Lines such as {@code Smith, John} are values too, so a file that is not named as CSV needs more than a comma. */
    private void refuseTable(String variable, String text) {
        List<String> sample = nonBlankLines(text).limit(SAMPLE_ROWS).toList();
        if (sample.stream().allMatch(line -> line.startsWith("{") || line.startsWith("["))) {
            return;
        }
        boolean namedCsv = path.matches("(?i).*\\.[ct]sv");
        CsvTable table = open(text, ValuesFile::couldBeHeader);
        String column = null;
        if (table != null && table.line() <= MAX_TITLE_ROWS && (namedCsv || isTable(table, variable, sample))) {
            column = table.header().stream()
                    .filter(cell -> !cell.isEmpty())
                    .findFirst()
                    .orElseThrow();
        } else if (namedCsv) {
            column = sample.stream().anyMatch(CSV_SYNTAX.asPredicate()) ? "column" : loneHeading(variable, sample);
        }
        if (column != null) {
            throw new BadPlanException(path + " looks like a table, and {{" + variable
                    + "}} would send its whole lines;" + " name a column of its header, as in {{" + variable + "."
                    + CsvTable.columnName(column) + "}}, or write {lines: " + path + "} if each line is one value");
        }
    }

    /** In a file named as JSON, a line that is not JSON would otherwise go out as a string. */
    private void refuseBrokenJson(String text) {
        if (path.matches("(?i).*\\.(jsonl?|ndjson)")) {
            nonBlankLines(text)
                    .filter(line -> !JsonSlot.isValue(line))
                    .findFirst()
                    .ifPresent(line -> {
                        throw new BadPlanException(path + " has the line " + Spelling.quote(line)
                                + ", which is not a JSON value; put one whole value on each line, or write {lines: "
                                + path + "} if the lines are text");
                    });
        }
    }

    /** Whether there is an empty row, a telling heading, or a heading above a column of numbers. */
    private static boolean isTable(CsvTable table, String variable, List<String> sample) {
        List<String> header = table.header();
        if (sample.stream().anyMatch(EMPTY_ROW.asMatchPredicate())
                || header.stream().anyMatch(cell -> isTelling(cell, variable))) {
            return true;
        }
        try {
            List<List<String>> rows = rows(table).limit(SAMPLE_ROWS).toList();
            return !rows.isEmpty()
                    && IntStream.range(0, header.size())
                            .filter(i -> !DATA.matcher(header.get(i)).find())
                            .anyMatch(i -> rows.stream()
                                    .allMatch(row -> i < row.size()
                                            && DATA.matcher(row.get(i)).find()));
        } catch (BadPlanException notCsv) {
            return false;
        }
    }

    /** The heading of a single column, if an early line looks like one. */
    private static @Nullable String loneHeading(String variable, List<String> sample) {
        for (int i = 0; i < Math.min(MAX_TITLE_ROWS, sample.size() - 1); i++) {
            String line = sample.get(i);
            boolean aboveNumbers =
                    !DATA.matcher(line).find() && sample.stream().skip(i + 1).allMatch(DATA.asPredicate());
            if (HEADING.matcher(line).matches() && (isTelling(line, variable) || aboveNumbers)) {
                return line;
            }
        }
        return null;
    }

    private static boolean isTelling(String heading, String variable) {
        return CsvTable.indexOf(List.of(variable, "id", "name"), heading) >= 0;
    }
}
