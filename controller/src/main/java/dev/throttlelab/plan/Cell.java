package dev.throttlelab.plan;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One combination of a plan's axes.
 *
 * @param id the axes by their shortest unique keys, such as {@code cpus=0.5,arrivals=poisson}; {@code all} with no axes
 * @param params the axes' values by full key: a number for a plain number, otherwise canonical text
 * @param settings every resolved setting by full key, defaults included, in canonical text and free of secrets
 * @param load for a lab, the defaults, which are never used
 */
public record Cell(
        String id,
        Map<String, Object> params,
        Map<String, String> settings,
        Target target,
        int replicas,
        Limits limits,
        @Nullable Contention contention,
        Load load) {
    public Cell named(String otherId, Map<String, Object> otherParams) {
        return new Cell(otherId, otherParams, settings, target, replicas, limits, contention, load);
    }

    /** The cell under the limits that its target has until it is ready. */
    public Cell starting() {
        return new Cell(id, params, settings, target, replicas, limits.atStartup(), contention, load);
    }

    public boolean isLab() {
        return target instanceof Target.Lab;
    }
}
