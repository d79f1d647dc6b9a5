package dev.throttlelab.agent.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.agent.os.EventLoops;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.ReadinessCheck;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class JitWarmupTest {
    @AutoClose
    private static final Driver DRIVER = new Driver();

    @Test
    void aPlainLoadWaitsForNoFurtherWarmUp() {
        assertThat(JitWarmup.kindsBeyondPlain(WarmupWork.REQUESTS.order(Endpoint.plain("127.0.0.1", 1), 10, 0)))
                .isEmpty();
    }

    @Test
    void theWarmUpServerStartsAndEndsOnTheWorkerThreadOfAControlCallWithoutAWarning() {
        Vertx control = EventLoops.start(1);
        List<String> logged = new CopyOnWriteArrayList<>();
        Logger log = Logger.getLogger(control.getClass().getName());
        log.setFilter(entry -> logged.add(entry.getMessage()));
        try {
            Endpoint served = control.executeBlocking(() -> {
                        try (JitWarmup.Server server = new JitWarmup.Kind(WarmupWork.CALLS, true, true).serve()) {
                            assertThat(DRIVER.checkReady(new ReadinessCheck(server.endpoint(), "/", null))
                                            .problem())
                                    .isNull();
                            return server.endpoint();
                        }
                    })
                    .await();

            assertThat(served.tls()).isNotNull();
            assertThat(logged).isEmpty();
        } finally {
            log.setFilter(null);
            control.close().await();
        }
    }

    /** A warm-up whose requests failed would compile the wrong code, and say nothing. */
    @ParameterizedTest
    @CsvSource({"JOURNEYS, false, false", "REQUESTS, false, true", "JOURNEYS, true, false", "CALLS, true, true"})
    void aLoadIsRehearsedOverItsOwnProtocolWithRequestsThatSucceed(WarmupWork work, boolean http2, boolean tls)
            throws IOException {
        JitWarmup.Kind kind = new JitWarmup.Kind(work, http2, tls);
        try (JitWarmup.Server server = kind.serve()) {
            LoadOrder order = work.order(server.endpoint(), 40, 1);
            assertThat(JitWarmup.kindsBeyondPlain(order)).containsExactly(kind);

            TestOrders patient =
                    TestOrders.to(server.endpoint()).timeout(60_000).values(order.values());
            if (order.descriptors() != null) {
                patient = patient.descriptors(order.descriptors());
            }
            LoadOrder.Request[] requests = order.requests().toArray(LoadOrder.Request[]::new);
            patient = order.journeys().isEmpty() ? patient.requests(requests) : patient.journey("j", 0, requests);
            assertThat(patient.run(DRIVER).ok()).isEqualTo(5L * requests.length);
        }
    }
}
