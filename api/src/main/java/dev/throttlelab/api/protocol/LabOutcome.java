package dev.throttlelab.api.protocol;

import java.util.List;
import java.util.Map;

/**
 * What a lab measured, in terms that a report can draw without knowing the lab.
 *
 * @param figures named numbers, in the order to show them; units are in the names, as in {@code elapsed_ms}
 * @param facts named text values, such as the collector
 * @param expected what theory gives for some of the figures, under the same names
 * @param headline the figure that charts and {@code compare} use
 * @param finding one sentence that compares the measurement with the theory
 */
public record LabOutcome(
        Map<String, Double> figures,
        Map<String, String> facts,
        Map<String, Double> expected,
        List<Series> series,
        String headline,
        boolean higherIsBetter,
        String finding) {
    /** Labelled values for one bar chart, such as iterations by thread. */
    public record Series(String name, String unit, List<String> labels, List<Double> values) {}
}
