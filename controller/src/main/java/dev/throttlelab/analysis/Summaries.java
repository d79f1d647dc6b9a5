package dev.throttlelab.analysis;

import dev.throttlelab.plan.Search;
import dev.throttlelab.result.Manifest;
import dev.throttlelab.result.Status;
import dev.throttlelab.result.StoredRun;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Makes a run's summary from what its folder holds, finished or not. */
public final class Summaries {
    private Summaries() {}

    /** Everything but predictions and a search's answers. */
    public static Summary of(StoredRun run) {
        Manifest manifest = run.manifest();
        List<CellSummary> cells =
                MeasuredCell.allOf(run).stream().map(MeasuredCell::summary).toList();
        Set<String> axes = new LinkedHashSet<>(manifest.axes());
        Search search = manifest.search();
        if (search != null) {
            axes.add(search.dimension().key());
        }
        List<String> warnings = new ArrayList<>(run.damaged());
        if (cells.isEmpty() || cells.stream().anyMatch(cell -> cell.status() == Status.INCOMPLETE)) {
            warnings.add("this run is not finished; `throttlelab resume` runs what is missing");
        }
        return new Summary(
                Manifest.FORMAT,
                manifest.name(),
                manifest.runtime(),
                false,
                manifest.startedAt(),
                manifest.invocation().command(),
                manifest.environment(),
                manifest.labels(),
                List.copyOf(axes),
                List.of(),
                List.copyOf(warnings),
                cells,
                List.of(),
                null);
    }
}
