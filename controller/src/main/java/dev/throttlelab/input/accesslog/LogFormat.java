package dev.throttlelab.input.accesslog;

import dev.throttlelab.input.accesslog.Field.Role;
import dev.throttlelab.input.accesslog.LogOptions.Stamp;
import dev.throttlelab.input.accesslog.TimestampParser.Timestamp;
import dev.throttlelab.plan.BadPlanException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A format string, compiled to the fields of a line and the text between them. A field ends where that text next appears,
 * so a line is read in one pass.
 */
final class LogFormat {
    /** Ends a built-in format whose server adds fields from release to release. */
    private static final String MORE = "...";

    /** A server's times count from the epoch, so a small number, such as a process's id, is none. */
    private static final long MIN_EPOCH_MICROS = 100_000_000_000_000L;

    private static final Pattern KEY = Pattern.compile("\"?([\\w@.:-]+)\"?\\s*:\\s*[\"']?$");

    final String name;
    private final List<Field> fields = new ArrayList<>();

    /** The text before each field, and then that after the last. */
    private final List<String> literals = new ArrayList<>();

    private final Map<String, Field> keys = new HashMap<>();
    private final boolean endsOpen;

    private LogFormat(String name, String format, boolean builtIn) {
        this.name = name;
        endsOpen = builtIn && format.endsWith(MORE);
        FormatSyntax syntax = FormatSyntax.of(format);
        String text = syntax.spelledOut(endsOpen ? format.substring(0, format.length() - MORE.length()) : format);
        Matcher variable = syntax.variable.matcher(text);
        int at = 0;
        while (variable.find()) {
            boolean extra = builtIn && variable.group().contains("extra");
            add(
                    text.substring(at, variable.start()),
                    extra ? Field.of("", Role.EXTRA).withSpaces(Field.ANY_SPACES) : syntax.field(variable));
            at = variable.end();
        }
        literals.add(text.substring(at));
        if (text.startsWith("{") || (syntax == FormatSyntax.ENVOY && text.matches("\\S+: .*"))) {
            findKeys();
        }
    }

    static LogFormat builtIn(String name, String format) {
        return new LogFormat(name, format, true);
    }

    /** Throws {@link BadPlanException}, with a message that follows the log's name, if no line could be read by it. */
    static LogFormat pasted(String setting) {
        LogFormat format = new LogFormat("the given format", FormatSetting.formatIn(setting), false);
        if (format.fields.isEmpty()) {
            throw new BadPlanException(
                    "cannot be read by a format without fields. Paste nginx's log_format, Apache's"
                            + " LogFormat, HAProxy's log-format or Envoy's format string; in a shell, keep its $ from being expanded");
        }
        if (format.keys.isEmpty() && !format.has(Role.TIME)) {
            throw new BadPlanException(
                    "cannot be read by a format without the request's time: nginx's $msec, Apache's %t,"
                            + " HAProxy's %tr or Envoy's %START_TIME%");
        }
        return format;
    }

    /** Fields with nothing between them become one, where that leaves their meaning clear. */
    private void add(String before, Field field) {
        int last = fields.size() - 1;
        Field previous = last < 0 || !before.isEmpty() ? null : fields.get(last);
        if (previous == null || (previous.role() == Role.OTHER && isPath(field))) {
            literals.add(before);
            fields.add(field);
        } else if (isPath(previous)
                && (field.role() == Role.QUERY || field.name().equals("$is_args"))) {
            fields.set(last, Field.of(previous.name() + field.name(), Role.TARGET));
        } else if (previous.role() != Role.OTHER || field.role() != Role.OTHER) {
            throw new BadPlanException(
                    "cannot be read by a format that has nothing between " + previous.name() + " and " + field.name());
        }
    }

    private static boolean isPath(Field field) {
        return field.role() == Role.PATH || field.role() == Role.TARGET;
    }

