package dev.throttlelab.runtime;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.ext.web.client.WebClient;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What every runtime needs of its run: an id, a token, a client for agents, and a way to tell the user. */
public final class Session implements AutoCloseable {
    static {
        // The JVM's resolver honours the system's name service, here and in the Kubernetes client.
        System.setProperty("vertx.disableDnsResolver", "true");
    }

    private static final Set<Session> OPEN = ConcurrentHashMap.newKeySet();

    private final String id = randomHex(6);
    private final String token = randomHex(24);
    private final Consumer<String> notices;
    private volatile boolean heavy;
    final Vertx vertx = Vertx.vertx(new VertxOptions()
            .setEventLoopPoolSize(1)
            .setBlockedThreadCheckInterval(Duration.ofDays(1).toMillis())
            .setFileSystemOptions(
                    new FileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false)));
    final WebClient web = WebClient.create(vertx);

    public Session(Consumer<String> notices) {
        this.notices = notices;
        DiagnosticLog.hide(token, "<token>");
        OPEN.add(this);
    }

    /** Whether this process may still have something to remove. */
    public static boolean anyOpen() {
        return !OPEN.isEmpty();
    }

    /** Twelve hex digits that label everything that this process creates. */
    public String id() {
        return id;
    }

    /** Sets up the drivers that start from now on for the highest rate that the plan may ask of one. */
    public void expect(Plan plan) {
        Search search = plan.search();
        double searched = search != null && search.dimension() == Search.Dimension.RATE
                ? Objects.requireNonNullElse(search.to(), Double.POSITIVE_INFINITY)
                : 0;
        heavy = plan.cells().stream()
                .filter(cell -> !cell.isLab())
                .map(Cell::load)
                .anyMatch(load -> {
                    double peak = load.profile().peakRate()
                            * load.requestsPerArrival()
                            * Math.max(1, searched / load.profile().meanRate());
                    return peak / load.agents() >= Protocol.HEAVY_RATE;
                });
    }

    public AgentLaunch driverLaunch() {
        return AgentLaunch.control(heavy);
    }

    public String token() {
        return token;
    }

    /** Tells the user something, on standard error. */
    public void notice(String line) {
        notices.accept(line);
    }

    /**
     * A client for a control agent, which keeps that agent's lease until it is closed.
     *
     * @param control where the controller reaches it
     * @param peer where other agents reach it
     */
    public AgentClient agent(String name, Endpoint control, Endpoint peer, @Nullable String node) {
        return new AgentClient(this, name, control, peer, node);
    }

    @Override
    public void close() {
        web.close();
        vertx.close();
        OPEN.remove(this);
    }

    private static String randomHex(int bytes) {
        byte[] random = new byte[bytes];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }
}
