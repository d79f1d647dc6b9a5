package dev.throttlelab.report.section;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.FigureFormats;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.text.NumberFormats;
import java.util.List;
import java.util.function.UnaryOperator;

/** The evidence of a watch: the freezes beside the kernel's counters, the use, the logged tail, and other limits. */
final class WatchSections {
    private static final int MAX_THREADS = 8;

    private WatchSections() {}

    static void write(RunView run, CellSummary cell, Content out) {
        Watched watch = cell.watched();
        CellSummary.Cpu cpu = cell.cpu();
        out.say(
                Tone.WARNING,
                cell.warnings().stream().map(warning -> "Warning: " + warning).toList());
        if (watch == null || cpu == null || watch.seconds() == 0) {
            return;
        }
        boolean alone = run.cells().size() == 1;
        UnaryOperator<String> id = name -> alone ? name : run.anchor(cell) + "-" + name;
        throttling(watch, cpu, out.section(id.apply("throttling"), "Throttling"));
        out.section(id.apply("freezes"), "Longest freezes")
                .table(watch.longestFreezes())
                .text("at second", freeze -> NumberFormats.plain(freeze.atSeconds()))
                .number("ms", Watched.Freeze::ms);
        use(cell, watch, out.section(id.apply("use"), "CPUs used in each period"));
        out.htmlOnly(html -> TimelineCharts.write(
                cell,
                run.trials(cell),
                html.section(id.apply("timeline"), "Over time").columns()));
        tail(cell, watch, out.section(id.apply("tail"), "Logged requests, and their slowest 1%"));
        if (alone) {
            out.htmlOnly(html -> TailSection.charts(run, html));
        }
        whatIf(watch, out.section(id.apply("what-if"), "Under other limits (predicted)"));
        out.section(id.apply("threads"), "Busiest threads")
                .table(cell.threads()
                        .subList(0, Math.min(MAX_THREADS, cell.threads().size())))
                .text("thread", CellSummary.ThreadCpu::name)
                .number("CPU ms", CellSummary.ThreadCpu::cpuMs)
                .share("share", CellSummary.ThreadCpu::share);
    }

    private static void throttling(Watched watch, CellSummary.Cpu cpu, Content out) {
        out.table(watch.frozenHighMs() == null ? List.<CellSummary.Cpu>of() : List.of(cpu))
                .figure("throttled\nperiods", CellsSection::throttled)
                .number("kernel's\nthrottled ms", all -> all.figure(Counter.THROTTLED))
                .number("frozen\nms", CellSummary.Cpu::frozenMs)
                .number("at\nleast", all -> watch.frozenLowMs())
                .number("at\nmost", all -> watch.frozenHighMs())
                .from(CellSummary.Cpu::frozenMs)
                .share("of the\ntime", ms -> ms / 1000 / watch.seconds());
    }

    private static void use(CellSummary cell, Watched watch, Content out) {
        out.table(List.of(watch))
                .text("limit", any -> cell.settings().get("limits.cpus"))
                .number("mean", Watched::meanCpus)
                .from(Watched::periodCpus)
                .number("p50", Watched.PeriodCpus::p50)
                .number("p90", Watched.PeriodCpus::p90)
                .number("p99", Watched.PeriodCpus::p99)
                .number("max", Watched.PeriodCpus::max);
        Watched.PeriodCpus periods = watch.periodCpus();
        CellSummary.Cpu cpu = cell.cpu();
        Long quota = cpu == null ? null : cpu.quotaUs();
        Long period = cpu == null ? null : cpu.periodUs();
        if (periods != null && quota != null && period != null && periods.max() * period > quota) {
            out.say(
                    Tone.PLAIN,
                    "A period's use can exceed the limit. The kernel stops a thread only at its next tick, and takes the "
                            + "excess from the next period. A period's ends are also known only to within a sample.");
        }
    }

    private static void tail(CellSummary cell, Watched watch, Content out) {
        TableBuilder<CellSummary> table = out.table(cell.latencyMs() == null ? List.<CellSummary>of() : List.of(cell))
                .number("requests", any -> watch.requests());
        table.from(CellSummary::latencyMs)
                .figure("p50\nms", LatencyColumn.P50::entry)
                .figure("p99\nms", LatencyColumn.P99::entry);
        TailSection.causeColumn(table.from(CellSummary::tail));
        TailSection.shareColumns(table.from(CellSummary::tail));
        TailSection.estimateColumn(table.from(CellSummary::tail));
    }

    private static void whatIf(Watched watch, Content out) {
        out.table(watch.whatIf())
                .text("CPUs", limit -> NumberFormats.plain(limit.cpus()))
                .share("throttled\nperiods", Watched.WhatIf::throttledShare)
                .figure(
                        "its\nrange",
                        limit -> PredictedRanges.entry(
                                limit.throttledShareLow(), limit.throttledShareHigh(), FigureFormats::percent))
                .number("frozen\nms", Watched.WhatIf::frozenMs)
                .figure(
                        "its\nrange",
                        limit ->
                                PredictedRanges.entry(limit.frozenLowMs(), limit.frozenHighMs(), FigureFormats::number))
                .figure("added delay\np99 ms", WatchSections::delay)
                .figure(
                        "its\nrange",
                        limit -> PredictedRanges.entry(
                                limit.delayP99LowMs(), limit.delayP99HighMs(), FigureFormats::number));
        if (watch.whatIf().stream().anyMatch(limit -> limit.frozenLowMs() != null)) {
            out.say(Tone.NOTE, PredictedRanges.KEY);
        }
    }

    private static Entry delay(Watched.WhatIf limit) {
        Double ms = limit.delayP99Ms();
        return ms == null
                ? Entry.figure("falls behind", Double.MAX_VALUE)
                : Entry.figure(FigureFormats.atLeast(limit.atLeast(), FigureFormats.number(ms)), ms);
    }
}
