package dev.throttlelab.agent.lab;

import dev.throttlelab.api.protocol.LabOutcome;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Collects what a lab measured, in the order to show it, and refuses a number that would mislead. */
final class LabOutcomeBuilder {
    private final Map<String, Double> figures = new LinkedHashMap<>();
    private final Map<String, String> facts = new LinkedHashMap<>();
    private final Map<String, Double> expected = new LinkedHashMap<>();
    private final List<LabOutcome.Series> series = new ArrayList<>();

    LabOutcomeBuilder figure(String name, double value) {
        if (!Double.isFinite(value)) {
            throw new IllegalStateException("the lab could not measure " + name + ": it came to " + value);
        }
        figures.put(name, value);
        return this;
    }

    /** A figure beside what theory gives for it. */
    LabOutcomeBuilder figure(String name, double value, double theory) {
        expected.put(name, theory);
        return figure(name, value);
    }

    LabOutcomeBuilder fact(String name, String value) {
        facts.put(name, value);
        return this;
    }

    /** Records why a figure cannot be measured here, instead of a zero. */
    LabOutcomeBuilder missing(String name, String why) {
        return fact(name, "not measured: " + why);
    }

    /** One bar for each entry, in the map's order. */
    LabOutcomeBuilder series(String name, String unit, Map<String, Double> bars) {
        series.add(new LabOutcome.Series(name, unit, List.copyOf(bars.keySet()), List.copyOf(bars.values())));
        return this;
    }

    LabOutcome higherIsBetter(String headline, String finding) {
        return outcome(headline, true, finding);
    }

    LabOutcome lowerIsBetter(String headline, String finding) {
        return outcome(headline, false, finding);
    }

    private LabOutcome outcome(String headline, boolean higherIsBetter, String finding) {
        // Runs are compared by the ratio of their headlines.
        if (figures.getOrDefault(headline, 0.0) <= 0) {
            throw new IllegalStateException("the lab measured no positive " + headline + " among " + figures);
        }
        return new LabOutcome(figures, facts, expected, series, headline, higherIsBetter, finding);
    }
}