    /** A key that the user has explained outranks any that is known by its name. */
    private void findKeys() {
        for (int i = 0; i < fields.size(); i++) {
            Matcher key = KEY.matcher(literals.get(i));
            if (key.find()) {
                Field field = fields.get(i);
                keys.put(FieldNames.fold(key.group(1)), field.ranked(field.rank() + Integer.MIN_VALUE));
            }
        }
    }

    /** What a format for JSON says of its keys, by their folded names; empty for any other. */
    Map<String, Field> keys() {
        return keys;
    }

    boolean has(Role role) {
        return fields.stream().anyMatch(field -> field.role() == role);
    }

    /** Whether the line, from a position on, is in this format. Its fields are then in {@code values}. */
    boolean read(String line, int from, FieldValues values) {
        if (!line.startsWith(literals.get(0), from)) {
            return false;
        }
        values.clear(name, Stamp.COMPLETION);
        int at = from + literals.get(0).length();
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            String after = literals.get(i + 1);
            int end = end(line, at, i);
            if (end < 0 || !line.startsWith(after, end)) {
                return false;
            }
            if (field.role() != Role.OTHER && !take(field, line.substring(at, end), values)) {
                return false;
            }
            at = end + after.length();
        }
        return endsOpen || at == line.length();
    }

    private int end(String line, int start, int index) {
        Field field = fields.get(index);
        String after = literals.get(index + 1);
        if (after.isEmpty() && index + 1 < fields.size()) {
            return line.indexOf('/', start);
        }
        if (after.startsWith("\"") && literals.get(index).endsWith("\"")) {
            return LogFields.unescapedIndexOf(line, after, start);
        }
        if (field.spaces() == Field.ANY_SPACES || after.startsWith("\t") || after.startsWith("]")) {
            return after.isEmpty() ? line.length() : line.indexOf(after, start);
        }
        int end = wordEnd(line, start);
        int lastWord = start;
        for (int spaces = 0; spaces < field.spaces() && end < line.length(); spaces++) {
            lastWord = end + 1;
            end = wordEnd(line, lastWord);
        }
        if (after.isEmpty() || after.startsWith(" ")) {
            return field.role() == Role.OTHER ? listEnd(line, end) : end;
        }
        int found = line.indexOf(after, field.role() == Role.TIME && lastWord < end ? lastWord : start);
        return found <= listEnd(line, end) || field.role() != Role.OTHER ? found : -1;
    }

    /** nginx lists the values of several upstreams as {@code a, b : c}. */
    private static int listEnd(String line, int firstEnd) {
        int end = firstEnd;
        while (end > 0 && end < line.length() && (line.charAt(end - 1) == ',' || line.startsWith(" : ", end))) {
            end = wordEnd(line, end + (line.charAt(end - 1) == ',' ? 1 : 3));
        }
        return end;
    }

    private static int wordEnd(String line, int start) {
        int space = line.indexOf(' ', start);
        return space < 0 ? line.length() : space;
    }

    /** Returns false if the text cannot be that field, so that a line in another format is not misread. */
    private static boolean take(Field field, String text, FieldValues values) {
        boolean absent = text.equals("-") || text.equals("-1");
        boolean fits = switch (field.role()) {
            case TIME -> {
                Timestamp time = values.time(text);
                yield time != null && time.micros() >= MIN_EPOCH_MICROS;
            }
            case STATUS -> absent || text.equals("0") || (text.length() == 3 && LogFields.decimal(text) != null);
            case DURATION, PHASE -> absent || text.startsWith("+") || LoggedDuration.of(text) != null;
            default -> true;
        };
        if (fits && field.role() == Role.EXTRA) {
            values.put(field, values.has(Role.EXTRA) ? values.text(Role.EXTRA) + ExtraFields.REQUEST + text : text);
        } else if (fits) {
            values.offer(field, LogFields.unescape(text));
        }
        return fits;
    }
}
