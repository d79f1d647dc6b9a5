package dev.throttlelab.agent.load;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.load.IndexedRandom;
import dev.throttlelab.api.protocol.LoadOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Says where each placeholder of an order gets its value. */
final class Variables {
    private Variables() {}

    /** A name has one value or row throughout a scope. A capture that has not been made yet is empty. */
    static Map<String, Function<Scope, String>> of(LoadOrder order) {
        Map<String, Function<Scope, String>> variables = new HashMap<>();
        order.values()
                .forEach((name, source) -> source.columnsByPlaceholder(name)
                        .forEach((placeholder, column) -> variables.put(placeholder, scope -> {
                            long stream = IndexedRandom.bits(~scope.seed(), name.hashCode());
                            return source.pick(IndexedRandom.bits(stream, scope.index()), column);
                        })));
        Stream.concat(order.setup().stream(), order.requests().stream())
                .flatMap(request -> request.captures().keySet().stream())
                .forEach(name -> variables.put(name, scope -> requireNonNullElse(scope.captured(name), "")));
        return variables;
    }
}
