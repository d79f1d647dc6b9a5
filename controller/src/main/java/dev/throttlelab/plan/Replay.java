package dev.throttlelab.plan;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.load.ReplayLoad;
import dev.throttlelab.api.load.ReplayLog;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The value of {@code load.replay}.
 *
 * @param partMicros how much of the log is replayed, on the log's clock; null until {@code load.duration} has been applied
 * @param headers sent with every request, since a log has none
 */
public record Replay(ReplayLog log, @Nullable Long partMicros, Map<String, SecretText> headers) {
    public static final String KEY = "load.replay";

    /** How the setting's text ends: the log's id, and the part if that is not the whole. */
    public static final Pattern STORED =
            Pattern.compile("(?s).* crc:(?<id>[0-9a-f]{16})(?: first (?<part>[0-9]+(?:\\.[0-9]+)?)s)?");

    /** One pass through the part. */
    public ReplayLoad load(double speed) {
        return ReplayLoad.of(log, requireNonNull(partMicros), speed);
    }

    /** The ids of the logs that cells with these settings replay. */
    public static List<String> logIds(Stream<Map<String, String>> settings) {
        return settings.map(cell -> STORED.matcher(cell.getOrDefault(KEY, "")))
                .filter(Matcher::matches)
                .map(text -> text.group("id"))
                .distinct()
                .toList();
    }
}
