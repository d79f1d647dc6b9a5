package dev.throttlelab.testing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A made-up watch of 100 s. Each container starts as one that uses 0.1 of its one CPU and is never throttled. */
public final class WatchedFleet {
    private static final String PROBE = "/measured/services/0/replicas/0/probe";

    private final StoredRun model =
            RunFolder.open(ReleasedRuns.FORMAT_1_LATER.resolve("watch")).load();
    private final List<ObjectNode> trials = new ArrayList<>();

    /** Its workload is its name up to the dash. */
    public WatchedFleet add(String name, @Nullable Double recommendedCpus) {
        ObjectNode trial = Json.MAPPER.valueToTree(model.trials().get(0));
        trial.put("origin", name).put("sequence", trials.size() + 1).putArray("diagnostics");
        trial.withObject("/cell").put("id", name).withObject("/settings").put("limits.cpus", "1");
        trial.withObject("/measured").put("window_nanos", 100_000_000_000L).putArray("drivers");
        trial.withObject("/measured/services/0").putNull("tail");
        trial.withObject(PROBE + "/limits").put("quota_micros", 100_000).putNull("parent_cpus");
        trial.withObject(PROBE).putObject("frozen");
        trial.withObject(PROBE)
                .putObject("window")
                .put("usage_nanos", 10_000_000_000L)
                .put("periods", 1000)
                .put("throttled_periods", 0)
                .put("throttled_nanos", 0);
        ObjectNode watched = trial.withObject("/measured").putObject("watched");
        watched.put("seconds", 100).put("mean_cpus", 0.1).put("max_delay_ms", 10);
        watched.put("frozen_low_ms", 0).put("frozen_high_ms", 0).put("stalled_share", 0);
        watched.put("recommended_cpus", recommendedCpus);
        List.of("longest_freezes", "what_if", "throttled_children").forEach(watched::putArray);
        ObjectNode target = watched.putObject("target").put("name", name).put("peak_cpus", 0.2);
        target.putObject("labels").put("workload", name.replaceFirst("-[^-]*$", ""));
        trials.add(trial);
        return this;
    }

    /** The last container had this many freezes of this length. */
    public WatchedFleet frozen(int periods, int eachMs) {
        long ms = (long) periods * eachMs;
        last().withObject(PROBE + "/window").put("throttled_periods", periods).put("throttled_nanos", ms * 1_000_000);
        last().withObject(PROBE + "/frozen")
                .put("total_nanos", ms * 1_000_000)
                .put("longest_nanos", eachMs * 1_000_000)
                .put("count", periods);
        return watched(watched -> watched.put("frozen_low_ms", ms)
                .put("frozen_high_ms", ms)
                .put("stalled_share", eachMs > 10 ? ms / (ms + 10_000.0) : 0));
    }

    /** Changes what the watch stored of the last container. */
    public WatchedFleet watched(Consumer<ObjectNode> change) {
        change.accept(last().withObject("/measured/watched"));
        return this;
    }

    public StoredRun run() {
        ObjectNode manifest = Json.MAPPER.valueToTree(model.manifest());
        manifest.putArray("cells")
                .addAll(trials.stream().map(trial -> trial.get("cell")).toList());
        return new StoredRun(
                Json.MAPPER.convertValue(manifest, Manifest.class),
                trials.stream()
                        .map(trial -> Json.MAPPER.convertValue(trial, Trial.class))
                        .toList(),
                List.of());
    }

    private ObjectNode last() {
        return trials.get(trials.size() - 1);
    }
}
