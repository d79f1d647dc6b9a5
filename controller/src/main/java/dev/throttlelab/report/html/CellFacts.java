package dev.throttlelab.report.html;

import static dev.throttlelab.report.html.FigureFormats.amount;
import static dev.throttlelab.report.html.FigureFormats.number;
import static dev.throttlelab.report.html.FigureFormats.percent;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.RequestCounts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One cell's figures as short lists under headings. A list of which nothing was measured is left out. */
final class CellFacts {
    private static final int MAX_THREADS = 12;
    private static final double MEBIBYTE = 1 << 20;

    private final Map<String, Map<String, String>> lists = new LinkedHashMap<>();

    private CellFacts() {}

    static List<HtmlBlock> of(CellSummary cell) {
        CellFacts facts = new CellFacts();
        if (cell.labDetail() != null) {
            facts.lab(cell.labDetail());
        }
        facts.latency(cell);
        facts.requests(cell);
        if (cell.cpu() != null) {
            facts.cpu(cell.cpu());
            facts.throttling(cell.cpu());
        }
        facts.threads(cell.threads());
        facts.target(cell);
        if (cell.driver() != null) {
            facts.driver(cell.driver());
        }
        cell.goals().forEach(goal -> facts.list("Goals").put(goal.goal(), verdict(goal)));
        return facts.lists.entrySet().stream()
                .filter(list -> !list.getValue().values().stream().allMatch(FigureFormats.DASH::equals))
                .<HtmlBlock>map(
                        list -> new HtmlBlock.Group(list.getKey(), List.of(new HtmlBlock.Pairs(list.getValue()))))
                .toList();
    }

    private Map<String, String> list(String heading) {
        return lists.computeIfAbsent(heading, unused -> new LinkedHashMap<>());
    }

    private static String verdict(CellSummary.GoalResult goal) {
        if (goal.value() == null) {
            return "not measured";
        }
        return goal.met() ? "met" : "not met";
    }

    private void lab(LabResult lab) {
        Map<String, String> list = list("Lab: " + lab.kind());
        lab.figures().forEach((name, value) -> {
            Double expected = lab.expected().get(name);
            list.put(name, number(value) + (expected == null ? "" : " (theory " + number(expected) + ")"));
        });
        list.putAll(lab.facts());
    }

    private void latency(CellSummary cell) {
        CellSummary.Latency latency = cell.latencyMs();
        if (latency != null) {
            percentiles(list("Latency"), latency);
            if (cell.prediction() != null) {
                list("Latency").put("Model's p50", amount(cell.prediction().p50Ms(), "ms"));
                list("Latency").put("Model's p99", amount(cell.prediction().p99Ms(), "ms"));
            }
            if (cell.okLatencyMs() != null && !latency.lowerBounds().isEmpty()) {
                percentiles(list("Latency of successes alone"), cell.okLatencyMs());
            }
        }
    }

    private static void percentiles(Map<String, String> list, CellSummary.Latency latency) {
        BiFunction<String, Double, String> text =
                (name, value) -> FigureFormats.atLeast(latency.lowerBounds().contains(name), amount(value, "ms"));
        list.put("p50", text.apply("p50", latency.p50()));
        list.put("p90", text.apply("p90", latency.p90()));
        list.put("p95", text.apply("p95", latency.p95()));
        list.put("p99", text.apply("p99", latency.p99()));
        list.put("p99.9", text.apply("p999", latency.p999()));
        list.put("max", text.apply("max", latency.max()));
    }

    private void requests(CellSummary cell) {
        Map<String, String> list = list("Requests");
        RequestCounts counts = cell.requests();
        if (counts != null) {
            list.put("Scheduled", number(counts.scheduled()));
            list.put("OK", number(counts.ok()));
            list.put("Failed", number(counts.failed()));
            cell.failures().forEach((kind, count) -> list.put("Failed: " + kind, number(count)));
            list.put("Timed out", number(counts.timedOut()));
            list.put("Dropped", number(counts.dropped()));
        }
        if (cell.rate() != null) {
            list.put("Offered", amount(cell.rate().offered(), "a second"));
            list.put("Achieved", amount(cell.rate().achieved(), "a second"));
        }
    }

