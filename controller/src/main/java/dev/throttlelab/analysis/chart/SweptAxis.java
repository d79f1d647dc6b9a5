package dev.throttlelab.analysis.chart;

import static dev.throttlelab.stats.Aggregates.groupBy;

import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.InertAxes;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Units;
import java.util.ArrayList;
import java.util.Comparator;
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
 * @param levels from the least to the greatest
 * @param logarithmic whether the values are spread more evenly by ratio than by difference
 */
public record SweptAxis(String key, String name, List<Level> levels, boolean logarithmic) {
    private static final String LIMIT = "limits.cpus";
    private static final String NONE = "none";

    /** Keys whose numbers are identifiers, not quantities. */
    private static final Set<String> NOMINAL = Set.of("limits.cpuset", "target.port", "target.image");

    /** One value of the axis. "No limit" is placed one step beyond the greatest limit. */
    public record Level(String label, double position, boolean unlimited) {}

    /** The numeric axes that vary independently of the others, the CPU limit first. */
    public static List<SweptAxis> of(Summary summary) {
        return summary.axes().stream()
                .filter(key -> !NOMINAL.contains(key) && !InertAxes.contains(key))
                .sorted(Comparator.comparing(key -> !key.equals(LIMIT)))
                .flatMap(key -> along(key, summary.cells()).stream())
                .filter(axis -> groups(summary, axis).values().stream().anyMatch(cells -> cells.size() > 1))
                .toList();
    }

    /** Groups the cells by their values on the other axes, such as {@code arrivals=poisson}; the name may be empty. */
    public static Map<String, List<CellSummary>> groups(Summary summary, SweptAxis... excluded) {
        List<String> others = summary.axes().stream()
                .filter(key -> Stream.of(excluded).noneMatch(axis -> axis.key.equals(key)))
                .toList();
        return groupBy(
                summary.cells(),
                cell -> others.stream()
                        .filter(cell.params()::containsKey)
                        .map(key -> nameIn(cell, key) + "=" + text(cell, key))
                        .collect(Collectors.joining(", ")));
    }

    public boolean matches(Level level, CellSummary cell) {
        return level.label.equals(text(cell, key));
    }

    private static Optional<SweptAxis> along(String key, List<CellSummary> cells) {
        List<Level> levels = new ArrayList<>();
        boolean unlimited = false;
        for (String label :
                cells.stream().map(cell -> text(cell, key)).distinct().toList()) {
            OptionalDouble position = quantity(key, label);
            if (position.isPresent()) {
                levels.add(new Level(label, position.getAsDouble(), false));
            } else if (label.equals(NONE)) {
                unlimited = true;
            } else {
                return Optional.empty();
            }
        }
        if (levels.isEmpty() || (levels.size() == 1 && !unlimited)) {
            return Optional.empty();
        }
        levels.sort(Comparator.comparingDouble(Level::position));
        double least = levels.get(0).position;
        double most = levels.get(levels.size() - 1).position;
        boolean logarithmic = least > 0
                && most >= 4 * least
                && levels.size() > 2
                && levels.get((levels.size() - 1) / 2).position < least + (most - least) / 3.5;
        if (unlimited) {
            int gaps = levels.size() - 1;
            double beyond = logarithmic
                    ? most * Math.pow(most / least, 1.0 / gaps)
                    : most + (gaps == 0 ? 1 : (most - least) / gaps);
            levels.add(new Level(NONE, beyond, true));
        }
        return Optional.of(new SweptAxis(key, nameIn(cells.get(0), key), List.copyOf(levels), logarithmic));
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

    /** The longest suffix of the key that the cell's id uses. */
    private static String nameIn(CellSummary cell, String key) {
        String name = key;
        while (name.contains(".") && !("," + cell.id()).contains("," + name + "=")) {
            name = name.substring(name.indexOf('.') + 1);
        }
        return name;
    }
}
