package dev.throttlelab.run.trial;

import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.api.protocol.ClockOffset;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.store.result.ClockSync;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Measures agents' monotonic clocks against the first driver's, so that they can start together. No wall clock is used. */
final class ClockSynchronizer {
    static final Duration WINDOW_LEAD = Duration.ofMillis(150);

    /** A warm-up's round that opens late spoils no figure, and the target idles until it does. */
    static final Duration WARMUP_LEAD = Duration.ofMillis(20);

    private static final int ROUND_TRIPS_PER_CALL = 4;

    private final AgentClient first;
    private final Map<AgentClient, ClockSync> offsets = new HashMap<>();

    ClockSynchronizer(AgentClient first) {
        this.first = first;
    }

    /** The agent's offset, measured on first use and cached. */
    ClockSync of(AgentClient agent) {
        return offsets.computeIfAbsent(agent, absent -> {
            if (agent.machine().clock().equals(first.machine().clock())) {
                return new ClockSync(0, 0);
            }
            ClockOffset offset = first.call(Route.OFFSET, agent.peer());
            return new ClockSync(offset.offsetNanos(), offset.uncertaintyNanos());
        });
    }

    /** A time on the first driver's clock that leaves room for one call per entry of {@code agents}, and {@code lead} more. */
    long earliestStart(List<AgentClient> agents, Duration lead) {
        Map<AgentClient, Long> trips = new HashMap<>();
        long calls = sumOf(agents, agent -> ROUND_TRIPS_PER_CALL * trips.computeIfAbsent(agent, this::roundTripNanos));
        return first.ask(Route.CLOCK) + lead.toNanos() + calls;
    }

    /** Converts a time on the first driver's clock to another agent's. */
    long toAgentTime(AgentClient agent, long nanos) {
        return nanos + of(agent).offsetNanos();
    }

    /** Also measures the offset now, so that doing so does not delay the start orders. */
    private long roundTripNanos(AgentClient agent) {
        var unused = of(agent);
        long start = System.nanoTime();
        agent.ask(Route.CLOCK);
        return System.nanoTime() - start;
    }
}
