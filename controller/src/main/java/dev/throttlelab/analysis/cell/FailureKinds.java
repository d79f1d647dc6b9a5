package dev.throttlelab.analysis.cell;

import dev.throttlelab.api.protocol.ResponseCheck;
import dev.throttlelab.store.result.DriverResult;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sums the failures that drivers counted. A driver counts each check apart, and all of them are one kind. */
final class FailureKinds {
    private FailureKinds() {}

    static Map<String, Long> byKind(List<DriverResult.Request> requests) {
        return sum(counts(requests), key -> isCheck(key) ? ResponseCheck.FAILURE : key);
    }

    static Map<String, Long> byCheck(List<DriverResult.Request> requests) {
        return sum(
                counts(requests).filter(count -> isCheck(count.getKey())),
                key -> key.substring(ResponseCheck.FAILURE_PREFIX.length()));
    }

    private static boolean isCheck(String key) {
        return key.startsWith(ResponseCheck.FAILURE_PREFIX);
    }

    private static Stream<Map.Entry<String, Long>> counts(List<DriverResult.Request> requests) {
        return requests.stream().flatMap(request -> request.failures().entrySet().stream());
    }

    private static Map<String, Long> sum(Stream<Map.Entry<String, Long>> counts, UnaryOperator<String> name) {
        return counts.collect(
                Collectors.toMap(count -> name.apply(count.getKey()), Map.Entry::getValue, Long::sum, TreeMap::new));
    }
}
