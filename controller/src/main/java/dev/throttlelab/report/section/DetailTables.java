package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.number;
import static dev.throttlelab.report.document.FigureFormats.percent;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.Cpu;
import dev.throttlelab.analysis.cell.CellSummary.NamedRequest;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.protocol.ResponseCheck;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.TableBuilder;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables that follow a run's main one. Each has rows only where it has something to add. */
final class DetailTables {
    static final double MEBIBYTE = 1 << 20;
    private static final int MAX_THREADS = 3;
    private static final Pattern SCHEDULING_AXES = Pattern.compile("^target\\.(threading|access_log|threads|neighbor)");

    private DetailTables() {}

    private record LabLine(
            String name, Entry measured, @Nullable Double expected) {}

    static void labs(RunView run, Content out) {
        run.table(out.section("lab-figures", "Lab figures"), DetailTables::labLines)
                .text("figure", LabLine::name)
                .figure("measured", LabLine::measured)
                .number("theory", LabLine::expected);
    }

    private static List<LabLine> labLines(CellSummary cell) {
        List<LabLine> lines = new ArrayList<>();
        LabResult lab = cell.labDetail();
        if (lab != null) {
            Map<String, Double> theory = lab.expected();
            lab.figures().forEach((name, value) -> lines.add(new LabLine(name, Entry.number(value), theory.get(name))));
            lab.facts().forEach((name, fact) -> lines.add(new LabLine(name, Entry.text(fact, "name"), null)));
        }
        return lines;
    }

    static void journeys(RunView run, Content out) {
        Content section = out.section("journeys", run.caption("By journey"));
        named(run.table(section, CellSummary::byJourney), "journey");
        if (run.anyCell(cell -> !cell.byJourney().isEmpty())) {
            section.say(
                    Tone.PLAIN,
                    "A journey's latency is the sum of its steps', without think time. Elsewhere each step counts as a request.");
        }
    }

    static void requests(RunView run, Content out) {
        TableBuilder<NamedRequest> table =
                run.table(out.section("requests", run.caption("By request")), CellSummary::mix);
        named(table, "request");
        TableBuilder<TailSummary> tail = table.from(NamedRequest::tail);
        TailSection.causeColumn(tail);
        TailSection.shareColumns(tail.htmlOnly());
        TailSection.estimateColumn(tail);
    }

    private static void named(TableBuilder<NamedRequest> table, String header) {
        table.styledText(header, request -> Entry.text(request.name(), "name"));
        table.from(NamedRequest::requests).number("count", RequestCounts::scheduled);
        table.from(NamedRequest::latencyMs)
                .figure("p50\nms", LatencyColumn.P50::entry)
                .figure("p99\nms", LatencyColumn.P99::entry)
                .htmlOnly()
                .figure("max\nms", LatencyColumn.MAX::entry);
        table.number("CPU\nms", NamedRequest::cpuMs);
        table.from(NamedRequest::requests).share("errors", CellsSection::errorShare);
    }

    static void failures(RunView run, Content out) {
        Content section = out.section("failures", run.caption("Requests that did not succeed"));
        Predicate<NamedRequest> failed = request -> request.requests().unsuccessful() > 0;
        run.table(section, cell -> cell.byRequest().stream().filter(failed).toList())
                .text("request", NamedRequest::name)
                .text("what happened", DetailTables::failureKinds);
    }

    private static String failureKinds(NamedRequest request) {
        Map<String, Long> kinds = new LinkedHashMap<>(request.failures());
        kinds.remove(ResponseCheck.FAILURE);
        request.failedChecks().forEach((check, count) -> kinds.put(ResponseCheck.FAILURE + " (" + check + ")", count));
        kinds.put("timed out", request.requests().timedOut());
        kinds.put("dropped", request.requests().dropped());
        kinds.put("not sent, as an earlier step failed", request.requests().notSent());
        return kinds.entrySet().stream()
                .filter(kind -> kind.getValue() > 0)
                .map(kind -> kind.getKey() + ": " + NumberFormats.count(kind.getValue()))
                .collect(Collectors.joining("; "));
    }

