package dev.throttlelab.runtime;

import dev.throttlelab.agent.wire.Knock;
import dev.throttlelab.agent.wire.Route;
import java.time.Duration;

/** Waits for a server to be ready, asking from where the load will come. */
public final class Readiness {
    private static final Duration PAUSE = Duration.ofMillis(50);
    private static final Duration KNOCK_PATIENCE = Duration.ofMinutes(1);

    private Readiness() {}

    /** Returns once the server is ready, and throws as soon as anything on the stage has ended or time is up. */
    public static void await(Stage stage, String who, Knock knock, long startedNanos, Duration timeout) {
        while (true) {
            stage.checkAlive();
            Knock.Reply reply = stage.drivers().get(0).call(Route.KNOCK, knock, KNOCK_PATIENCE);
            if (reply.problem() == null) {
                return;
            }
            if (reply.lasting()) {
                throw new RuntimeFault(who + " cannot be used: " + reply.problem());
            }
            if (System.nanoTime() - startedNanos > timeout.toNanos()) {
                throw new RuntimeFault(who + " was not ready on port "
                        + knock.endpoint().port() + " within " + timeout.toMillis() / 1000.0 + " s (" + reply.problem()
                        + ")" + RuntimeFault.lastWords(stage.logs()));
            }
            Interruption.sleep(PAUSE);
        }
    }
}
