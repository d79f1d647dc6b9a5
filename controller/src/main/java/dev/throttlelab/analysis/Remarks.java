package dev.throttlelab.analysis;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Folds warnings that differ only in their figures, so that each is said once. */
public final class Remarks {
    /** A number that stands alone, or a range of two; not the digits of {@code p99}, {@code 100ms} or {@code 0-1}. */
    private static final Pattern FIGURE = Pattern.compile("(?<=^| )(?<![<=] )[0-9]+(?:[,.–][0-9]+)*+(?=$|[ %,;:])");

    private Remarks() {}

    /** Equal for warnings that say the same of different figures. */
    public static String shapeOf(String warning) {
        return FIGURE.matcher(warning).replaceAll("#");
    }

    /** One warning for each shape, with a range in place of each figure that differs. */
    public static List<String> merge(List<String> warnings) {
        return warnings.stream()
                .collect(Collectors.groupingBy(Remarks::shapeOf, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(Remarks::withRanges)
                .toList();
    }

    private static String withRanges(List<String> alike) {
        List<Matcher> figures = alike.stream().map(FIGURE::matcher).toList();
        return FIGURE.matcher(alike.get(0)).replaceAll(first -> {
            TreeSet<String> seen = new TreeSet<>(Comparator.comparingDouble(Remarks::valueOf));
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
}
