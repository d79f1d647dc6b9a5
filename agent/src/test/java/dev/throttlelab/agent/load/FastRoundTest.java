package dev.throttlelab.agent.load;

import static dev.throttlelab.agent.load.ScriptedServer.OK;
import static dev.throttlelab.agent.load.TestOrders.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.protocol.FastRound;
import dev.throttlelab.api.protocol.LoadOrder;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FastRoundTest {
    @AutoClose
    private static final Driver DRIVER = new Driver();

    /** 200 arrivals in a tenth of a second. */
    private static LoadTotals fastRound(TestOrders orders) {
        try (LoadSession session = DRIVER.prepare(orders.order())) {
            session.start(new LoadOrder.Start(true, 1, new FastRound(2000, 100_000_000), System.nanoTime()));
            return new LoadTotals(session.report());
        }
    }

    @Test
    void whatATargetCannotKeepUpWithWaitsInTheDriver() throws IOException {
        try (ScriptedServer server = new ScriptedServer(call -> {
            Thread.sleep(50);
            call.write(OK);
        })) {
            assertThat(fastRound(TestOrders.to(server.endpoint())).ok()).isEqualTo(200);
            assertThat(server.connections()).isEqualTo(FastRound.MAX_IN_FLIGHT);
        }
    }

    @Test
    void noJourneyOutlastsIt() throws IOException {
        try (ScriptedServer server = ScriptedServer.answering(OK)) {
            assertThat(fastRound(TestOrders.to(server.endpoint()).journey("visit", 60_000, get("/a"), get("/b")))
                            .ok())
                    .isEqualTo(400);
        }
    }
}
