package dev.throttlelab.runtime;

import dev.throttlelab.api.protocol.ReadinessCheck;
import dev.throttlelab.api.protocol.Route;
import java.time.Duration;

/** Waits for a server to be ready, asking from where the load will come. */
public final class ReadinessWaiter {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(25);
    private static final Duration CHECK_TIMEOUT = Duration.ofMinutes(1);

    private ReadinessWaiter() {}

    /** Returns once the server is ready, and throws as soon as any part of the deployment has ended or time is up. */
    public static void await(
            Deployment deployment, String name, ReadinessCheck check, long startedNanos, Duration timeout) {
        while (true) {
            deployment.checkAlive();
            ReadinessCheck.Reply reply = deployment.drivers().get(0).call(Route.CHECK_READY, check, CHECK_TIMEOUT);
            if (reply.problem() == null) {
                return;
            }
            if (reply.permanent()) {
                throw new RuntimeFault(name + " cannot be used: " + reply.problem());
            }
            if (System.nanoTime() - startedNanos > timeout.toNanos()) {
                throw new RuntimeFault(name + " was not ready on port "
                        + check.endpoint().port() + " within " + timeout.toMillis() / 1000.0 + " s (" + reply.problem()
                        + ")" + RuntimeFault.logExcerpt(deployment.logs()));
            }
            Interruption.sleep(POLL_INTERVAL);
        }
    }
}
