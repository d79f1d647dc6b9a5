package dev.throttlelab.plan;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gathers what is wrong with a plan, so that all of it is reported at once. */
final class Problems {
    private static final int MOST_SHOWN = 100;
    private static final Pattern CONTROL = Pattern.compile("\\p{Cntrl}");

    private final Map<String, Origin> found = new LinkedHashMap<>();
    private boolean more;

    void add(Origin origin, String problem) {
        String line = CONTROL.matcher(origin + ": " + problem).replaceAll(" ");
        if (found.size() < MOST_SHOWN) {
            found.putIfAbsent(line, origin);
        } else {
            more |= !found.containsKey(line);
        }
    }

    boolean isEmpty() {
        return found.isEmpty();
    }

    /** The problems so far, in the order of their lines. */
    BadPlanException refusal() {
        Stream<String> lines = found.entrySet().stream()
                .sorted(Comparator.comparingInt(problem -> problem.getValue().line()))
                .map(Map.Entry::getKey);
        return new BadPlanException(
                Stream.concat(lines, more ? Stream.of("and more; mend these first") : Stream.empty())
                        .toList());
    }

    /** A user's text for a message: quoted, on one line, and cut short. */
    static String quote(String text) {
        String line = CONTROL.matcher(text).replaceAll(" ");
        return "'" + (line.length() > 80 ? line.substring(0, 77) + "..." : line) + "'";
    }
}
