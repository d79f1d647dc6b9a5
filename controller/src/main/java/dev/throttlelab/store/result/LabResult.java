package dev.throttlelab.store.result;

import java.util.List;
import java.util.Map;

/**
 * What a lab measured, in terms that a report can draw without knowing the lab.
 *
 * @param figures named numbers, in the order to show them; units are in the names
 * @param expected what theory gives for some of the figures, under the same names
 * @param headline the figure that charts and {@code compare} use
 */
public record LabResult(
        String kind,
        Map<String, Double> figures,
        Map<String, String> facts,
        Map<String, Double> expected,
        List<Series> series,
        String headline,
        boolean higherIsBetter,
        String finding) {
    /** Labelled values for one bar chart. */
    public record Series(String name, String unit, List<String> labels, List<Double> values) {}
}
