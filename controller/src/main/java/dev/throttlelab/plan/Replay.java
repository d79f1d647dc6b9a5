package dev.throttlelab.plan;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.load.ReplayLoad;
import dev.throttlelab.api.load.ReplayLog;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The value of {@code load.replay}.
 *
 * @param partMicros how much of the log is replayed, on the log's clock; null until {@code load.duration} has been applied
 * @param headers sent with every request, since a log has none
 */
public record Replay(ReplayLog log, @Nullable Long partMicros, Map<String, SecretText> headers) {
    public static final String KEY = "load.replay";

    /** One pass through the part. */
    public ReplayLoad load(double speed) {
        return ReplayLoad.of(log, requireNonNull(partMicros), speed);
    }

    /** False for a file of times only. */
    public boolean hasPaths() {
        return !log.header().groups().isEmpty();
    }

    /** The weights are the log's mix, for the model and the search. A driver replaces the slash with each logged path. */
    public List<Load.Request> requests(Map<String, SecretText> sent) {
        List<ReplayLog.Group> groups = log.header().groups();
        long[] counts = load(1).countsByGroup();
        return IntStream.range(0, groups.size())
                .mapToObj(i ->
                        Load.Request.plain(groups.get(i).name(), groups.get(i).method(), "/", sent, (double) counts[i]))
                .toList();
    }
}
