package dev.throttlelab.analysis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parts of an {@link Answer} that set it beside today. */
public final class Sizing {
    private Sizing() {}

    /**
     * One of the services that were searched together, or whose limit the plan changes. Its figures are for each replica, and a null limit is none.
     *
     * @param used its mean use under {@code cpus}
     * @param kept whether the search left its limit alone
     */
    public record Limit(
            String name,
            @Nullable Double cpus,
            int replicas,
            @Nullable Double today,
            double used,
            boolean kept) {}

    /**
     * p99 under today's limits and under the answer's. A figure is null on too few requests.
     *
     * @param request null for all of them
     * @param lowerBounds which of {@code before} and {@code after} are only the timeout of requests that failed
     */
    public record Change(
            @Nullable String request,
            @Nullable Double before,
            @Nullable Double after,
            List<String> lowerBounds) {}

    /** Over all replicas; negative if more is needed, and null if a service that gets a limit has none today. */
    static @Nullable Double saved(List<Limit> services) {
        long millicores = 0;
        for (Limit service : services) {
            if (service.cpus != null && service.today != null) {
                millicores += service.replicas * Math.round(1000 * (service.today - service.cpus));
            } else if (service.cpus != null || service.today != null) {
                return null;
            }
        }
        return services.isEmpty() ? null : millicores / 1000.0;
    }
}
