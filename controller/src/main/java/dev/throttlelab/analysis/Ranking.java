package dev.throttlelab.analysis;

import static dev.throttlelab.stats.Aggregates.groupBy;

import dev.throttlelab.analysis.cell.InertAxes;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The searches of a run that faced the same load, the best first: by the fewest CPUs over all replicas, or the highest rate.
 * Confirmed answers come before the others.
 *
 * @param load the values of the axes of load and contention, and of the inert ones, that they share
 */
public record Ranking(Map<String, Object> load, List<Answer> answers) {
    /** Answers carry a margin that varies by about this much, so a smaller difference may be chance. */
    private static final double CLOSE = 1.1;

    /** One for each load that has several combinations to choose from. */
    public static List<Ranking> of(List<Answer> answers) {
        Comparator<Answer> order = Comparator.<Answer, Boolean>comparing(answer -> answer.value() == null)
                .thenComparing(answer -> !answer.confirmed())
                .thenComparingDouble(Ranking::cost);
        return groupBy(answers, Ranking::loadOf).entrySet().stream()
                .filter(group -> group.getValue().size() > 1)
                .map(group -> new Ranking(
                        group.getKey(), group.getValue().stream().sorted(order).toList()))
                .toList();
    }

    /** The load and the other tenants are given and an inert axis changes nothing, while the other axes are choices. */
    private static Map<String, Object> loadOf(Answer answer) {
        Map<String, Object> load = new LinkedHashMap<>(answer.params());
        load.keySet()
                .removeIf(key -> !key.startsWith("load.") && !key.startsWith("contention") && !InertAxes.contains(key));
        return load;
    }

    /** The CPUs of all replicas, or the inverse of the rate. Infinite without a value. */
    public static double cost(Answer answer) {
        Double value = answer.value();
        if (value == null) {
            return Double.POSITIVE_INFINITY;
        }
        double replicas = answer.services().isEmpty() && answer.params().get("target.replicas") instanceof Number count
                ? count.doubleValue()
                : 1;
        return answer.dimension().equals("rate") ? 1 / value : value * replicas;
    }

    public Answer best() {
        return answers.get(0);
    }

    /** Whether the second is so near the first that another run could swap them. */
    public boolean isClose() {
        return cost(answers.get(1)) < CLOSE * cost(best());
    }
}
