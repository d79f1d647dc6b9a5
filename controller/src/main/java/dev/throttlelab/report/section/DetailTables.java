package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.number;
import static dev.throttlelab.report.document.FigureFormats.percent;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.Cpu;
import dev.throttlelab.analysis.cell.CellSummary.NamedRequest;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.report.document.Block;
import dev.throttlelab.report.document.Block.Section;
import dev.throttlelab.report.document.Block.Table;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The tables that follow a run's main one. Each has rows only where it has something to add. */
final class DetailTables {
    static final double MEBIBYTE = 1 << 20;
    private static final int MAX_THREADS = 3;
    private static final List<String> SCHEDULING_AXES =
            List.of("target.threading", "target.access_log", "target.threads", "target.neighbor");

    private DetailTables() {}

    private record LabLine(
            String name, Entry measured, @Nullable Double expected) {}

    static Block labs(RunView run) {
        Table table = run.table(DetailTables::labLines)
                .text("figure", LabLine::name)
                .figure("measured", LabLine::measured)
                .number("theory", LabLine::expected)
                .build();
        return new Section("lab-figures", "Lab figures", table);
    }

    private static List<LabLine> labLines(CellSummary cell) {
        List<LabLine> lines = new ArrayList<>();
        LabResult lab = cell.labDetail();
        if (lab != null) {
            lab.figures()
                    .forEach((name, value) -> lines.add(new LabLine(
                            name,
                            Entry.figure(number(value), value),
                            lab.expected().get(name))));
            lab.facts().forEach((name, fact) -> lines.add(new LabLine(name, Entry.text(fact, "name"), null)));
        }
        return lines;
    }

    static Block requests(RunView run) {
        TableBuilder<NamedRequest> table =
                run.table(cell -> cell.byRequest().size() > 1 ? cell.byRequest() : List.<NamedRequest>of());
        table.styledText("request", request -> Entry.text(request.name(), "name"));
        table.from(NamedRequest::requests).number("count", RequestCounts::scheduled);
        table.from(NamedRequest::latencyMs)
                .figure("p50\nms", LatencyColumn.P50::entry)
                .figure("p99\nms", LatencyColumn.P99::entry)
                .htmlOnly()
                .figure("max\nms", LatencyColumn.MAX::entry);
        table.from(NamedRequest::requests).share("errors", CellsSection::errorShare);
        return new Section("requests", run.caption("By request"), table.build());
    }

    static Block failures(RunView run) {
        TableBuilder<NamedRequest> table = run.table(cell -> cell.byRequest().stream()
                .filter(request -> request.requests().unsuccessful() > 0)
                .toList());
        table.text("request", NamedRequest::name).text("what happened", DetailTables::failureKinds);
        return new Section("failures", run.caption("Requests that did not succeed"), table.build());
    }

    private static String failureKinds(NamedRequest request) {
        Map<String, Long> kinds = new LinkedHashMap<>(request.failures());
        kinds.put("timed out", request.requests().timedOut());
        kinds.put("dropped", request.requests().dropped());
        return kinds.entrySet().stream()
                .filter(kind -> kind.getValue() > 0)
                .map(kind -> kind.getKey() + ": " + NumberFormats.count(kind.getValue()))
                .collect(Collectors.joining("; "));
    }

    static Block replicas(RunView run) {
        record Replica(int ordinal, Cpu cpu) {}
        Table table = run.table(cell -> IntStream.range(0, cell.replicas().size())
                        .mapToObj(i -> new Replica(i + 1, cell.replicas().get(i)))
                        .toList())
                .text("replica", replica -> Integer.toString(replica.ordinal()))
                .from(Replica::cpu)
                .number("CPU\nms", Cpu::usageMs)
                .share("quota\nused", Cpu::quotaUsed)
                .figure("throttled\nperiods", CellsSection::throttled)
                .number("frozen\nms", Cpu::frozenMs)
                .number("longest\nfreeze ms", Cpu::longestFreezeMs)
                .build();
        return new Section("replicas", run.caption("By replica"), table);
    }

    static Block services(RunView run) {
        TableBuilder<CellSummary> table = run.cellsWhere(cell -> cell.isUsersService() && cell.cpu() != null);
        table.from(CellSummary::startup)
                .figure(
                        "ready\nafter",
                        startup -> Entry.figure(NumberFormats.millis(startup.readyMs()), startup.readyMs()))
                .share("start-up\nthrottled", CellSummary.Startup::throttledShare);
        table.from(CellSummary::peakMemoryBytes).number("peak\nMiB", bytes -> bytes / MEBIBYTE);
        table.text(
                "CPU by thread",
                cell -> cell.threads().stream()
                        .limit(MAX_THREADS)
                        .map(thread -> thread.name() + " " + percent(thread.share()))
                        .reduce((first, second) -> first + ", " + second)
                        .orElse(null));
        return new Section("start-up", "Start-up, memory and threads", table.build());
    }

    /** Only for a run that varies how the built-in target schedules its work. */
    static Block scheduling(RunView run) {
        boolean varied = run.summary().axes().stream()
                .anyMatch(axis -> SCHEDULING_AXES.stream().anyMatch(axis::startsWith));
        Table table = run.cellsWhere(cell -> varied)
                .number("voluntary\nswitches", cell -> perRequest(cell, Cpu::voluntarySwitches))
                .number("involuntary\nswitches", cell -> perRequest(cell, Cpu::involuntarySwitches))
                .number("user\nms", cell -> perRequest(cell, of -> of.figure(Counter.USER)))
                .number("system\nms", cell -> perRequest(cell, of -> of.figure(Counter.SYSTEM)))
                .build();
        return new Section("scheduling", "Scheduling per request", table);
    }

    private static @Nullable Double perRequest(CellSummary cell, TableBuilder.Getter<Cpu, Number> counter) {
        Number total = cell.cpu() == null ? null : counter.get(cell.cpu());
        RequestCounts counts = cell.requests();
        return total == null || counts == null || counts.scheduled() == 0
                ? null
                : total.doubleValue() / counts.scheduled();
    }

    static Block predictions(RunView run) {
        TableBuilder<CellSummary> table = run.cellsWhere(
                cell -> cell.prediction() != null && !run.summary().predicted());
        TableBuilder<CellSummary.Prediction> model = table.from(CellSummary::prediction);
        table.htmlOnly().from(CellSummary::latencyMs).figure("measured\np50 ms", LatencyColumn.P50::entry);
        model.htmlOnly().number("predicted\np50 ms", CellSummary.Prediction::p50Ms);
        table.from(CellSummary::latencyMs).figure("measured\np99 ms", LatencyColumn.P99::entry);
        model.number("predicted\np99 ms", CellSummary.Prediction::p99Ms);
        table.from(CellSummary::cpu).share("measured\nthrottled", Cpu::throttledShare);
        model.share("predicted\nthrottled", CellSummary.Prediction::throttledShare);
        return new Section("model", "Measured and predicted", table.build());
    }
}
