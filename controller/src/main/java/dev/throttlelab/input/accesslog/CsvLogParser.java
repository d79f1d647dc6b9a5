package dev.throttlelab.input.accesslog;

import dev.throttlelab.input.accesslog.Field.Role;
import dev.throttlelab.input.accesslog.LogOptions.Stamp;
import dev.throttlelab.input.accesslog.LogOptions.Unit;
import dev.throttlelab.input.csv.CsvTable;
import dev.throttlelab.plan.BadPlanException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;

/** Reads the rows of a CSV file of requests. Its times are of arrival, and a column {@code duration} is in seconds. */
final class CsvLogParser {
    private final CsvTable table;
    private final FieldValues values;
    private final List<Field> columns;
    private final boolean hasMethod;
    private final boolean hasPlainDuration;
    private final Set<Field> likeQuery;

    CsvLogParser(CsvTable table, FieldValues values) {
        this.table = table;
        this.values = values;
        columns = new ArrayList<>(
                table.header().stream().map(CsvLogParser::column).toList());
        hasMethod = has(Role.METHOD);
        hasPlainDuration = CsvTable.indexOf(table.header(), "duration") >= 0;
        likeQuery = columns.stream()
                .filter(column -> column.role() == Role.OTHER && FieldNames.suggestsQuery(column.name()))
                .collect(Collectors.toSet());
        for (Field column : columns) {
            if (!hasMethod && column.role() == Role.OTHER && FieldNames.suggestsMethod(column.name())) {
                throw unused(column, "method");
            }
        }
    }

    private static Field column(String heading) {
        return FieldNames.field(heading.replace("Âµ", "u").replace('µ', 'u'));
    }

    /** A title may have a cell {@code Date}, so that alone makes no header. */
    static boolean isHeader(List<String> row) {
        return row.stream()
                .anyMatch(
                        cell -> cell.length() < 30 && column(cell).role() == Role.TIME && !cell.matches("(?i)date:?"));
    }

    /** Whether a row has to have a method and a path, as it does if there are columns for them. */
    boolean has(Role role) {
        return columns.stream().anyMatch(column -> column.role() == role);
    }

    /**
     * Returns whether the row fits the header. Its fields are then in the values.
     *
     * @throws BadPlanException if the request would be read without its method or its query
     */
    boolean parse(List<String> row) {
        // A decimal comma without quotes shifts the cells, and would be read as a whole second.
        if (row.size() > columns.size()) {
            return false;
        }
        values.clear("CSV", Stamp.ARRIVAL);
        values.usualUnit = hasPlainDuration ? Unit.S : null;
        Field unusedQuery = null;
        for (int i = 0; i < row.size(); i++) {
            Field column = columns.get(i);
            String cell = row.get(i);
            switch (column.role()) {
                case TIME, PHASE -> values.offer(column, number(cell));
                case DURATION -> {
                    // A spreadsheet may have a row of units under its header.
                    Unit unit = Strings.CS.endsWithAny(cell, "s", "]", ")")
                            ? LoggedDuration.unit(StringUtils.strip(cell, "[]()"))
                            : null;
                    if (unit != null) {
                        columns.set(i, Field.duration(column.name(), unit, column.rank()));
                    }
                    values.offer(column, number(cell));
                }
                case OTHER -> {
                    if (!hasMethod && FieldNames.isMethod(cell)) {
                        throw unused(column, "method");
                    }
                    unusedQuery = cell.contains("=") && likeQuery.contains(column) ? column : unusedQuery;
                }
                default -> values.offer(column, cell);
            }
        }
        if (unusedQuery != null && values.mayLackQuery()) {
            throw unused(unusedQuery, "query");
        }
        values.doubtRivalDurations();
        return true;
    }

    private static BadPlanException unused(Field column, String what) {
        return new BadPlanException("has a column that looks like the " + what + ", under a name that is not known.\n"
                + "  Rename '" + LogFields.printable(column.name()) + "' to " + what + ", or remove it");
    }

    /** Where commas separate cells, one inside a number may group thousands, so such a number is left unreadable. */
    private String number(String cell) {
        return table.delimiter() == ',' ? cell : cell.replace(',', '.');
    }
}
