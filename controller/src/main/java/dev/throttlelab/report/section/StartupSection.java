package dev.throttlelab.report.section;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellSummary.Startup;
import dev.throttlelab.analysis.cell.StartupProbe;
import dev.throttlelab.api.protocol.ReadinessCheck;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Drawing;
import dev.throttlelab.report.document.Drawing.Axis;
import dev.throttlelab.report.document.Drawing.Marks;
import dev.throttlelab.report.document.Drawing.Plot;
import dev.throttlelab.report.document.Drawing.Point;
import dev.throttlelab.report.document.Drawing.Rule;
import dev.throttlelab.report.document.Drawing.Scale;
import dev.throttlelab.report.document.Drawing.Series;
import dev.throttlelab.report.document.Entry;
import dev.throttlelab.report.document.FigureFormats;
import dev.throttlelab.report.document.TableBuilder;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The time to ready and to warm against CPUs, and the probe that each implies. For runs that ask about start-up. */
final class StartupSection {
    private static final String STARTUP_CPUS = "limits.startup_cpus";
    private static final String NONE = "none";

    private StartupSection() {}

    static void write(RunView run, Content out) {
        List<Goal> goals = run.goals().stream()
                .filter(goal -> goal.metric() == Goal.Metric.STARTUP)
                .toList();
        List<CellSummary> cells =
                run.cells().stream().filter(cell -> cell.startup() != null).toList();
        if (cells.isEmpty() || (goals.isEmpty() && !run.anyCell(StartupSection::isBoosted))) {
            return;
        }
        Content section = out.section("time-to-ready", "Start-up against CPUs");
        TableBuilder<CellSummary> table =
                run.cellTable(section, cells::contains).text("CPUs until\nready", StartupSection::startingCpus);
        table.from(CellSummary::startup)
                .number("ready\ns", start -> start.readyMs() / 1000)
                .number("slowest\ns", start -> start.readyMaxMs() / 1000)
                .share("throttled\nperiods", Startup::throttledShare);
        table.figure("warm\ns", StartupSection::warm)
                .from(CellSummary::startup)
                .from(Startup::probe)
                .text(
                        "startupProbe\nfailures × period",
                        probe -> probe.failureThreshold() + " × " + probe.periodSeconds() + " s");
        run.loadedAmongSeveral()
                .ifPresent(
                        name -> section.say(Tone.PLAIN, "CPUs and throttled periods are those of " + name + " alone."));
        chart(cells, goals, section);
        // The probe of the slowest cell that is good enough serves all such cells.
        cells.stream()
                .max(Comparator.comparing(CellSummary::metGoals)
                        .thenComparingDouble(cell -> startup(cell).readyMaxMs()))
                .ifPresent(cell -> section.code("Kubernetes", probe(cell)));
    }

    private static void chart(List<CellSummary> cells, List<Goal> goals, Content out) {
        List<Series> series = Stream.of(
                        series("ready", cells, false, cell -> startup(cell).readyMs() / 1000),
                        series("warm", cells, false, StartupSection::warmSeconds),
                        series(
                                "ready, with startup_cpus",
                                cells,
                                true,
                                cell -> startup(cell).readyMs() / 1000),
                        series("warm, with startup_cpus", cells, true, StartupSection::warmSeconds))
                .filter(each -> !each.points().isEmpty())
                .toList();
        List<Rule> rules = goals.stream()
                .map(goal -> new Rule(Drawing.Direction.HORIZONTAL, goal.bound() / 1000, "goal: " + goal.text()))
                .toList();
        if (!series.isEmpty()) {
            out.chart(
                    "Seconds from the start until the target is ready, and warm",
                    new Plot(
                            new Axis("CPUs until ready", "", Scale.TIGHT),
                            new Axis("seconds", "s", Scale.AUTO),
                            series,
                            rules,
                            "",
                            Plot.TALL));
        }
    }

    private static Series series(
            String label, List<CellSummary> cells, boolean boosted, TableBuilder.Getter<CellSummary, Double> seconds) {
        List<Point> points = cells.stream()
                .filter(cell ->
                        isBoosted(cell) == boosted && !startingCpus(cell).equals(NONE))
                .map(cell -> new Point(Double.parseDouble(startingCpus(cell)), seconds.get(cell)).withNote(cell.id()))
                .filter(point -> point.y() != null)
                .sorted(Comparator.comparingDouble(Point::x))
                .toList();
        boolean oneForEach = points.stream().map(Point::x).distinct().count() == points.size();
        return new Series(label, oneForEach ? Marks.BOTH : Marks.POINTS, points);
    }

    private static String probe(CellSummary cell) {
        StartupProbe probe = startup(cell).probe();
        String path = cell.settings().getOrDefault("target.ready", NONE);
        String service = ReadinessCheck.healthService(path);
        // A gRPC probe takes no port's name.
        String port = "port: " + cell.settings().getOrDefault("target.port", service == null ? "http" : "PORT");
        return "# at " + cell.id() + ", twice the slowest start\nstartupProbe:\n  "
                + (path.equals(NONE)
                        ? "tcpSocket: {" + port
                        : service != null
                                ? "grpc: {" + (service.isEmpty() ? "" : "service: '" + service + "', ") + port
                                : "httpGet: {path: '" + path.replace("'", "''") + "', " + port)
                + "}\n  periodSeconds: " + probe.periodSeconds() + "\n  failureThreshold: " + probe.failureThreshold();
    }

    private static @Nullable Entry warm(CellSummary cell) {
        Double seconds = warmSeconds(cell);
        boolean unsettled = cell.has(TrialCode.WARMUP_UNSETTLED);
        return seconds == null
                ? null
                : Entry.figure(FigureFormats.atLeast(unsettled, FigureFormats.number(seconds)), seconds);
    }

    private static @Nullable Double warmSeconds(CellSummary cell) {
        Double warmupMs = startup(cell).warmupMs();
        // A fast warm-up says nothing about how long a start takes to get warm under its limit.
        return warmupMs == null || startup(cell).warmupFast()
                ? null
                : (startup(cell).readyMs() + warmupMs) / 1000;
    }

    private static boolean isBoosted(CellSummary cell) {
        return !cell.settings().getOrDefault(STARTUP_CPUS, NONE).equals(NONE);
    }

    private static String startingCpus(CellSummary cell) {
        return cell.settings().getOrDefault(isBoosted(cell) ? STARTUP_CPUS : "limits.cpus", NONE);
    }

    private static Startup startup(CellSummary cell) {
        return requireNonNull(cell.startup());
    }
}
