package dev.throttlelab.analysis.findings;

import dev.throttlelab.api.load.ReplayLog;
import dev.throttlelab.api.load.ReplayLogs;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.ReplayCode;
import dev.throttlelab.store.result.StoredCell;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says what was replayed of a log, what was skipped, and what its times leave unknown. */
public final class ReplayFindings {
    private ReplayFindings() {}

    public static List<Diagnostic> of(List<StoredCell> cells) {
        List<String> ids = StoredCell.logIds(cells);
        boolean journeys =
                cells.stream().anyMatch(cell -> !cell.load().journeys().isEmpty());
        return ids.stream()
                .flatMap(id -> ReplayLogs.find(id).stream())
                .flatMap(log -> of(log.header(), ids.size() > 1 ? log.id() : null, journeys).stream())
                .distinct()
                .toList();
    }

    private static List<Diagnostic> of(ReplayLog.Header log, @Nullable String id, boolean journeys) {
        ReplayLog.Notes notes = log.notes();
        List<Diagnostic> findings = new ArrayList<>();
        findings.add(ReplayCode.REPLAY_READ.with(
                id,
                log.count(),
                log.spanMicros() / 1e6,
                log.groups().isEmpty() ? null : log.groups().size(),
                log.groups().isEmpty() && !journeys,
                notes.durationsSubtracted(),
                journeys));
        if (notes.fields() != null) {
            findings.add(ReplayCode.LOG_FIELDS.with(id, notes.fields()));
        }
        if (notes.unreadable() > 0) {
            findings.add(ReplayCode.REPLAY_LINES_SKIPPED.with(id, notes.unreadable(), notes.firstUnreadable()));
        }
        if (notes.firstBadDuration() != null) {
            findings.add(ReplayCode.LOG_DURATION_UNREADABLE.with(id, notes.firstBadDuration()));
        }
        if (notes.otherMethods() > 0) {
            findings.add(ReplayCode.REPLAY_METHODS_SKIPPED.with(id, notes.otherMethods()));
        }
        if (notes.upgrades() > 0) {
            findings.add(ReplayCode.REPLAY_UPGRADES_SKIPPED.with(id, notes.upgrades()));
        }
        if (notes.early() > 0) {
            findings.add(ReplayCode.REPLAY_EARLY_SKIPPED.with(id, notes.early()));
        }
        if (log.wholeSeconds()) {
            findings.add(ReplayCode.REPLAY_WHOLE_SECONDS.with(id));
        }
        if (notes.durationUnitUnknown()) {
            findings.add(ReplayCode.REPLAY_DURATION_UNUSED.with(id));
        }
        return findings;
    }
}
