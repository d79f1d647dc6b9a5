package dev.throttlelab.store.result;

import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Search;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's plan and environment. Written once, before the first trial.
 *
 * @param environment by name: {@code kernel}, {@code cgroup}, {@code cpu_model}, {@code cpus}, {@code runtime}, {@code jvm}, {@code tool}, and {@code image NAME} for each image's digest
 * @param goals in canonical text
 */
public record Manifest(
        int format,
        String id,
        String name,
        String startedAt,
        String runtime,
        Map<String, String> environment,
        Map<String, String> labels,
        Invocation invocation,
        List<String> axes,
        List<StoredCell> cells,
        int repetitions,
        List<String> goals,
        @Nullable Baseline baseline,
        @Nullable Search search) {
    /** The newest format that this version reads, and the one that it writes. */
    public static final int FORMAT = 2;

    /** The key in the environment of a machine whose cores are not all alike. */
    public static final String EFFICIENCY_CPUS = "efficiency_cpus";

    /** In the environment: the CPUs that were left to the targets, if the others were set aside for the drivers. */
    public static final String TARGET_CPUS = "target_cpus";

    /** The key in the environment of a stack that ran otherwise than its files say. Its value says how. */
    public static final String DEPARTURES = "the stack ran";

    /** The runtime of a predicted run, and the transport of its drivers. */
    public static final String MODEL = "model";

    /** The runtime of a run that {@code watch} made, and the transport of the driver that stands for its log. */
    public static final String WATCH = "watch";

    /** Whether it is of a target that was only watched, and so has no plan. */
    public boolean watched() {
        return runtime.equals(WATCH);
    }

    /** Whether the model made this run's trials, so that nothing in it was measured. */
    public boolean predicted() {
        return runtime.equals(MODEL);
    }

    /** The keys that vary, including the one that a search moves. */
    public List<String> variedKeys() {
        return Stream.concat(axes.stream(), Stream.ofNullable(search).flatMap(found -> found.keys().stream()))
                .distinct()
                .toList();
    }

    /** How the run was invoked, to resume or repeat it.
     *
     * @param command a shell line that repeats the run
     * @param planPath the plan's absolute path, against whose folder its relative paths resolve
     * @param overrides the {@code --set} arguments
     */
    public record Invocation(
            String command,
            String planPath,
            List<String> overrides,
            int parallel,
            @Nullable String namespace,
            @Nullable String agentImage,
            @Nullable Gate gate) {}

    /**
     * How a run's comparisons are judged.
     *
     * @param baseline the absolute path of the run to compare with, if there is one
     * @param anchor under {@code --baseline latest}, the absolute path of the run that was accepted last, or else of the first
     */
    public record Gate(
            @Nullable String baseline, @Nullable String anchor, double threshold, boolean failOnInconclusive) {}
}
