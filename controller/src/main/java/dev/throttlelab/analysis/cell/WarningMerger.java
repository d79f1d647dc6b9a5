package dev.throttlelab.analysis.cell;

import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Folds warnings that differ only in their figures, so that each is said once. */
public final class WarningMerger {
    /** A number that stands alone, or a range of two; not the digits of {@code p99}, {@code 100ms} or {@code 0-1}. */
    private static final Pattern FIGURE = Pattern.compile("(?<=^| )(?<![<=] )[0-9]+(?:[,.–][0-9]+)*+(?=$|[ %,;:])");

    /** Beyond this many, the cells that share a remark are counted and not named. */
    private static final int NAMED_CELLS = 3;

    private WarningMerger() {}

    /** Why cells are not valid, each reason once. */
    public static List<String> reasons(List<CellSummary> cells) {
        return remarks(cells, CellSummary::reasons, reason -> reason);
    }

    /** The cells' warnings, each shape once. */
    public static List<String> warnings(List<CellSummary> cells) {
        return remarks(cells, CellSummary::warnings, WarningMerger::shapeOf);
    }

    /** Equal for warnings that say the same of different figures. */
    public static String shapeOf(String warning) {
        return FIGURE.matcher(warning).replaceAll("#");
    }

    /** One warning for each shape, with a range in place of each figure that differs. */
    public static List<String> merge(List<String> warnings) {
        return warnings.stream()
                .collect(Collectors.groupingBy(WarningMerger::shapeOf, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(WarningMerger::withRanges)
                .toList();
    }

    private static String withRanges(List<String> alike) {
        List<Matcher> figures = alike.stream().map(FIGURE::matcher).toList();
        return FIGURE.matcher(alike.get(0)).replaceAll(first -> {
            TreeSet<String> seen = new TreeSet<>(Comparator.comparingDouble(WarningMerger::valueOf));
            figures.stream()
                    .filter(Matcher::find)
                    .forEach(figure -> seen.addAll(List.of(figure.group().split("–"))));
            return seen.size() == 1 ? seen.first() : seen.first() + "–" + seen.last();
        });
    }

    /** A version such as 6.1.0 sorts by its first two parts. */
    private static double valueOf(String figure) {
        return Double.parseDouble(figure.replace(",", "").replaceFirst("(\\.[0-9]+)\\..*", "$1"));
    }

    /** Says each remark once, after the cells that it is about. */
    private static List<String> remarks(
            List<CellSummary> cells, Function<CellSummary, List<String>> remarks, UnaryOperator<String> kind) {
        Map<String, List<String>> texts = new LinkedHashMap<>();
        Map<String, Set<String>> ids = new HashMap<>();
        for (CellSummary cell : cells) {
            for (String remark : remarks.apply(cell)) {
                texts.computeIfAbsent(kind.apply(remark), key -> new ArrayList<>())
                        .add(remark);
                ids.computeIfAbsent(kind.apply(remark), key -> new LinkedHashSet<>())
                        .add(cell.id());
            }
        }
        return texts.entrySet().stream()
                .map(alike -> about(ids.getOrDefault(alike.getKey(), Set.of()), cells.size())
                        + merge(alike.getValue()).get(0))
                .toList();
    }

    private static String about(Set<String> ids, int cells) {
        if (ids.size() == cells) {
            return cells == 1 ? "" : "every cell: ";
        }
        return (ids.size() > NAMED_CELLS ? NumberFormats.count(ids.size(), "cell") : String.join(" and ", ids)) + ": ";
    }
}
