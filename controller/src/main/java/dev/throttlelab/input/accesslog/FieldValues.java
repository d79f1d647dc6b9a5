package dev.throttlelab.input.accesslog;

import dev.throttlelab.input.accesslog.Field.Role;
import dev.throttlelab.input.accesslog.LogOptions.Stamp;
import dev.throttlelab.input.accesslog.LogOptions.Unit;
import dev.throttlelab.input.accesslog.TimestampParser.Timestamp;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields of the line being read, one for each role. It is reused, since a log has millions of lines. */
@SuppressWarnings("EnumOrdinal") // The arrays are this class's own, and are read dozens of times for each line.
final class FieldValues {
    private static final int ROLES = Role.values().length;

    private final TimestampParser times = new TimestampParser();
    private final @Nullable Field[] fields = new Field[ROLES];
    private final String[] texts = new String[ROLES];
    private final List<Map.Entry<Field, String>> durations = new ArrayList<>();

    /** What the format is called in reports. */
    String source = "";

    /** What the time stands for if its field does not say. */
    Stamp usualStamp = Stamp.COMPLETION;

    /** The unit of a duration if neither the log nor the user gives one. */
    @Nullable
    Unit usualUnit;

    /** The fields, each with its value, of which any may be the duration; empty unless there are several. */
    List<String> possibleDurations = List.of();

    /** Whether there are several, but only whole numbers with no unit, which may as well be sizes. */
    boolean onlyWholeNumbers;

    void clear(String source, Stamp usualStamp) {
        this.source = source;
        this.usualStamp = usualStamp;
        usualUnit = null;
        possibleDurations = List.of();
        onlyWholeNumbers = false;
        durations.clear();

        Arrays.fill(fields, null);
    }

    /** Keeps a value, unless it is empty or the line has a better field for its role. */
    void offer(Field field, String text) {
        Field other = field(field.role());
        if (text.isEmpty() || text.equals("-")) {
            return;
        }
        if (field.role() == Role.DURATION) {
            durations.add(Map.entry(field, text));
        }
        if (field.role() == Role.PHASE) {
            addPhase(field, text);
        } else if (other == null || field.rank() < other.rank()) {
            put(field, text);
        }
    }

    void put(Field field, String text) {
        fields[field.role().ordinal()] = field;
        texts[field.role().ordinal()] = text;
    }

    /** A phase that did not end is logged as -1, which leaves the sum unknown. */
    private void addPhase(Field field, String text) {
        BigDecimal sum = field(Role.PHASE) == null ? BigDecimal.ZERO : LogFields.decimal(text(Role.PHASE));
        BigDecimal phase = LogFields.decimal(text);
        put(field, sum == null || phase == null ? "" : sum.add(phase).toPlainString());
    }

    /** For fields that are known only by their names: two with different names may measure different things. */
    void doubtRivalDurations() {
        Field best = field(Role.DURATION);
        if (durations.size() < 2 || best == null || best.rank() < 0 || FieldNames.isRequestTime(best)) {
            return;
        }
        if (!durations.stream().allMatch(other -> FieldNames.nameOneDuration(best, other.getKey()))) {
            possibleDurations = durations.stream()
                    .map(each -> each.getKey().name() + "=" + each.getValue())
                    .toList();
        }
    }

    @Nullable
    Field field(Role role) {
        return fields[role.ordinal()];
    }

    boolean has(Role role) {
        return field(role) != null;
    }

    /** Empty if the line has no such field. */
    String text(Role role) {
        return has(role) ? texts[role.ordinal()] : "";
    }

    @Nullable
    Timestamp time(String text) {
        return times.any(text);
    }

    /** Whether the line has a target that is not known to come with its query. */
    boolean mayLackQuery() {
        return has(Role.PATH)
                && !has(Role.TARGET)
                && !has(Role.QUERY)
                && !text(Role.PATH).contains("?")
                && !text(Role.REQUEST).contains(" ");
    }
}
