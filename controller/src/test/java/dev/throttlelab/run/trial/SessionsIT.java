package dev.throttlelab.run.trial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.agent.load.Driver;
import dev.throttlelab.agent.load.LoadSession;
import dev.throttlelab.agent.os.EventLoops;
import dev.throttlelab.analysis.trial.SessionWarnings;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.RequestCounts;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The plans in {@code resources/load}, through a real driver, to a server that notes what it gets. */
@Timeout(120)
class SessionsIT {
    /** A token lasts for so many requests, so that no test depends on the machine's speed. */
    private static final int TOKEN_USES = 28;

    private static final String BRIEFLY = "load.duration=300ms";

    @AutoClose
    private static final Driver DRIVER = new Driver();

    private static final Vertx SERVER = EventLoops.start(1);
    private static final List<String> SEEN = new CopyOnWriteArrayList<>();
    private static final AtomicInteger USES_LEFT = new AtomicInteger();
    private static final int PORT = SERVER.createHttpServer()
            .requestHandler(request -> request.body().onSuccess(body -> answer(request, body)))
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();

    private record Outcome(RequestCounts counts, List<String> warnings) {}

    @BeforeEach
    void forget() {
        SEEN.clear();
    }

    @AfterAll
    static void stop() {
        SERVER.close().await();
    }

    @Test
    void aCookieThatIsReplacedIsSentOnce() {
        run("cookie-replaced", BRIEFLY);

        assertThat(SEEN).containsExactly("/signin", "/me sid=live", "/me sid=live", "/me sid=live");
    }

    @Test
    void aTokenThatExpiresGetsAHint() {
        Outcome outcome = run("token-expires", "load.arrivals=constant");

        assertThat(outcome.counts().failed()).isEqualTo(40 - TOKEN_USES);
        assertThat(outcome.warnings())
                .singleElement()
                .asString()
                .startsWith("12 requests got status 401")
                .contains("set load.setup_every");
    }

    @Test
    void aTokenThatIsRenewedDoesNotExpire() {
        Outcome outcome = run("token-expires", "load.arrivals=constant", "load.setup_every=200ms");

        assertThat(outcome.counts().ok()).isEqualTo(40);
        assertThat(outcome.warnings()).isEmpty();
    }

    @Test
    void aRenewalThatFailsIsReported() {
        assertThat(run("form-as-map", "load.duration=1s", "load.setup={path: /once}", "load.setup_every=100ms")
                        .warnings())
                .singleElement()
                .asString()
                .contains("load.setup_every failed", "'/once' got status 429");
    }

    @Test
    void aLocationIsAWholePathAndNeverAHost() {
        assertThatThrownBy(() -> run("location-as-path")).hasMessageContaining("write '{{made}}' without the slash");

        run("location-as-path", BRIEFLY, "load.path='{{made}}'");
        run(
                "location-as-path",
                BRIEFLY,
                "load.path='{{made}}'",
                "load.setup={path: /moved, capture: {made: Location}}");

        assertThat(SEEN).hasSize(8).containsOnly("/orders", "/moved", "/orders/77?view=full");
    }

    @Test
    void aMapIsSentAsAForm() {
        run("form-as-map", BRIEFLY);

        assertThat(SEEN).hasSize(3).containsOnly("/form grant_type=password&user=demo");
    }

    @Test
    void aHeaderThatHttp2ForbidsIsLeftOut() {
        assertThat(run("h2-connection-header", "load.rate=50", BRIEFLY).counts().ok())
                .isEqualTo(15);
        assertThat(SEEN).contains("/copied");
    }

    private static Outcome run(String plan, String... overrides) {
        List<String> set = Stream.concat(Stream.of("target.url=http://127.0.0.1:" + PORT), Stream.of(overrides))
                .toList();
        Load load = PlanReader.read(Path.of("src/test/resources/load", plan + ".yaml"), set, Map.of())
                .cells()
                .get(0)
                .load();
        LoadOrder order =
                LoadOrders.load(load, 0, List.of(new Endpoint("127.0.0.1", PORT, load.http2(), null)), 0, 1, null);
        try (LoadSession session = DRIVER.prepare(Protocol.read(Protocol.write(order), LoadOrder.class))) {
            session.start(new LoadOrder.Start(false, 0, System.nanoTime()));
            LoadReport report = session.report();
            DriverResult result = ResultConverter.driver(report, load.profile().slices(), null, new ClockSync(0, 0));
            return new Outcome(
                    result.total(),
                    SessionWarnings.about(load, List.of(report), List.of(result), text -> text)
                            .map(Diagnostic::message)
                            .toList());
        }
    }

    private static void answer(HttpServerRequest request, Buffer body) {
        String cookies = String.join("; ", request.headers().getAll("Cookie"));
        SEEN.add((request.uri() + " " + cookies + body).strip());
        HttpServerResponse response = request.response();
        switch (request.path()) {
            case "/signin" ->
                response.setStatusCode(302)
                        .headers()
                        .add("Set-Cookie", "sid=gone; Max-Age=0")
                        .add("Set-Cookie", "sid=live; Path=/");
            case "/orders" -> response.setStatusCode(201).putHeader("Location", "/orders/77?view=full");
            case "/moved" -> response.putHeader("Location", "http://elsewhere.invalid/orders/77?view=full");
            case "/token" -> USES_LEFT.set(TOKEN_USES);
            case "/guarded" -> response.setStatusCode(USES_LEFT.getAndDecrement() > 0 ? 200 : 401);
            case "/once" -> response.setStatusCode(SEEN.size() == 1 ? 200 : 429);
            default -> {}
        }
        response.end("{\"token\": \"t\"}");
    }
}