    private void cpu(CellSummary.Cpu cpu) {
        Map<String, String> list = list("CPU");
        list.put("Time used", amount(cpu.usageMs(), "ms"));
        list.put("In user code", amount(cpu.userMs(), "ms"));
        list.put("In the kernel", amount(cpu.systemMs(), "ms"));
        list.put("A request", amount(cpu.perRequestMs(), "ms"));
        list.put("Voluntary switches", number(cpu.voluntarySwitches()));
        list.put("Involuntary switches", number(cpu.involuntarySwitches()));
        list.put("Pressure, some tasks waiting", amount(cpu.pressureSomeMs(), "ms"));
        list.put("Pressure, all tasks waiting", amount(cpu.pressureFullMs(), "ms"));
    }

    private void throttling(CellSummary.Cpu cpu) {
        Map<String, String> list = list("Limits and throttling");
        list.put("Quota", cpu.quotaUs() == null ? "none" : micros(cpu.quotaUs()) + " every " + micros(cpu.periodUs()));
        list.put("CPU set", requireNonNullElse(cpu.cpuset(), FigureFormats.DASH));
        if (cpu.quotaUs() != null) {
            list.put("Quota used", percent(cpu.quotaUsed()));
            list.put("Periods throttled", partOf(cpu.nrThrottled(), cpu.nrPeriods()));
            list.put("Throttled, summed over CPUs", amount(cpu.throttledMs(), "ms"));
        }
        if (cpu.frozenMs() != null) {
            list.put("Frozen", amount(cpu.frozenMs(), "ms"));
            list.put("Longest freeze", amount(cpu.longestFreezeMs(), "ms"));
        }
        if (cpu.burstUs() != null && cpu.burstUs() > 0) {
            list.put("Burst allowed", micros(cpu.burstUs()));
            list.put("Periods that burst", number(cpu.nrBursts()));
            list.put("Burst used", amount(cpu.burstMs(), "ms"));
        }
    }

    private void threads(List<CellSummary.ThreadCpu> threads) {
        Map<String, String> list = list(
                threads.size() > MAX_THREADS
                        ? "CPU by thread, the top " + MAX_THREADS + " of " + threads.size()
                        : "CPU by thread");
        threads.stream()
                .limit(MAX_THREADS)
                .forEach(thread ->
                        list.put(thread.name(), amount(thread.cpuMs(), "ms") + " (" + percent(thread.share()) + ")"));
    }

    private void target(CellSummary cell) {
        Map<String, String> list = list("Target");
        CellSummary.Startup startup = cell.startup();
        if (startup != null) {
            list.put("Time to ready", amount(startup.readyMs(), "ms"));
            list.put("Start-up CPU", amount(startup.usageMs(), "ms"));
            list.put("Start-up periods throttled", partOf(startup.nrThrottled(), startup.nrPeriods()));
            list.put("Start-up throttled time", amount(startup.throttledMs(), "ms"));
        }
        list.put(
                "Peak memory",
                amount(cell.peakMemoryBytes() == null ? null : cell.peakMemoryBytes() / MEBIBYTE, "MiB"));
        if (!cell.nodes().isEmpty()) {
            list.put("Nodes", String.join(", ", cell.nodes()));
        }
    }

    private void driver(CellSummary.Driver driver) {
        Map<String, String> list = list("Driver");
        list.put("Agents", number(driver.agents()));
        list.put("Lag, p99", amount(driver.lagP99Ms(), "ms"));
        list.put("CPU a request", amount(driver.cpuUsPerRequest(), "µs"));
        if (driver.clockUncertaintyMs() > 0) {
            list.put(
                    "Clock offset", number(driver.clockOffsetMs()) + " ± " + amount(driver.clockUncertaintyMs(), "ms"));
        }
    }

    private static String micros(@Nullable Long micros) {
        return amount(micros == null ? null : micros / 1000.0, "ms");
    }

    private static String partOf(@Nullable Number part, @Nullable Number whole) {
        return part == null ? FigureFormats.DASH : number(part) + " of " + number(whole);
    }
}
