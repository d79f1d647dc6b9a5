package dev.throttlelab.analysis.chart;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.store.result.Trial;
import java.util.List;
import java.util.stream.LongStream;

/** Gives made-up trials the worst stretch that they otherwise lack. */
public final class Episodes {
    private static final long MS = 1_000_000;

    private Episodes() {}

    /** A request due so many milliseconds into the window. */
    public static Tail.SlowRequest request(long dueMs, long tookMs, long frozenMs, boolean ok) {
        return new Tail.SlowRequest(dueMs * MS, (dueMs + tookMs) * MS, frozenMs * MS, ok, 0);
    }

    /** Two seconds with 20 requests from {@code startMs}, frozen in the last 60 ms of each of its first periods. */
    public static Tail.Episode episode(long startMs, int frozenPeriods, List<Tail.SlowRequest> requests) {
        List<Tail.Freeze> freezes = LongStream.range(0, frozenPeriods)
                .map(period -> startMs + 100 * period)
                .mapToObj(from -> new Tail.Freeze((from + 40) * MS, (from + 100) * MS))
                .toList();
        return new Tail.Episode(startMs * MS, (startMs + 2000) * MS, requests, freezes, 20L);
    }

    public static Trial with(Trial trial, Tail.Episode episode) {
        ObjectNode tree = Json.MAPPER.valueToTree(trial);
        if (tree.at("/measured/services/0/tail") instanceof ObjectNode tail) {
            tail.set("worst", Json.MAPPER.valueToTree(episode));
        }
        return Json.MAPPER.convertValue(tree, Trial.class);
    }

    public static StoredRun with(StoredRun run, Tail.Episode episode) {
        return new StoredRun(
                run.manifest(),
                run.trials().stream().map(trial -> with(trial, episode)).toList(),
                run.damaged());
    }
}
