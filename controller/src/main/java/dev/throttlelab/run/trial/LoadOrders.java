package dev.throttlelab.run.trial;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.Replica;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns a cell's load into what drivers are told. This is where secrets leave their placeholders. */
final class LoadOrders {
    private LoadOrders() {}

    static Endpoint endpoint(Cell cell, Replica replica) {
        Load.Tls tls = cell.load().tls();
        String usualName = cell.target() instanceof Target.Url ? replica.host() : "localhost";
        return new Endpoint(
                replica.host(),
                replica.port(),
                cell.load().http2(),
                tls == null
                        ? null
                        : new Endpoint.Tls(
                                requireNonNullElse(tls.serverName(), usualName), tls.caPem(), tls.insecure()));
    }

    static LoadOrder load(Load load, int repetition, List<Endpoint> endpoints, int driver, int drivers) {
        Map<String, LoadOrder.Values> values = new LinkedHashMap<>();
        load.values()
                .forEach((name, from) ->
                        values.put(name, new LoadOrder.Values(from.first(), from.last(), from.choices())));
        return new LoadOrder(
                endpoints,
                load.schedule(repetition).warmup(load.warmup()),
                load.schedule(repetition),
                load.timeout().toNanos(),
                load.connections(),
                driver,
                drivers,
                load.setup().stream().map(LoadOrders::request).toList(),
                values,
                load.requests().stream().map(LoadOrders::request).toList());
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
                request.captures());
    }
}
