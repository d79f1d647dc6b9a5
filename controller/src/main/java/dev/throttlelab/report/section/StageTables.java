package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.amount;
import static dev.throttlelab.report.document.FigureFormats.number;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.StageSummary;
import dev.throttlelab.analysis.cell.TrafficSummary;
import dev.throttlelab.analysis.stage.SpikeRecovery;
import dev.throttlelab.analysis.stage.ThrottlingOnset;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.TableBuilder;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;

/** The tables of a load that is not steady: its peaks, its stages, and the recovery from its spikes. */
final class StageTables {
    private StageTables() {}

    static void write(RunView run, Content out) {
        peaks(run, out);
        Consumer<Content> details = content -> {
            stages(run, content);
            recoveries(run, content);
        };
        // The stages of every value that a search tried would bury its answer.
        if (run.isSearch()) {
            out.htmlOnly(details);
        } else {
            details.accept(out);
        }
    }

    private static void peaks(RunView run, Content out) {
        TableBuilder<CellSummary> table =
                run.cellTable(out.section("traffic", run.caption("Traffic")), cell -> cell.traffic() != null);
        table.from(CellSummary::rate).number("mean\nrate", CellSummary.Rate::offered);
        table.from(CellSummary::traffic)
                .number("peak\nrate", TrafficSummary::peakRate)
                .number("mean\nCPUs", TrafficSummary::meanCpus)
                .number("busiest\nsecond CPUs", TrafficSummary::busiestSecondCpus)
                .from(TrafficSummary::onset)
                .text("throttling began", StageTables::onset);
    }

    private static void stages(RunView run, Content out) {
        TableBuilder<StageSummary> table = run.table(
                        out.section("stages", run.caption("By stage")), CellSummary::byStage)
                .text("stage", stage -> Integer.toString(stage.stage()))
                .text("rate", stage -> rate(stage.rate()))
                .number("for\ns", stage -> stage.durationMs() / 1000);
        table.from(StageSummary::requests).htmlOnly().number("count", StageSummary.Requests::scheduled);
        table.from(StageSummary::latencyMs)
                .figure("p50\nms", LatencyColumn.P50::entry)
                .figure("p99\nms", LatencyColumn.P99::entry);
        table.from(stageRanges(run)::get).figure("p99\nrange", PredictedRanges::entry);
        table.from(StageSummary::latencyMs).htmlOnly().figure("max\nms", LatencyColumn.MAX::entry);
        table.from(StageSummary::requests)
                .share("errors", due -> due.scheduled() == 0 ? null : 1 - (double) due.ok() / due.scheduled());
        table.from(StageSummary::cpu)
                .number("CPUs\nused", StageSummary.Cpu::usedCpus)
                .share("throttled\nperiods", StageSummary.Cpu::throttledShare);
    }

    /** By identity, since two cells may have equal stages. */
    private static IdentityHashMap<StageSummary, CellSummary.P99Range> stageRanges(RunView run) {
        IdentityHashMap<StageSummary, CellSummary.P99Range> ranges = new IdentityHashMap<>();
        for (CellSummary cell : run.cells()) {
            List<CellSummary.P99Range> own =
                    cell.prediction() == null ? List.of() : cell.prediction().byStage();
            for (int i = 0; i < own.size(); i++) {
                ranges.put(cell.byStage().get(i), own.get(i));
            }
        }
        return ranges;
    }

    private static void recoveries(RunView run, Content out) {
        run.table(out.section("recovery", run.caption("Recovery from spikes")), StageTables::recoveriesOf)
                .text("stage", spike -> Integer.toString(spike.stage()))
                .number("peak\nrate", SpikeRecovery::peakRate)
                .text("latency was normal again", StageTables::recovery);
    }

    /** A stage's planned rate, or the two ends of its ramp. */
    private static String rate(StageSummary.Rate rate) {
        return number(rate.from()) + (rate.from() == rate.to() ? "" : "→" + number(rate.to())) + "/s";
    }

    private static String onset(ThrottlingOnset onset) {
        return switch (onset.kind()) {
            case NEVER -> "never";
            case FROM_START -> "from the start, at " + number(onset.rate()) + "/s";
            case BEGAN -> "at " + number(onset.rate()) + "/s, in stage " + onset.stage();
        };
    }

    private static List<SpikeRecovery> recoveriesOf(CellSummary cell) {
        return cell.traffic() == null ? List.of() : cell.traffic().recoveries();
    }

    private static String recovery(SpikeRecovery spike) {
        Double afterMs = spike.afterMs();
        if (afterMs == null) {
            return "not in the " + amount(spike.watchedMs() / 1000, "s") + " that followed";
        }
        return afterMs == 0 ? "at once" : "within " + amount(afterMs / 1000, "s");
    }
}
