package dev.throttlelab.api.protocol;

import dev.throttlelab.api.load.Schedule;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One driver's part in a trial. It holds secrets, so it is never logged.
 *
 * @param endpoints one for each replica
 * @param connections the most that all drivers together may hold
 * @param driver this driver's number, from 0, among {@code drivers} that share the schedules
 */
public record LoadOrder(
        List<Endpoint> endpoints,
        Schedule warmup,
        Schedule window,
        long timeoutNanos,
        int connections,
        int driver,
        int drivers,
        List<Request> setup,
        Map<String, Values> values,
        List<Request> requests) {

    /** An order for a single driver to repeat {@code GET /}. */
    public static LoadOrder ofGet(Endpoint endpoint, Schedule schedule, Duration timeout, int connections) {
        List<Request> get = List.of(Request.get("/"));
        return new LoadOrder(
                List.of(endpoint), schedule, schedule, timeout.toNanos(), connections, 0, 1, List.of(), Map.of(), get);
    }

    /**
     * One kind of request, with {@code {{name}}} placeholders.
     *
     * @param binaryBody Base64, sent as it is in place of {@code body}
     * @param expect empty for 2xx and 304
     * @param captures by variable, a JSON pointer or a header's name
     */
    public record Request(
            String name,
            String method,
            String path,
            Map<String, String> headers,
            @Nullable String body,
            @Nullable String binaryBody,
            Set<Integer> expect,
            Map<String, String> captures) {
        public static Request get(String path) {
            return new Request(path, "GET", path, Map.of(), null, null, Set.of(), Map.of());
        }
    }

    /** What a variable is drawn from: {@code choices}, or if there are none, the integers in a closed range. */
    public record Values(long first, long last, List<String> choices) {
        /** The value that 64 random bits select. */
        public String pick(long bits) {
            return choices.isEmpty()
                    ? Long.toString(first + Long.remainderUnsigned(bits, last - first + 1))
                    : choices.get((int) Long.remainderUnsigned(bits, choices.size()));
        }
    }

    /** What the setup requests captured, by value, so that the controller can keep it out of what it stores. */
    public record Captured(Map<String, String> nameByValue) {}

    /** Starts the warm-up or the window at a time on the driver's own clock. */
    public record Start(boolean warmup, long atNanos) {}
}
