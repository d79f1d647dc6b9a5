package dev.throttlelab.input.accesslog;

import dev.throttlelab.input.accesslog.Field.Role;
import dev.throttlelab.input.accesslog.LogOptions.Stamp;
import dev.throttlelab.input.accesslog.LogOptions.Unit;
import dev.throttlelab.input.accesslog.TimestampParser.Timestamp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/**
 * Looks for the duration among the fields that someone has added to the common or the combined format. It takes a number
 * only if no other could be the duration.
 */
final class ExtraFields {
    /** Stands between the fields before the request and those after its status. No line holds it. */
    static final char REQUEST = '\n';

    private static final Field BARE = Field.duration("the only number added", null, 0);
    private static final Field REQUEST_TIME = Field.duration("$request_time", Unit.S, 0);
    private static final Field MSEC = Field.time("$msec", Stamp.COMPLETION, 0, 0);
    private static final Field EPOCH = Field.of("the added time since the epoch", Role.TIME);
    private static final int MAX_LABELS = 1000;

    /** Seconds since the epoch have this many digits, and no duration that matters does. */
    private static final double MIN_EPOCH = 1e9;

    private final Map<String, Field> labels = new HashMap<>(Map.of("rt", REQUEST_TIME.named("rt")));
    private final List<String> words = new ArrayList<>();
    private final List<String> wholeNumbers = new ArrayList<>();
    private final List<String> likely = new ArrayList<>();
    private boolean hasMsec;

    /** How many fields the last line had. */
    int count() {
        return words.size();
    }

    /** Returns false if a quote is left open, as in a line that was cut. */
    boolean read(FieldValues values) {
        if (!split(values.text(Role.EXTRA))) {
            return false;
        }
        wholeNumbers.clear();
        likely.clear();
        hasMsec = false;
        for (int i = 0; i < words.size(); i++) {
            boolean unitFollows = i + 1 < words.size() && LoggedDuration.unit(words.get(i + 1)) != null;
            consider(unitFollows ? words.get(i) + " " + words.get(i + 1) : words.get(i), values);
        }
        values.doubtRivalDurations();
        List<String> possible = likely.isEmpty() ? wholeNumbers : likely;
        if (!values.has(Role.DURATION) && possible.size() > 1) {
            values.possibleDurations = List.copyOf(possible);
            values.onlyWholeNumbers = likely.isEmpty();
        } else if (!values.has(Role.DURATION) && possible.size() == 1) {
            boolean asNginx = LoggedDuration.hasThreeDecimals(possible.get(0));
            values.put(asNginx && hasMsec ? REQUEST_TIME : BARE, possible.get(0));
            values.usualUnit = asNginx ? Unit.S : null;
        }
        // Apache stamps arrivals and writes whole numbers. nginx stamps completions and writes fractions.
        values.usualStamp = values.text(Role.DURATION).contains(".") || hasMsec ? Stamp.COMPLETION : Stamp.ARRIVAL;
        return true;
    }

    private void consider(String word, FieldValues values) {
        int equals = word.indexOf('=');
        String text = equals < 0 ? word : StringUtils.strip(word.substring(equals + 1), "\"");
        LoggedDuration number = LoggedDuration.of(text);
        if (number == null || (number.unit() == null && number.number() >= MIN_EPOCH && takeTime(text, values))) {
            return;
        }
        if (equals >= 0) {
            Field field = label(word.substring(0, equals));
            if (field.role() == Role.DURATION) {
                values.offer(field, text);
            }
        } else if (number.unit() != null || text.contains(".")) {
            likely.add(text);
        } else {
            wholeNumbers.add(text);
        }
    }

    private Field label(String name) {
        return labels.size() < MAX_LABELS || labels.containsKey(name)
                ? labels.computeIfAbsent(name, FieldNames::field)
                : FieldNames.field(name);
    }

    /** Whether the number is the line's own time again, which is then read in place of whole seconds. */
    private boolean takeTime(String text, FieldValues values) {
        Timestamp precise = values.time(text);
        Timestamp time = values.time(values.text(Role.TIME));
        if (precise == null || time == null || Math.abs(precise.micros() - time.micros()) > 1_000_000) {
            return text.contains(".");
        }
        if (!precise.wholeSecond()) {
            hasMsec = LoggedDuration.hasThreeDecimals(text);
            values.put(hasMsec ? MSEC : EPOCH, text);
        }
        return true;
    }

    /** Leaves out the size, and the referrer and user agent that follow it in quotes. */
    private boolean split(String text) {
        words.clear();
        int afterStatus = text.indexOf(REQUEST) + 1;
        int position = 0;
        int at = 0;
        while (at < text.length()) {
            boolean quoted = text.charAt(at) == '"';
            int end = quoted ? LogFields.unescapedIndexOf(text, "\"", at + 1) : text.indexOf(' ', at);
            if (end < 0 && quoted) {
                return false;
            }
            end = end < 0 ? text.length() : end;
            end = at < afterStatus ? Math.min(end, afterStatus - 1) : end;
            position += at >= afterStatus && end > at ? 1 : 0;
            if (end > at && !(quoted && (position == 2 || position == 3))) {
                String word = text.substring(quoted ? at + 1 : at, end);
                if (position != 1 || !StringUtils.isNumeric(word)) {
                    words.add(word);
                }
            }
            at = end + 1;
        }
        return true;
    }
}
