package dev.throttlelab.run.trial;

import dev.throttlelab.plan.Load;
import dev.throttlelab.runtime.AgentClient;
import java.util.List;
import java.util.function.LongSupplier;

/** The start with which a start keeps in step. Both make the same calls in the same order, each on its own thread. */
interface Partner {
    /** For a start that is measured alone. */
    Partner NONE = new Partner() {};

    /** The partner has failed, so there is nothing to measure against. */
    final class Lost extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** This side's part of a load. */
    default Load share(Load load) {
        return load;
    }

    /** Waits until the partner has come as far. */
    default void meet() {}

    /** What both sides bring, in no set order. */
    default <T> List<T> gather(T own, Class<T> type) {
        return List.of(own);
    }

    /** An instant that both sides can keep, on the clock of this side's first driver, which {@code earliest} reads too. */
    default long opening(AgentClient firstDriver, ClockSynchronizer clocks, LongSupplier earliest) {
        return earliest.getAsLong();
    }
}
