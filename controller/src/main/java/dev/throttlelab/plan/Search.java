package dev.throttlelab.plan;

import org.jspecify.annotations.Nullable;

/**
 * A search for the smallest limit or request, or the highest rate, that meets a plan's goals.
 *
 * @param from the low end, in CPUs or requests per second; null to let the search choose
 * @param to the high end; null to let the search choose
 * @param precision the final width of the range that holds the answer, as a share of its low end
 */
public record Search(
        Dimension dimension,
        @Nullable Double from,
        @Nullable Double to,
        double precision,
        long budgetMillis) {
    /** The setting that a search varies. */
    public enum Dimension {
        CPUS,
        RATE,
        REQUEST;

        public String key() {
            return switch (this) {
                case CPUS -> "limits.cpus";
                case RATE -> "load.rate";
                case REQUEST -> "limits.request";
            };
        }
    }
}
