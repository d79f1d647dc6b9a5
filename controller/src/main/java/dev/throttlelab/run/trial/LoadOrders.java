package dev.throttlelab.run.trial;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.load.Schedule;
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

/** Turns a cell's load into the drivers' orders. This is where placeholders are replaced by the secrets' values. */
final class LoadOrders {
    private LoadOrders() {}

    static Endpoint endpoint(Cell cell, Replica replica) {
        Load.Tls tls = cell.load().tls();
        String defaultName = cell.target() instanceof Target.Url ? replica.host() : "localhost";
        return new Endpoint(
                replica.host(),
                replica.port(),
                cell.load().http2(),
                tls == null
                        ? null
                        : new Endpoint.Tls(
                                requireNonNullElse(tls.serverName(), defaultName), tls.caPem(), tls.insecure()));
    }

    static LoadOrder load(Load load, int repetition, List<Endpoint> endpoints, int driver, int drivers) {
        Schedule window = load.schedule(repetition);
        return new LoadOrder(
                endpoints,
                window.warmup(load.warmup()),
                window,
                load.timeout().toNanos(),
                load.connections(),
                driver,
                drivers,
                load.setup().stream().map(LoadOrders::request).toList(),
                load.values(),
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
