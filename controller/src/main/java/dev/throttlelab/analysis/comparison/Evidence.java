package dev.throttlelab.analysis.comparison;

import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the trials say about one figure: together, and one by one. A mean hides harm that only some starts suffer, and its
 * interval takes that harm for noise.
 *
 * @param part the request or the service that it is about; null for the whole
 * @param trialHarms how much worse than the base each new trial is
 * @param trialNoise how far from the others one more trial of the base could have been
 */
record Evidence(String name, @Nullable String part, Change change, List<Double> trialHarms, Change.Noise trialNoise) {
    boolean isOfService() {
        return name.equals(Comparison.SERVICE_CPU);
    }

    /** How many new trials are surely worse than the base, by more than the threshold. */
    long worseTrials(double threshold, double chance) {
        double bar = change.tolerance(threshold) + trialNoise.margin(chance);
        return trialHarms.stream().filter(harm -> harm > bar).count();
    }

    /** Whether the new trials differ from each other by more than trials of the base do. */
    boolean isUneven(double chance) {
        return Collections.max(trialHarms) - Collections.min(trialHarms) > trialNoise.margin(chance);
    }
}
