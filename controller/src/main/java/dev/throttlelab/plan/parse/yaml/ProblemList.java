package dev.throttlelab.plan.parse.yaml;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Spelling;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Collects a plan's problems, so that all are reported at once. */
public final class ProblemList {
    private static final int MAX_SHOWN = 100;
    private static final Pattern CONTROL = Pattern.compile("\\p{Cntrl}");

    private final Set<Problem> found = new LinkedHashSet<>();
    private boolean more;

    private record Problem(SourceLocation origin, String text) {}

    public void add(SourceLocation origin, String problem) {
        Problem added = new Problem(origin, problem);
        if (found.size() < MAX_SHOWN) {
            found.add(added);
        } else {
            more |= !found.contains(added);
        }
    }

    public boolean isEmpty() {
        return found.isEmpty();
    }

    /** An exception that lists the problems so far, in line order. */
    public BadPlanException refusal() {
        return refusal(UnaryOperator.identity());
    }

    /** The same, with each problem's text passed through {@code redact}. */
    public BadPlanException refusal(UnaryOperator<String> redact) {
        Stream<String> lines = found.stream()
                .sorted(Comparator.comparingInt(problem -> problem.origin().line()))
                .map(problem -> CONTROL.matcher(problem.origin() + ": " + redact.apply(problem.text()))
                        .replaceAll(" "))
                .distinct();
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
