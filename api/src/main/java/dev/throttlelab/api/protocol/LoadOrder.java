package dev.throttlelab.api.protocol;

import dev.throttlelab.api.load.Schedule;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One driver's part in a trial. It holds secrets, so it is never logged.
 *
 * @param endpoints one for each replica
 * @param connections the most that all drivers together may hold
 * @param driver this driver's number, from 0, among {@code drivers} that share the schedules
 * @param setupEveryNanos how often the setup is repeated under load; 0 for never
 * @param requests every named request, steps included
 * @param journeys if there are any, the schedules' weights and indexes are those of journeys
 * @param descriptors a protobuf {@code FileDescriptorSet} for gRPC requests; null if there are none
 */
@SuppressWarnings("ArrayRecordComponent") // Orders are never compared.
public record LoadOrder(
        List<Endpoint> endpoints,
        Schedule warmup,
        Schedule window,
        long timeoutNanos,
        int connections,
        int driver,
        int drivers,
        List<Request> setup,
        long setupEveryNanos,
        Map<String, Values> values,
        List<Request> requests,
        List<Journey> journeys,
        byte @Nullable [] descriptors) {

    /** An order for a single driver to repeat {@code GET /}. */
    public static LoadOrder ofGet(Endpoint endpoint, Schedule schedule, Duration timeout, int connections) {
        List<Request> get = List.of(Request.of("GET", "/", Map.of(), null));
        return new LoadOrder(
                List.of(endpoint),
                schedule,
                schedule,
                timeout.toNanos(),
                connections,
                0,
                1,
                List.of(),
                0,
                Map.of(),
                get,
                List.of(),
                null);
    }

    /** How many requests an arrival of the window brings on average: 1, or the steps of a journey. */
    public double requestsPerArrival() {
        double steps = 0;
        double total = 0;
        for (int i = 0; i < journeys.size(); i++) {
            steps += window.weights().get(i) * journeys.get(i).steps().size();
            total += window.weights().get(i);
        }
        return journeys.isEmpty() ? 1 : steps / total;
    }

    /**
     * One kind of request, with {@code {{name}}} placeholders.
     *
     * @param path if it starts with a placeholder, that value is a URL or a path, of which the path and query are sent
     * @param binaryBody sent as it is in place of {@code body}
     * @param expect statuses of HTTP or of gRPC; empty for 2xx, 304 and OK
     * @param captures by variable
     * @param grpc {@code package.Service/Method} for a gRPC call, whose {@code body} is JSON
     */
    @SuppressWarnings("ArrayRecordComponent") // A body may be large, and requests are never compared.
    public record Request(
            String name,
            String method,
            String path,
            Map<String, String> headers,
            @Nullable String body,
            byte @Nullable [] binaryBody,
            Set<Integer> expect,
            Map<String, Capture> captures,
            List<ResponseCheck> checks,
            @Nullable String grpc) {

        /** A request that is named after its path, and is judged by its status alone. */
        public static Request of(String method, String path, Map<String, String> headers, byte @Nullable [] body) {
            return new Request(path, method, path, headers, null, body, Set.of(), Map.of(), List.of(), null);
        }
    }

    /** Requests that one user sends in turn. It has at least one step. */
    public record Journey(String name, List<Step> steps) {
        public Journey withoutThinking() {
            return new Journey(
                    name, steps.stream().map(step -> new Step(step.request, 0)).toList());
        }
    }

    /**
     * One request of a journey.
     *
     * @param request its position among the order's requests
     * @param thinkNanos the pause before it, from the end of the step before. A first step is due when its journey arrives
     */
    public record Step(int request, long thinkNanos) {}

    /**
     * What a variable is drawn from: {@code rows}, or without them the integers in a closed range.
     *
     * @param columns of a table, the position in a row of each placeholder's cell; otherwise empty
     */
    public record Values(
            long first,
            long last,
            Map<String, Integer> columns,
            @Nullable TextRows rows) {
        public static Values range(long first, long last) {
            return new Values(first, last, Map.of(), null);
        }

        public static Values of(Stream<String> choices) {
            return new Values(0, 0, Map.of(), TextRows.of(choices.map(List::of)));
        }

        /** The placeholders that these values fill as the variable of that name, each with its column. */
        public Map<String, Integer> columnsByPlaceholder(String variable) {
            return columns.isEmpty() ? Map.of(variable, 0) : columns;
        }

        /** The value in the row that 64 random bits select. */
        public String pick(long bits, int column) {
            return rows == null
                    ? Long.toString(first + Long.remainderUnsigned(bits, last - first + 1))
                    : rows.cell((int) Long.remainderUnsigned(bits, rows.size()), column);
        }
    }

    /**
     * What the setup requests got, by value, so that the controller can keep it out of what it stores.
     *
     * @param stepsGotCookies whether journeys got cookies of their own, which are not listed
     */
    public record Captured(Map<String, String> nameByValue, boolean stepsGotCookies) {}

    /**
     * Starts the warm-up or the window at a time on the driver's own clock.
     *
     * @param round from 0, for a warm-up that is repeated. Later rounds have no ramp, and draw other values
     * @param fast takes the place of the warm-up's rate and length; null to keep them
     */
    public record Start(boolean warmup, int round, @Nullable FastRound fast, long atNanos) {
        /** At the order's own rate. */
        public Start(boolean warmup, int round, long atNanos) {
            this(warmup, round, null, atNanos);
        }
    }
}
