package dev.throttlelab.agent.load;

import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The weighted requests of one stretch of load. What a request is depends on the seed and its index alone. */
final class RequestMix {
    private final List<RequestFactory> kinds;
    private final double[] thresholds;
    private final long stream;

    RequestMix(LoadOrder order, Endpoint endpoint, Map<String, String> captures, long seed) {
        Map<String, RequestTemplate.Variable> variables = RequestFactory.variables(order.values(), captures, seed);
        this.kinds = order.requests().stream()
                .map(request -> new RequestFactory(request, endpoint, variables))
                .toList();
        this.thresholds =
                order.requests().stream().mapToDouble(LoadOrder.Request::weight).toArray();
        Arrays.parallelPrefix(thresholds, Double::sum);
        this.stream = IndexedRandom.bits(seed, -3);
    }

    /** The position in the plan of the request with this index. */
    int pick(long index) {
        int kind = 0;
        if (thresholds.length > 1) {
            double draw = IndexedRandom.uniform(stream, index) * thresholds[thresholds.length - 1];
            while (kind < thresholds.length - 1 && draw >= thresholds[kind]) {
                kind++;
            }
        }
        return kind;
    }

    RequestFactory kind(int position) {
        return kinds.get(position);
    }
}
