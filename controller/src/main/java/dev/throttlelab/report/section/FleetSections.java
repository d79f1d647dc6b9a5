package dev.throttlelab.report.section;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.findings.WatchFindings;
import dev.throttlelab.analysis.fleet.FleetSummary;
import dev.throttlelab.analysis.fleet.Standing;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.SamplingCode;
import dev.throttlelab.diagnostic.Severity;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A watch of several targets: the ranking, what could not be read, and on the page a fold for each target. */
final class FleetSections {
    private static final int MAX_GAPS = 10;

    private FleetSections() {}

    static void write(RunView run, Content out) {
        FleetSummary fleet = requireNonNull(run.summary().fleet());
        Map<String, String> anchors = run.cells().stream().collect(Collectors.toMap(CellSummary::id, run::anchor));
        Content ranking = out.section("fleet", "Workloads, the most harmed first");
        FleetTable.write(fleet.workloads(), target -> anchors.get(target.name()), ranking);
        if (fleet.size() > fleet.workloads().size()) {
            ranking.say(
                    Tone.PLAIN,
                    "2/3 means two of three replicas, and ×3 three with no harm. The figures are those of the worst replica.");
        }
        out.section("unread", "Could not be read")
                .table(run.cells().stream()
                        .filter(cell -> requireNonNull(cell.watch()).unreadable() != null)
                        .toList())
                .styledText("container", cell -> new Entry(cell.id(), "name", null, run.anchor(cell)))
                .text("why", cell -> requireNonNull(cell.watch()).unreadable());
        gaps(run, out.section("gaps", "What the profiles lack"));
        out.htmlOnly(html -> details(run, html.section("details", "Each container")));
    }

    /** Those of the most harmed targets. */
    private static void gaps(RunView run, Content out) {
        List<String> all = Diagnostic.messages(run.cells().stream()
                .flatMap(cell -> cell.diagnostics().stream())
                .filter(each -> each.code() instanceof SamplingCode)
                .toList());
        out.say(Tone.WARNING, all.stream().limit(MAX_GAPS).toList());
        if (all.size() > MAX_GAPS) {
            out.say(Tone.PLAIN, "The page has " + (all.size() - MAX_GAPS) + " more, under each container.");
        }
    }

    private static void details(RunView run, Content out) {
        for (CellSummary cell : run.cells()) {
            boolean first = cell.id().equals(run.cells().get(0).id());
            Content fold = out.fold(run.anchor(cell), cell.id(), badges(cell), first);
            List<Diagnostic> findings = WatchFindings.of(cell);
            fold.say(Tone.PROBLEM, cell.reasons())
                    .say(Tone.PLAIN, Diagnostic.messages(findings, Severity.INFO))
                    .say(Tone.WARNING, Diagnostic.messages(findings, Severity.WARNING));
            WatchSections.write(run, cell, fold);
        }
    }

    private static List<Entry> badges(CellSummary cell) {
        Standing target = requireNonNull(cell.watch()).standing();
        List<Entry> badges = new ArrayList<>(List.of(FleetTable.verdict(target)));
        Double frozen = target.frozenShare();
        if (frozen != null && frozen > 0) {
            badges.add(Entry.text("frozen " + NumberFormats.percent(frozen) + " of the time", "quiet"));
        }
        if (!cell.warnings().isEmpty()) {
            badges.add(Entry.text(NumberFormats.count(cell.warnings().size(), "warning"), "doubt"));
        }
        return badges;
    }
}
