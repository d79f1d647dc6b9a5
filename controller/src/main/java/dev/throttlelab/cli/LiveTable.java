package dev.throttlelab.cli;

import dev.throttlelab.analysis.fleet.FleetSummary;
import dev.throttlelab.analysis.fleet.Standing;
import dev.throttlelab.report.layout.TextLayout;
import dev.throttlelab.report.section.FleetTable;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.run.progress.TimeEstimates;
import dev.throttlelab.watch.FleetSnapshot;
import dev.throttlelab.watch.Tally;
import dev.throttlelab.watch.TargetSnapshot;
import dev.throttlelab.watch.WatchConditions;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Redraws the ranking in a terminal while a watch goes on. */
record LiveTable(Console console, Duration maxDelay) implements Consumer<FleetSnapshot> {
    /** What a small terminal has room for. Lines that scroll away could not be erased. */
    private static final int MAX_LINES = 22;

    @Override
    public void accept(FleetSnapshot snapshot) {
        Set<String> parents = TargetSnapshot.parentsIn(snapshot.targets());
        FleetSummary fleet = FleetSummary.of(snapshot.targets().stream()
                .map(target -> standing(target, parents))
                .toList());
        Duration left = snapshot.left();
        List<String> byline = List.of(left == null ? "until Ctrl-C" : TimeEstimates.format(left) + " left");
        TextLayout layout = new TextLayout(console.columns() - 1);
        List<String> lines;
        int rows = MAX_LINES;
        while (true) {
            lines = layout.render(FleetTable.live(fleet, byline, rows)).lines().toList();
            if (lines.size() <= MAX_LINES || rows == 0) {
                break;
            }
            // A row may take two lines, and rendering is most of what a watch's controller does.
            rows = Math.max(0, rows - (lines.size() - MAX_LINES + 1) / 2);
        }
        console.setStatus(lines);
    }

    private Standing standing(TargetSnapshot target, Set<String> parents) {
        WatchConditions conditions = target.conditions();
        String workload = target.labels().qualifiedWorkload();
        if (conditions == null || target.unreadable() != null) {
            return Standing.unread(target.name(), workload, target.cpus());
        }
        Tally tally = target.own(target.underLimit(), parents);
        Long frozenNanos = tally.frozenNanos();
        return new Standing(
                target.name(),
                workload,
                target.cpus(),
                target.gone(),
                tally.harm(conditions, maxDelay),
                frozenNanos == null ? null : frozenNanos / 1e6,
                frozenNanos == null ? null : tally.freezes().longestNanos() / 1e6,
                tally.isFrozenByParent(conditions),
                Standing.Advice.NONE);
    }
}
