package dev.throttlelab.analysis.chart;

import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Units;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An axis of a run whose values are quantities, so that cells can be placed along it.
 *
 * @param name as the cells' ids have it, such as {@code cpus}
 * @param stops from the least to the greatest
 * @param logarithmic whether the values are spread more evenly by ratio than by difference
 */
public record SweptAxis(String key, String name, List<Stop> stops, boolean logarithmic) {
    private static final String LIMIT = "limits.cpus";
    private static final String NONE = "none";

    /** Numbers that only name something. */
    private static final Set<String> NOMINAL = Set.of("limits.cpuset", "load.seed", "target.port", "target.image");

    /** One value of the axis. No limit at all stands a step beyond the greatest limit. */
    public record Stop(String label, double position, boolean unlimited) {}

    /** The run's axes that have several quantities, the CPU limit first; not one that only ever changes with another. */
    public static List<SweptAxis> of(Summary summary) {
        return summary.axes().stream()
                .filter(key -> !NOMINAL.contains(key))
                .sorted(Comparator.comparing(key -> !key.equals(LIMIT)))
                .flatMap(key -> along(key, summary.cells()).stream())
                .filter(axis -> groups(summary, axis).values().stream().anyMatch(cells -> cells.size() > 1))
                .toList();
    }

    /** The cells by their values on every other axis, such as {@code arrivals=poisson}; one group, unnamed, if there is no other. */
    public static Map<String, List<CellSummary>> groups(Summary summary, SweptAxis... apart) {
        List<String> others = summary.axes().stream()
                .filter(key -> Stream.of(apart).noneMatch(axis -> axis.key.equals(key)))
                .toList();
        return summary.cells().stream()
                .collect(Collectors.groupingBy(
                        cell -> others.stream()
                                .filter(cell.params()::containsKey)
                                .map(key -> nameIn(cell, key) + "=" + text(cell, key))
                                .collect(Collectors.joining(", ")),
                        LinkedHashMap::new,
                        Collectors.toList()));
    }

    public boolean holds(Stop stop, CellSummary cell) {
        return stop.label.equals(text(cell, key));
    }

    private static Optional<SweptAxis> along(String key, List<CellSummary> cells) {
        List<Stop> stops = new ArrayList<>();
        boolean unlimited = false;
        for (String label :
                cells.stream().map(cell -> text(cell, key)).distinct().toList()) {
            OptionalDouble position = quantity(key, label);
            if (position.isPresent()) {
                stops.add(new Stop(label, position.getAsDouble(), false));
            } else if (label.equals(NONE)) {
                unlimited = true;
            } else {
                return Optional.empty();
            }
        }
        if (stops.isEmpty() || (stops.size() == 1 && !unlimited)) {
            return Optional.empty();
        }
        stops.sort(Comparator.comparingDouble(Stop::position));
        double least = stops.get(0).position;
        double most = stops.get(stops.size() - 1).position;
        boolean logarithmic = least > 0
                && most >= 4 * least
                && stops.size() > 2
                && stops.get((stops.size() - 1) / 2).position < least + (most - least) / 3.5;
        if (unlimited) {
            int gaps = stops.size() - 1;
            double beyond = logarithmic
                    ? most * Math.pow(most / least, 1.0 / gaps)
                    : most + (gaps == 0 ? 1 : (most - least) / gaps);
            stops.add(new Stop(NONE, beyond, true));
        }
        return Optional.of(new SweptAxis(key, nameIn(cells.get(0), key), List.copyOf(stops), logarithmic));
    }

    private static OptionalDouble quantity(String key, String text) {
        if (text.matches("-?\\d+(\\.\\d+)?")) {
            return OptionalDouble.of(Double.parseDouble(text));
        }
        if (text.equals(NONE) && key.equals("limits.burst")) {
            return OptionalDouble.of(0);
        }
        try {
            return OptionalDouble.of(
                    text.endsWith("B")
                            ? (double) Units.size(text)
                            : Units.duration(text).toNanos() / 1e6);
        } catch (BadPlanException notAQuantity) {
            return OptionalDouble.empty();
        }
    }

    private static String text(CellSummary cell, String key) {
        return cell.settings().getOrDefault(key, String.valueOf(cell.params().get(key)));
    }

    /** The longest ending of the key that the cell's id uses. */
    private static String nameIn(CellSummary cell, String key) {
        String name = key;
        while (name.contains(".") && !("," + cell.id()).contains("," + name + "=")) {
            name = name.substring(name.indexOf('.') + 1);
        }
        return name;
    }
}
