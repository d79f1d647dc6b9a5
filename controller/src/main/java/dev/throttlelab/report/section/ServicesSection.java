package dev.throttlelab.report.section;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.ServiceSummary;
import dev.throttlelab.analysis.chart.WorstEpisode;
import dev.throttlelab.analysis.tail.Blame;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Drawing;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.text.NumberFormats;
import java.util.List;

/** The services of a stack side by side: their limits, their use, and their part in the tail. */
final class ServicesSection {
    private ServicesSection() {}

    static void table(RunView run, Content out) {
        Content section = out.section("services", "Services, and the slowest 1% of requests (the tail)");
        TableBuilder<ServiceSummary> table = run.table(section, cell -> cell.isStack() ? cell.services() : List.of());
        table.text("service", ServiceSummary::name);
        table.from(ServiceSummary::limits).number("limit\nCPUs", ServiceSummary.AppliedLimits::cpus);
        table.from(ServiceSummary::cpu)
                .number("CPU ms\nper request", CellSummary.Cpu::perRequestMs)
                .share("quota\nused", CellSummary.Cpu::quotaUsed)
                .share("periods\nthrottled", CellSummary.Cpu::throttledShare);
        table.from(ServiceSummary::tail).share("tail:\nfrozen", TailSummary::frozenShare);
        TailSection.estimateColumn(table.from(ServiceSummary::tail));
        table.text("its quota", ServicesSection::inWords);
    }

    /** Of a search's answer, or else of the cell with the highest p99. */
    static void chart(RunView run, Content out) {
        run.chosen().map(List::of).orElse(run.cells()).stream()
                .filter(CellSummary::isStack)
                .max(CellMetric.BY_P99)
                .ifPresent(cell -> WorstEpisode.of(run.trials(cell)).ifPresent(worst -> chart(run, cell, worst, out)));
    }

    private static void chart(RunView run, CellSummary cell, WorstEpisode worst, Content out) {
        List<Drawing.Lane> lanes = cell.services().stream()
                .map(service -> {
                    Blame blame = requireNonNull(service.blame());
                    return new Drawing.Lane(
                            service.name(),
                            hasLimit(service)
                                    ? (blame == Blame.UNDECIDED ? "" : "its quota ") + inWords(service)
                                    : "no limit",
                            blame == Blame.CAUSE || blame == Blame.SHARED,
                            worst.freezesOf(service.name(), run.trials(cell)));
                })
                .toList();
        out.chart(
                RunView.markedId(cell) + ": the slowest requests, over each service's freezes",
                new Drawing.Lanes(worst, lanes));
        out.say(
                Tone.NOTE,
                "The chart has " + NumberFormats.count(worst.requests().size(), "request")
                        + " from around the slowest, in trial "
                        + worst.trial() + ". Requests that a service holds up end just after its thaws. "
                        + "Of several replicas, a lane shows the one that was frozen longest during the slowest request.");
    }

    private static String inWords(ServiceSummary service) {
        return switch (requireNonNull(service.blame())) {
            case CAUSE -> "causes the tail";
            case SHARED -> "shares the blame";
            case MINOR -> "matters little";
            case CLEARED -> "delays no request";
            case UNDECIDED -> "undecided";
            case NOT_FROZEN -> hasLimit(service) ? "never froze it" : "none";
        };
    }

    private static boolean hasLimit(ServiceSummary service) {
        return service.tail() != null && service.tail().frozenShare() != null;
    }
}
