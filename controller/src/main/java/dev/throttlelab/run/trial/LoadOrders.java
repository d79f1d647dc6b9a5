package dev.throttlelab.run.trial;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.Placeholders;
import dev.throttlelab.api.load.ReplayLoad;
import dev.throttlelab.api.load.ReplayLog;
import dev.throttlelab.api.load.ReplayPiece;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Replica;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a cell's load into the drivers' orders. This is where placeholders are replaced by the secrets' values. */
final class LoadOrders {
    /** Small enough for a driver to decode without much memory. */
    private static final int BATCH_BYTES = 1 << 19;

    private static final Duration BATCH_TIMEOUT = Duration.ofMinutes(1);

    private LoadOrders() {}

    static Endpoint endpoint(Cell cell, Replica replica) {
        Load.Tls tls = cell.load().tls();
        String defaultName = cell.target() instanceof Target.Url ? replica.host() : "localhost";
        Endpoint.Tls trust = tls == null
                ? null
                : new Endpoint.Tls(
                        requireNonNullElse(tls.serverName(), defaultName), tls.caPem(), tls.insecure(), tls.client());
        return new Endpoint(replica.host(), replica.port(), cell.load().http2(), trust);
    }

    static @Nullable String host(Load load) {
        return knownHeaders(load, Stream.concat(load.requests().stream(), load.setup().stream()), Map.of())
                .get("Host");
    }

    /** The requests' headers that the first values and these captures can fill. Of those with one name, the first counts. */
    static Map<String, String> knownHeaders(Load load, Stream<Load.Request> requests, Map<String, String> captures) {
        Map<String, String> known = new HashMap<>(captures);
        load.values()
                .forEach((name, values) -> values.columnsByPlaceholder(name)
                        .forEach((placeholder, column) -> known.put(placeholder, values.pick(0, column))));
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        requests.flatMap(request -> request.headers().entrySet().stream())
                .filter(header -> Placeholders.names(header.getValue().value()).allMatch(known::containsKey))
                .forEach(header -> headers.putIfAbsent(
                        header.getKey(),
                        Placeholders.PATTERN
                                .matcher(header.getValue().value())
                                .replaceAll(
                                        found -> Matcher.quoteReplacement(known.getOrDefault(found.group(1), "{{")))));
        return headers;
    }

    static LoadOrder load(
            Load load,
            int repetition,
            List<Endpoint> endpoints,
            int driver,
            int drivers,
            byte @Nullable [] descriptors) {
        Schedule window = load.schedule(repetition);
        return new LoadOrder(
                endpoints,
                window.warmup(AutoWarmup.roundLength(load)),
                window,
                load.timeout().toNanos(),
                load.connections(),
                driver,
                drivers,
                load.setup().stream().map(LoadOrders::request).toList(),
                requireNonNullElse(load.setupEvery(), Duration.ZERO).toNanos(),
                load.values(),
                load.requests().stream().map(LoadOrders::request).toList(),
                load.journeys().stream()
                        .map(journey -> new LoadOrder.Journey(journey.name(), journey.steps()))
                        .toList(),
                descriptors);
    }

    /** An order that is prepared only for what these setup requests capture. It has no load to start. */
    static LoadOrder setupOnly(Load load, List<Load.Request> setup, Endpoint endpoint) {
        Schedule unused = Schedule.steady(Arrivals.CONSTANT, 1, Duration.ofSeconds(1), load.seedOf(0));
        return new LoadOrder(
                List.of(endpoint),
                unused,
                unused,
                load.timeout().toNanos(),
                1,
                0,
                1,
                setup.stream().map(LoadOrders::request).toList(),
                0,
                load.values(),
                List.of(),
                List.of(),
                null);
    }

    /** Sends a driver the pieces that it lacks of the log, if the load replays one. An order only names the log. */
    static void sendLog(Load load, AgentClient driver) {
        if (!(load.profile() instanceof ReplayLoad replay)) {
            return;
        }
        List<ReplayPiece> pieces = replay.pieces();
        int held = 0;
        int end = 0;
        do {
            ReplayLog.Batch batch = new ReplayLog.Batch(replay.log().header(), held, pieces.subList(held, end));
            held = driver.call(Route.LOAD_REPLAY, batch, BATCH_TIMEOUT);
            end = held;
            for (int bytes = 0; end < pieces.size() && bytes < BATCH_BYTES; end++) {
                bytes += pieces.get(end).bytes();
            }
        } while (held < pieces.size());
    }

    private static LoadOrder.Request request(Load.Request request) {
        Map<String, String> headers = new LinkedHashMap<>();
        request.headers().forEach((name, text) -> headers.put(name, text.value()));
        SecretText body = request.body();
        return new LoadOrder.Request(
                request.name(),
                request.method(),
                request.path(),
                headers,
                body == null ? null : body.value(),
                request.binaryBody(),
                request.expect(),
                request.captures(),
                request.checks(),
                request.grpc() == null ? null : request.grpc().method());
    }
}
