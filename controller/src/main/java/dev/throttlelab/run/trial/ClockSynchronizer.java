package dev.throttlelab.run.trial;

import dev.throttlelab.api.protocol.ClockOffset;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.store.result.ClockSync;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sets agents' monotonic clocks against the first driver's, so that they can act at one moment. Wall clocks play no part. */
final class ClockSynchronizer {
    private static final Duration LEAD_TIME = Duration.ofMillis(150);
    private static final int ROUND_TRIPS_A_CALL = 4;

    private final AgentClient first;
    private final Map<AgentClient, ClockSync> offsets = new HashMap<>();

    ClockSynchronizer(AgentClient first) {
        this.first = first;
    }

    /** Measured at the first question, and kept. */
    ClockSync of(AgentClient agent) {
        return offsets.computeIfAbsent(agent, absent -> {
            if (agent.machine().clock().equals(first.machine().clock())) {
                return new ClockSync(0, 0);
            }
            ClockOffset offset = first.call(Route.OFFSET, agent.peer(), AgentClient.QUICK_CALL_TIMEOUT);
            return new ClockSync(offset.offsetNanos(), offset.uncertaintyNanos());
        });
    }

    /** A time on the first driver's clock by which an order can have gone to each of these agents, as often as it is listed. */
    long soon(List<AgentClient> agents) {
        Map<AgentClient, Long> trips = new HashMap<>();
        long calls = agents.stream()
                .mapToLong(agent -> ROUND_TRIPS_A_CALL * trips.computeIfAbsent(agent, this::roundTripNanos))
                .sum();
        return first.ask(Route.CLOCK) + LEAD_TIME.toNanos() + calls;
    }

    /** A time of the first driver's, on another agent's clock. */
    long on(AgentClient agent, long nanos) {
        return nanos + of(agent).offsetNanos();
    }

    /** Its offset is measured first, so that nothing is left to do between the orders. */
    private long roundTripNanos(AgentClient agent) {
        var unused = of(agent);
        long asked = System.nanoTime();
        agent.ask(Route.CLOCK);
        return System.nanoTime() - asked;
    }
}
