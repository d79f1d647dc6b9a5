package dev.throttlelab.plan;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A search for the smallest limit or request, or the highest rate, that meets a plan's goals.
 *
 * @param from the low end, in CPUs or requests per second; null to let the search choose
 * @param to the high end; null to let the search choose
 * @param precision the final width of the range that holds the answer, as a share of its low end
 * @param services those whose limits are searched together, with {@code from} and {@code to} for each; empty for one setting
 */
public record Search(
        Dimension dimension,
        @Nullable Double from,
        @Nullable Double to,
        double precision,
        long budgetMillis,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> services) {
    public Search {
        services = Objects.requireNonNullElse(services, List.of());
    }

    /** The plan key of a named service's limit. */
    public static String keyOf(String service) {
        return "limits.services." + service.replace('.', '_') + ".cpus";
    }

    /** The plan keys that it varies. */
    public List<String> keys() {
        return services.isEmpty()
                ? List.of(dimension.key())
                : services.stream().map(Search::keyOf).toList();
    }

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
