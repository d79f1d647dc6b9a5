package dev.throttlelab.cli;

import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.analysis.comparison.Drift;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.report.Format;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.StoreException;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.StoredRun;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a run with its baseline. Small steps pass that one by one, so under {@code latest} each cell is also held to its
 * reference: the anchor, or the last run that was surely better than the reference before it.
 */
final class NightlyCheck {
    private final StoredRun run;
    private final double threshold;
    private final Map<Path, Comparison> comparisons = new HashMap<>();

    /** @param files what the run's folder is to keep, by name */
    record Result(Comparison comparison, Map<String, String> files) {}

    private NightlyCheck(StoredRun run, double threshold) {
        this.run = run;
        this.threshold = threshold;
    }

    static Result of(StoredRun run, Path folder, Path baseline, @Nullable Path anchor, double threshold) {
        NightlyCheck check = new NightlyCheck(run, threshold);
        Map<String, String> files = new TreeMap<>();
        Comparison comparison = check.against(baseline);
        if (anchor != null) {
            Map<String, String> references = new TreeMap<>(baseline.equals(anchor) ? Map.of() : referencesOf(baseline));
            comparison = Drift.addTo(comparison, check.drifts(references, folder, baseline, anchor));
            files.put(Drift.References.FILE, Json.MAPPER.valueToTree(new Drift.References(references)) + "\n");
        }
        files.put(RunFolder.COMPARISON, Format.JSON.render(comparison));
        return new Result(comparison, files);
    }

    private static Map<String, String> referencesOf(Path run) {
        return RunFolder.open(run)
                .readDerived(Drift.References.FILE, Drift.References.class)
                .map(Drift.References::cells)
                .orElse(Map.of());
    }

    /** Also brings {@code references} up to date for the next run. */
    private List<Drift> drifts(Map<String, String> references, Path folder, Path baseline, Path anchor) {
        List<Drift> drifts = new ArrayList<>();
        List<String> ids = new ArrayList<>(against(baseline).onlyInNew());
        against(baseline).cells().forEach(cell -> ids.add(cell.id()));
        for (String id : ids) {
            // A reference may have been removed since, and the anchor may lack a cell that was added to the plan.
            List<Path> choices = Stream.concat(
                            Stream.ofNullable(references.get(id)).map(baseline::resolveSibling),
                            Stream.of(anchor, baseline))
                    .toList();
            for (Path reference : choices) {
                CellVerdict cell = verdict(id, reference).orElse(null);
                if (cell != null) {
                    Path next = cell.verdict() == Verdict.IMPROVED ? folder : reference;
                    references.put(
                            id, String.valueOf(next.toAbsolutePath().normalize().getFileName()));
                    if (cell.verdict() == Verdict.REGRESSED) {
                        drifts.add(new Drift(
                                String.valueOf(reference.getFileName()),
                                against(reference).base(),
                                cell));
                    }
                    break;
                }
            }
        }
        return drifts;
    }

    private Optional<CellVerdict> verdict(String id, Path reference) {
        try {
            return RunFolder.holdsRun(reference)
                    ? against(reference).cells().stream()
                            .filter(cell ->
                                    cell.id().equals(id) && !cell.figures().isEmpty())
                            .findFirst()
                    : Optional.empty();
        } catch (StoreException damaged) {
            return Optional.empty();
        }
    }

    private Comparison against(Path earlier) {
        return comparisons.computeIfAbsent(
                earlier, path -> RunComparator.between(RunFolder.open(path).load(), run, threshold));
    }
}
