package dev.throttlelab.report;

import static dev.throttlelab.report.TableBuilder.brief;
import static dev.throttlelab.report.TableBuilder.percent;

import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.NamedRequest;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tables that follow a run's main one. Each has rows only where it has something to add. */
final class DetailTables {
    private static final List<String> SCHEDULING_AXES =
            List.of("target.threading", "target.access_log", "target.threads", "target.neighbor");
    private static final int THREADS_SHOWN = 3;

    private DetailTables() {}

    static List<Block> of(Summary summary) {
        List<CellSummary> cells = summary.cells();
        if (summary.predicted()) {
            return List.of();
        }
        boolean scheduling = summary.axes().stream()
                .anyMatch(axis -> SCHEDULING_AXES.stream().anyMatch(axis::startsWith));
        return List.of(
                labs(cells),
                requests(cells),
                failures(cells),
                replicas(cells),
                services(cells),
                switches(scheduling ? cells : List.of()),
                predictions(cells));
    }

    /** One of a cell's several rows; only the first names the cell. */
    private record Row<T>(String cell, int index, T item) {}

    private static <T> TableBuilder<Row<T>> rows(List<CellSummary> cells, Function<CellSummary, List<T>> parts) {
        List<Row<T>> rows = new ArrayList<>();
        for (CellSummary cell : cells) {
            List<T> items = parts.apply(cell);
            for (int i = 0; i < items.size(); i++) {
                rows.add(new Row<>(i == 0 ? name(cell) : "", i, items.get(i)));
            }
        }
        return new TableBuilder<>(rows).words("cell", Row::cell);
    }

    private static TableBuilder<CellSummary> cellsWhere(List<CellSummary> cells, Predicate<CellSummary> shown) {
        return new TableBuilder<>(cells.stream().filter(shown).toList()).words("cell", DetailTables::name);
    }

    private static String name(CellSummary cell) {
        return cell.status() == Status.VALID
                ? cell.id()
                : cell.id() + " (" + cell.status().word() + ")";
    }

    private record LabLine(
            String name, String measured, @Nullable Double expected) {}

    private static Block labs(List<CellSummary> cells) {
        return rows(cells, DetailTables::labLines)
                .words("figure", row -> row.item().name())
                .figures("measured", row -> row.item().measured())
                .figures("theory", row -> brief(row.item().expected()))
                .titled("Lab figures");
    }

    private static List<LabLine> labLines(CellSummary cell) {
        List<LabLine> lines = new ArrayList<>();
        LabResult lab = cell.labDetail();
        if (lab != null) {
            lab.figures()
                    .forEach((name, value) -> lines.add(new LabLine(
                            name, NumberFormats.brief(value), lab.expected().get(name))));
            lab.facts().forEach((name, fact) -> lines.add(new LabLine(name, fact, null)));
        }
        return lines;
    }

    private static Block requests(List<CellSummary> cells) {
        return rows(cells, cell -> cell.byRequest().size() > 1 ? cell.byRequest() : List.<NamedRequest>of())
                .words("request", row -> row.item().name())
                .figures(
                        "count",
                        row -> NumberFormats.count(row.item().requests().scheduled()))
                .figures(
                        "p50 ms",
                        row -> row.item().latencyMs(),
                        latency -> RunPage.bounded(latency, "p50", latency.p50()))
                .figures(
                        "p99 ms",
                        row -> row.item().latencyMs(),
                        latency -> RunPage.bounded(latency, "p99", latency.p99()))
                .figures("errors", row -> RunPage.errors(row.item().requests()))
                .titled("By request");
    }

    private static Block failures(List<CellSummary> cells) {
        return rows(
                        cells,
                        cell -> cell.byRequest().stream()
                                .filter(named ->
                                        named.requests().ok() < named.requests().scheduled())
                                .toList())
                .words("request", row -> row.item().name())
                .words("what happened", row -> kinds(row.item()))
                .titled("Requests that did not succeed");
    }

    private static String kinds(NamedRequest named) {
        Map<String, Long> kinds = new LinkedHashMap<>(named.failures());
        kinds.put("timed out", named.requests().timedOut());
        kinds.put("dropped", named.requests().dropped());
        return kinds.entrySet().stream()
                .filter(kind -> kind.getValue() > 0)
                .map(kind -> kind.getKey() + ": " + NumberFormats.count(kind.getValue()))
                .collect(Collectors.joining("; "));
    }

    private static Block replicas(List<CellSummary> cells) {
        return rows(cells, CellSummary::replicas)
                .figures("replica", row -> Integer.toString(row.index() + 1))
                .figures("CPU ms", row -> brief(row.item().usageMs()))
                .figures("quota used", row -> percent(row.item().quotaUsed()))
                .figures("throttled periods", row -> RunPage.throttled(row.item()))
                .figures("frozen ms", row -> brief(row.item().frozenMs()))
                .titled("By replica");
    }

    private static Block services(List<CellSummary> cells) {
        return cellsWhere(cells, cell -> cell.isUsersService() && cell.cpu() != null)
                .figures("ready\nafter", CellSummary::startup, startup -> NumberFormats.millis(startup.readyMs()))
                .figures("start-up\nthrottled", CellSummary::startup, startup -> percent(startup.throttledShare()))
                .figures("peak\nMiB", CellSummary::peakMemoryBytes, bytes -> brief(bytes / (1024.0 * 1024)))
                .words(
                        "CPU by thread",
                        cell -> cell.threads().isEmpty()
                                ? null
                                : cell.threads().stream()
                                        .limit(THREADS_SHOWN)
                                        .map(thread -> thread.name() + " " + NumberFormats.percent(thread.share()))
                                        .collect(Collectors.joining(", ")))
                .titled("Start-up, memory and threads");
    }

    private static Block switches(List<CellSummary> cells) {
        return cellsWhere(cells, cell -> cell.cpu() != null && cell.requests() != null)
                .figures("voluntary\nswitches", cell -> each(cell, CellSummary.Cpu::voluntarySwitches))
                .figures("involuntary\nswitches", cell -> each(cell, CellSummary.Cpu::involuntarySwitches))
                .figures("user\nms", cell -> each(cell, CellSummary.Cpu::userMs))
                .figures("system\nms", cell -> each(cell, CellSummary.Cpu::systemMs))
                .titled("For each request");
    }

    private static @Nullable String each(CellSummary cell, TableBuilder.Reading<CellSummary.Cpu, Number> counter) {
        CellSummary.Cpu cpu = cell.cpu();
        RequestCounts requests = cell.requests();
        Number total = cpu == null ? null : counter.of(cpu);
        return total == null || requests == null || requests.scheduled() == 0
                ? null
                : brief(total.doubleValue() / requests.scheduled());
    }

    private static Block predictions(List<CellSummary> cells) {
        return cellsWhere(cells, cell -> cell.prediction() != null)
                .figures(
                        "measured\np99 ms",
                        CellSummary::latencyMs,
                        latency -> RunPage.bounded(latency, "p99", latency.p99()))
                .figures("predicted\np99 ms", CellSummary::prediction, model -> brief(model.p99Ms()))
                .figures("measured\nthrottled", CellSummary::cpu, cpu -> percent(cpu.throttledShare()))
                .figures("predicted\nthrottled", CellSummary::prediction, model -> percent(model.throttledShare()))
                .titled("Beside the model");
    }
}