    static void replicas(RunView run, Content out) {
        record Replica(String ordinal, Cpu cpu) {}
        Function<List<Cpu>, List<Replica>> numbered = all -> IntStream.range(0, all.size())
                .mapToObj(i -> new Replica(number(i + 1), all.get(i)))
                .toList();
        run.table(out.section("replicas", run.caption("By replica")), numbered.compose(CellSummary::replicas))
                .text("replica", Replica::ordinal)
                .from(Replica::cpu)
                .number("CPU\nms", Cpu::usageMs)
                .share("quota\nused", Cpu::quotaUsed)
                .figure("throttled\nperiods", CellsSection::throttled)
                .number("frozen\nms", Cpu::frozenMs)
                .number("longest\nfreeze ms", Cpu::longestFreezeMs);
    }

    static void services(RunView run, Content out) {
        Content section = out.section("start-up", "Start-up, memory and threads");
        TableBuilder<CellSummary> table = run.cellTable(section, cell -> cell.isUsersService() && cell.cpu() != null);
        table.from(CellSummary::startup)
                .figure("ready\nafter", start -> Entry.figure(NumberFormats.millis(start.readyMs()), start.readyMs()))
                .share("start-up\nthrottled", CellSummary.Startup::throttledShare)
                .from(CellSummary.Startup::warmupMs)
                .figure("warm\nafter", ms -> Entry.figure(NumberFormats.millis(ms), ms));
        table.from(CellSummary::startup)
                .number(
                        "warm-up\nrequests",
                        start -> start.warmupRequests() == null ? null : Math.round(start.warmupRequests()))
                .text("quota in\nwarm-up", start -> start.warmupLifted() ? "lifted" : null);
        table.from(CellSummary::peakMemoryBytes).number("peak\nMiB", bytes -> bytes / MEBIBYTE);
        table.from(CellSummary::cpu).number("background\nCPUs", Cpu::backgroundCpus);
        table.text("CPU by thread", DetailTables::busiestThreads);
        run.loadedAmongSeveral()
                .filter(name -> run.anyCell(cell -> cell.isUsersService() && cell.cpu() != null))
                .ifPresent(
                        name -> section.say(Tone.PLAIN, "Throttling, memory and CPU are those of " + name + " alone."));
    }

    private static @Nullable String busiestThreads(CellSummary cell) {
        Stream<String> shares = cell.threads().stream().map(thread -> thread.name() + " " + percent(thread.share()));
        return cell.threads().isEmpty() ? null : shares.limit(MAX_THREADS).collect(Collectors.joining(", "));
    }

    /** Only for a run that varies how the built-in target schedules its work. */
    static void scheduling(RunView run, Content out) {
        boolean varied = run.summary().axes().stream().anyMatch(SCHEDULING_AXES.asPredicate());
        run.cellTable(out.section("scheduling", "Scheduling per request"), cell -> varied)
                .number("voluntary\nswitches", cell -> perRequest(cell, Cpu::voluntarySwitches))
                .number("involuntary\nswitches", cell -> perRequest(cell, Cpu::involuntarySwitches))
                .number("user\nms", cell -> perRequest(cell, cpu -> cpu.figure(Counter.USER)))
                .number("system\nms", cell -> perRequest(cell, cpu -> cpu.figure(Counter.SYSTEM)));
    }

    private static @Nullable Double perRequest(CellSummary cell, TableBuilder.Getter<Cpu, Number> counter) {
        Number total = cell.cpu() == null ? null : counter.get(cell.cpu());
        long requests = cell.requests() == null ? 0 : cell.requests().fellDue();
        return total == null || requests == 0 ? null : total.doubleValue() / requests;
    }
}
