package dev.throttlelab.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A checked plan.
 *
 * @param text the file as written, with its {@code ${NAME}} placeholders
 * @param axes the full keys that vary, in the plan's order
 * @param cells for a search, one for each combination of the other axes; the searched key is not among their params
 */
public record Plan(
        String name,
        String text,
        List<String> axes,
        List<Cell> cells,
        int repetitions,
        List<Goal> goals,
        @Nullable Baseline baseline,
        @Nullable Search search,
        ClusterSettings cluster,
        Secrets secrets) {}
