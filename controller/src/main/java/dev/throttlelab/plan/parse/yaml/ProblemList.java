package dev.throttlelab.plan.parse.yaml;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Spelling;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Collects a plan's problems, so that all are reported at once. */
public final class ProblemList {
    private static final int MAX_SHOWN = 100;
    private static final Pattern CONTROL = Pattern.compile("\\p{Cntrl}");

    private final Map<String, SourceLocation> found = new LinkedHashMap<>();
    private boolean more;

    public void add(SourceLocation origin, String problem) {
        String line = CONTROL.matcher(origin + ": " + problem).replaceAll(" ");
        if (found.size() < MAX_SHOWN) {
            found.putIfAbsent(line, origin);
        } else {
            more |= !found.containsKey(line);
        }
    }

    public boolean isEmpty() {
        return found.isEmpty();
    }

    /** An exception that lists the problems so far, in line order. */
    public BadPlanException refusal() {
        Stream<String> lines = found.entrySet().stream()
                .sorted(Comparator.comparingInt(problem -> problem.getValue().line()))
                .map(Map.Entry::getKey);
        return new BadPlanException(Stream.concat(lines, more ? Stream.of("and more; fix these first") : Stream.empty())
                .toList());
    }

    /** A map's fields, without the merged ones that are overridden. Reports others whose normalized names repeat. */
    public Collection<YamlNode.Field> distinctFields(YamlNode.Mapping mapping, UnaryOperator<String> normalize) {
        Map<String, YamlNode.Field> fields = new LinkedHashMap<>();
        for (YamlNode.Field field : mapping.fields()) {
            fields.merge(normalize.apply(field.name()), field, (earlier, later) -> {
                if (!earlier.merged() && !later.merged()) {
                    addRepeatedKey(later.name(), later.origin(), earlier.origin());
                }
                return earlier.merged() && !later.merged() ? later : earlier;
            });
        }
        return fields.values();
    }

    public void addRepeatedKey(String key, SourceLocation origin, SourceLocation first) {
        add(origin, "the key " + Spelling.quote(key) + " is repeated (first at " + first + "); keep one of them");
    }
}
