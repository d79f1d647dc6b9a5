package dev.throttlelab.report.section;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.ContentionSummary;
import dev.throttlelab.analysis.findings.LimitChoice;
import dev.throttlelab.report.document.Block;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.TableBuilder;
import java.util.List;

/** Each choice of request and limit on a quiet and a busy node, with what it costs the other tenants. */
final class ContentionSection {
    private ContentionSection() {}

    static void write(RunView run, Content out) {
        Content section = out.section("contention", "Limit or no limit");
        for (List<LimitChoice> group :
                run.isSearch() ? List.<List<LimitChoice>>of() : LimitChoice.groupsOf(run.cells())) {
            double most = group.stream()
                    .mapToDouble(choice -> choice.shares().tenantCpus())
                    .max()
                    .orElseThrow();
            Content part = section.section(
                    "Beside tenants with " + group.get(0).busy().settings().get("contention"));
            TableBuilder<LimitChoice> table = part.table(group).text("choice", LimitChoice::name);
            table.from(LimitChoice::quiet)
                    .from(CellSummary::latencyMs)
                    .figure("p99 ms\nquiet", LatencyColumn.P99::entry);
            table.from(LimitChoice::busy).from(CellSummary::latencyMs).figure("p99 ms\nbusy", LatencyColumn.P99::entry);
            TailSection.causeColumn(table.from(LimitChoice::busy).from(CellSummary::tail));
            table.from(LimitChoice::shares)
                    .number("target\nCPUs", ContentionSummary::targetCpus)
                    .number("tenants'\nCPUs", ContentionSummary::tenantCpus)
                    .number("less than\ntheir best", shares -> Math.round(100 * (most - shares.tenantCpus())) / 100.0)
                    .number("target could\nkeep, CPUs", ContentionSummary::atMostCpus);
            part.say(
                    Block.Tone.PLAIN,
                    "The last column is not measured: it is what the weights and limits would let a runaway target keep from the tenants.");
        }
    }
}
