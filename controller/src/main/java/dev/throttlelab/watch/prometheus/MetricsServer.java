package dev.throttlelab.watch.prometheus;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.watch.FleetSnapshot;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the latest snapshot of a watch at {@code /metrics}. */
public final class MetricsServer implements AutoCloseable {
    private static final Pattern ADDRESS = Pattern.compile("(?:(\\[.+]|[^:]*):)?(\\d{1,5})");

    private final FleetMetrics metrics;
    private final HTTPServer server;
    private final String host;

    /** Takes {@code HOST:PORT}, or a port alone for loopback. Port 0 is any that is free. */
    public MetricsServer(String address, Duration maxDelay) {
        Matcher parts = ADDRESS.matcher(address);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
            throw new BadPlanException("--listen takes a port or HOST:PORT, such as 9747 or 0.0.0.0:9747");
        }
        host = parts.group(1) == null || parts.group(1).isEmpty() ? "127.0.0.1" : parts.group(1);
        metrics = new FleetMetrics(maxDelay);
        PrometheusRegistry registry = new PrometheusRegistry();
        registry.register(metrics);
        try {
            server = HTTPServer.builder()
                    .inetAddress(InetAddress.getByName(host))
                    .port(Integer.parseInt(parts.group(2)))
                    .registry(registry)
                    .buildAndStart();
        } catch (UnknownHostException e) {
            throw new BadPlanException("--listen: there is no host " + host);
        } catch (IOException e) {
            throw new RuntimeFault("cannot listen on " + address + ": " + e.getMessage(), e);
        }
    }

    public String url() {
        return "http://" + host + ":" + server.getPort() + "/metrics";
    }

    /** For the watch's thread. */
    public void publish(FleetSnapshot snapshot) {
        metrics.update(snapshot);
    }

    @Override
    public void close() {
        server.stop();
    }
}
