package dev.throttlelab.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.agent.control.ControlRouter;
import dev.throttlelab.agent.os.EventLoops;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.Route;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class AgentClientTest {
    private static final int CALLS = 3;
    private static final long SLOW_MILLIS = 200;

    private final Promise<Void> calledEnough = Promise.promise();
    private final AtomicInteger answered = new AtomicInteger();
    private final AtomicInteger waiting = new AtomicInteger();
    private final AtomicInteger mostWaiting = new AtomicInteger();

    @Test
    void aSlowDriverIsCalledWhileItWarmsUpButOneCallAtATime() {
        Vertx vertx = EventLoops.start(1);
        try (Session session = new Session(notice -> {})) {
            int port = vertx.createHttpServer()
                    .requestHandler(request -> answer(vertx, request))
                    .listen(0, "127.0.0.1")
                    .await()
                    .actualPort();
            Endpoint endpoint = Endpoint.plain("127.0.0.1", port);

            try (AgentClient agent = session.agent("the driver", endpoint, endpoint, null)) {
                agent.warmUp(Protocol.HEAVY_RATE);
            }

            assertThat(answered).hasValueGreaterThanOrEqualTo(CALLS);
            assertThat(mostWaiting).hasValue(1);
        } finally {
            vertx.close().await();
        }
    }

    @Test
    void aCallWhoseReplyIsLostIsSentAgainAndCarriedOutOnce() {
        Vertx vertx = EventLoops.start(1);
        try (Session session = new Session(notice -> {})) {
            AtomicLong carriedOut = new AtomicLong();
            AtomicInteger received = new AtomicInteger();
            ControlRouter routes = new ControlRouter(vertx, session.token()).on(Route.CLOCK, nothing -> {
                Thread.sleep(SLOW_MILLIS);
                return carriedOut.incrementAndGet();
            });
            int port = vertx.createHttpServer()
                    .requestHandler(request -> {
                        routes.handle(request);
                        if (received.incrementAndGet() == 1) {
                            vertx.setTimer(
                                    SLOW_MILLIS / 2, cut -> request.connection().close());
                        }
                    })
                    .listen(0, "127.0.0.1")
                    .await()
                    .actualPort();
            Endpoint endpoint = Endpoint.plain("127.0.0.1", port);

            try (AgentClient agent = session.agent("the driver", endpoint, endpoint, null)) {
                assertThat(List.of(agent.ask(Route.CLOCK), agent.ask(Route.CLOCK)))
                        .containsExactly(1L, 2L);
                assertThat(received).hasValueGreaterThan(2);
                assertThat(agent.isLost()).isFalse();
            }
        } finally {
            vertx.close().await();
        }
    }

    /** The warm-up lasts until some other calls have been answered, each of them slowly. */
    private void answer(Vertx vertx, HttpServerRequest request) {
        Runnable end = () -> request.response().end(Protocol.write(Route.Nothing.NOTHING));
        if (request.path().equals(Route.JIT_WARMUP.path())) {
            calledEnough.future().onSuccess(enough -> end.run());
        } else if (request.path().equals(Route.CLOCK.path())) {
            end.run();
        } else {
            mostWaiting.accumulateAndGet(waiting.incrementAndGet(), Math::max);
            vertx.setTimer(SLOW_MILLIS, late -> {
                waiting.decrementAndGet();
                end.run();
                if (answered.incrementAndGet() == CALLS) {
                    calledEnough.complete();
                }
            });
        }
    }
}
