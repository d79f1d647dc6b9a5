package dev.throttlelab.analysis.cell;

import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.Severity;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Lists the diagnostics of a run's cells, each once, after the cells that it is about. */
public final class WarningMerger {
    /** Beyond this many, the cells that share a diagnostic are counted and not named. */
    private static final int NAMED_CELLS = 3;

    private WarningMerger() {}

    /** Why cells are not valid. */
    public static List<String> reasons(List<CellSummary> cells) {
        return lines(cells, each -> each.severity() == Severity.ERROR);
    }

    public static List<String> warnings(List<CellSummary> cells) {
        return lines(cells, each -> each.severity() == Severity.WARNING);
    }

    public static List<String> lines(List<CellSummary> cells, Predicate<Diagnostic> which) {
        List<Diagnostic> all = new ArrayList<>();
        Map<Diagnostic, Set<String>> ids = new HashMap<>();
        for (CellSummary cell : cells) {
            for (Diagnostic each : cell.diagnostics()) {
                if (which.test(each)) {
                    all.add(each);
                    ids.computeIfAbsent(each.withoutNumbers(), key -> new LinkedHashSet<>())
                            .add(cell.id());
                }
            }
        }
        return Diagnostic.merge(all).stream()
                .map(each -> about(ids.getOrDefault(each.withoutNumbers(), Set.of()), cells.size()) + each.message())
                .toList();
    }

    private static String about(Set<String> ids, int cells) {
        if (ids.size() == cells) {
            return cells == 1 ? "" : "every cell: ";
        }
        return (ids.size() > NAMED_CELLS ? NumberFormats.count(ids.size(), "cell") : String.join(" and ", ids)) + ": ";
    }
}
