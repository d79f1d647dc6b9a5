package dev.throttlelab.search;

import java.util.OptionalDouble;

/** Where the goals are just met, from everything that a search has measured. It guides the search, and confirms nothing. */
final class BoundaryEstimate {
    /** A measurement that points this far from its own level has half the weight. */
    private static final double REACH = Math.log(1.1);

    /** A running target may behave unlike one that started under the limit, so its windows yield to fresh starts. */
    private static final double WINDOW_WEIGHT = 0.3;

    private BoundaryEstimate() {}

    /** The level with a multiple of the headroom that just meets the goals; empty if nothing measured came near it. */
    static OptionalDouble of(SearchState state, double multiple) {
        double sum = 0;
        double weights = 0;
        for (MeasuredValue each :
                state.all().filter(MeasuredValue::isInformative).toList()) {
            double distance = (each.boundary(1) - each.level) / REACH;
            double weight = each.seconds() * (each.isConfirmation() ? 1 : WINDOW_WEIGHT) / (1 + distance * distance);
            sum += weight * each.boundary(multiple);
            weights += weight;
        }
        return weights == 0 ? OptionalDouble.empty() : OptionalDouble.of(sum / weights);
    }
}
