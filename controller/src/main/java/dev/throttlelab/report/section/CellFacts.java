package dev.throttlelab.report.section;

import static dev.throttlelab.report.document.FigureFormats.MISSING;
import static dev.throttlelab.report.document.FigureFormats.amount;
import static dev.throttlelab.report.document.FigureFormats.number;
import static dev.throttlelab.report.document.FigureFormats.percent;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.Cpu;
import dev.throttlelab.analysis.cell.CellSummary.Latency;
import dev.throttlelab.analysis.cell.CostScope;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.store.result.RequestCounts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One cell's figures as short lists under headings. What was not measured is left out. */
record CellFacts(Content out) {
    private static final int MAX_THREADS = 12;

    static void write(CellSummary cell, Content out) {
        CellFacts facts = new CellFacts(out);
        facts.latency("Latency", cell.latencyMs());
        if (cell.latencyMs() != null && !cell.latencyMs().lowerBounds().isEmpty()) {
            facts.latency("Latency of successes alone", cell.okLatencyMs());
        }
        facts.requests(cell);
        if (cell.cpu() != null) {
            facts.cpu(cell, cell.cpu());
        }
        facts.threads(cell.threads());
        facts.target(cell);
        if (cell.driver() != null) {
            facts.driver(cell.driver());
        }
        Map<String, String> goals = facts.list("Goals");
        cell.goals().forEach(goal -> goals.put(GoalOutcomes.describe(cell, goal), goal.met() ? "met" : "not met"));
    }

    private Map<String, String> list(String heading) {
        Map<String, String> list = new LinkedHashMap<>();
        out.section(heading).pairs(list);
        return list;
    }

    private void latency(String heading, @Nullable Latency latency) {
        if (latency != null) {
            Map<String, String> list = list(heading);
            LatencyColumn.ALL.forEach(
                    each -> list.put(each.label(), each.entry(latency).text() + " ms"));
        }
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
            if (!cell.byJourney().isEmpty()) {
                list.put("Steps not sent", number(counts.notSent()));
            }
        }
        if (cell.rate() != null) {
            list.put("Offered", amount(cell.rate().offered(), "per second"));
            list.put("Achieved", amount(cell.rate().achieved(), "per second"));
        }
    }

    private void cpu(CellSummary cell, Cpu cpu) {
        boolean several = cell.services().size() > 1;
        Map<String, String> list = list(
                "CPU and limits" + (several ? " of " + cell.services().get(0).name() : ""));
        list.put("Quota", cpu.quotaUs() == null ? "none" : micros(cpu.quotaUs()) + " every " + micros(cpu.periodUs()));
        list.put("Burst allowed", micros(cpu.burstUs()));
        list.put("CPU set", requireNonNullElse(cpu.cpuset(), MISSING));
        list.put("Quota used", percent(cpu.quotaUsed()));
        list.put(
                "CPU per request" + (several && cell.costScope() == CostScope.STACK ? ", all services" : ""),
                amount(cpu.perRequestMs(), "ms"));
        list.put("Frozen", amount(cpu.frozenMs(), "ms"));
        list.put("Longest freeze", amount(cpu.longestFreezeMs(), "ms"));
        Map<String, String> counters = list("Kernel counters");
        for (Counter counter : Counter.values()) {
            counters.put(
                    counter.label(), amount(cpu.figure(counter), counter.unit() == Counter.Unit.NANOS ? "ms" : ""));
        }
        counters.put("Voluntary switches", number(cpu.voluntarySwitches()));
        counters.put("Involuntary switches", number(cpu.involuntarySwitches()));
    }

    private void threads(List<CellSummary.ThreadCpu> threads) {
        String top = threads.size() > MAX_THREADS ? ", the top " + MAX_THREADS + " of " + threads.size() : "";
        Map<String, String> list = list("CPU by thread" + top);
        for (CellSummary.ThreadCpu thread : threads.subList(0, Math.min(MAX_THREADS, threads.size()))) {
            list.put(thread.name(), amount(thread.cpuMs(), "ms") + " (" + percent(thread.share()) + ")");
        }
    }

    private void target(CellSummary cell) {
        Map<String, String> list = list("Target");
        CellSummary.Startup startup = cell.startup();
        if (startup != null) {
            list.put("Time to ready", amount(startup.readyMs(), "ms"));
            list.put("Start-up CPU", amount(startup.usageMs(), "ms"));
            list.put("Start-up periods", number(startup.nrPeriods()));
            list.put("Start-up periods throttled", percent(startup.throttledShare()));
            list.put("Start-up throttled time", amount(startup.throttledMs(), "ms"));
        }
        Long peak = cell.peakMemoryBytes();
        list.put("Peak memory", peak == null ? MISSING : amount(peak / DetailTables.MEBIBYTE, "MiB"));
        list.put("Image", cell.imageDigests().isEmpty() ? MISSING : String.join(", ", cell.imageDigests()));
        list.put("Nodes", cell.nodes().isEmpty() ? MISSING : String.join(", ", cell.nodes()));
    }

    private void driver(CellSummary.Driver driver) {
        Map<String, String> list = list("Driver");
        list.put("Agents", number(driver.agents()));
        if (driver.precise() != null) {
            list.put("Timing", driver.precise() ? "precise, apart from the target" : "ordinary, on shared CPUs");
        }
        list.put("Lag, p99", amount(driver.lagP99Ms(), "ms"));
        list.put("CPU per request", amount(driver.cpuUsPerRequest(), "µs"));
        if (driver.clockUncertaintyMs() > 0) {
            list.put(
                    "Clock offset", number(driver.clockOffsetMs()) + " ± " + amount(driver.clockUncertaintyMs(), "ms"));
        }
    }

    private static String micros(@Nullable Long micros) {
        return amount(micros == null ? null : micros / 1000.0, "ms");
    }
}
