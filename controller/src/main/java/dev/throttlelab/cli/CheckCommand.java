package dev.throttlelab.cli;

import dev.throttlelab.agent.cgroup.CpuSet;
import dev.throttlelab.agent.cgroup.Host;
import dev.throttlelab.analysis.Intervals;
import dev.throttlelab.analysis.Numerals;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import dev.throttlelab.report.Printable;
import dev.throttlelab.run.Console;
import dev.throttlelab.run.Estimates;
import dev.throttlelab.run.Runs;
import dev.throttlelab.runtime.Refusals;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The verb {@code check}. */
@CommandLine.Command(
        name = "check",
        description = "Lists every problem of a plan, or its cells and how long they will take. Starts nothing.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CheckCommand implements Callable<Integer> {
    @CommandLine.Spec
    private CommandLine.Model.CommandSpec spec;

    @Mixin
    private PlanOptions planOptions;

    @Option(
            names = "--runtime",
            paramLabel = "NAME",
            description = "Also asks this runtime whether it can run the plan: one of ${COMPLETION-CANDIDATES}.")
    private Runtimes.@Nullable Kind kind;

    @Mixin
    private RuntimeOptions where;

    @Override
    public Integer call() {
        Plan plan = planOptions.read();
        Console console = Terminal.console(spec);
        plan.secrets().warnings().forEach(console::say);
        if (kind != null) {
            try (Session session = new Session(console::say);
                    TargetRuntime runtime = where.runtimes(session).open(kind, plan)) {
                Runs.requireRunnable(plan, runtime);
            }
        } else {
            CpuSet cpus = Host.describe().cpus();
            plan.cells().stream()
                    .map(Cell::limits)
                    .distinct()
                    .flatMap(limits -> Refusals.ofMachine(limits, cpus).stream())
                    .distinct()
                    .limit(5)
                    .forEach(reason -> console.say("Warning: on this machine, " + reason));
        }
        StringBuilder text = new StringBuilder(headline(plan)).append('\n');
        plan.cells()
                .forEach(cell ->
                        text.append("  ").append(Printable.line(cell.id())).append('\n'));
        shortOfRequests(plan).ifPresent(advice -> text.append(advice).append('\n'));
        spec.commandLine().getOut().print(text);
        return Exit.OK;
    }

    private static String headline(Plan plan) {
        Search search = plan.search();
        String cells =
                Printable.line(plan.name()) + ": " + Numerals.count(plan.cells().size(), "cell");
        if (search != null) {
            return cells + ", a search for " + search.dimension().key() + " in each, of at most "
                    + Estimates.words(Duration.ofMillis(search.budgetMillis()));
        }
        return cells + ", " + Numerals.count((long) plan.cells().size() * plan.repetitions(), "trial") + ", about "
                + Estimates.words(Estimates.ofSweep(plan));
    }

    /** A search sizes its own confirmation. */
    private static Optional<String> shortOfRequests(Plan plan) {
        List<Load> few = plan.cells().stream()
                .filter(cell -> plan.search() == null && !cell.isLab())
                .map(Cell::load)
                .filter(load -> load.schedule(0).count() * plan.repetitions() < Intervals.MIN_REQUESTS)
                .toList();
        return few.stream()
                .min(Comparator.comparingDouble(Load::rate))
                .map(slowest -> (few.size() == plan.cells().size() ? "Every cell" : Numerals.count(few.size(), "cell"))
                        + " will have under " + Numerals.count(Intervals.MIN_REQUESTS)
                        + " requests, too few to bound p99 from above.\nFor that, use --set load.duration="
                        + (long) Math.ceil(Intervals.MIN_REQUESTS / slowest.rate() / plan.repetitions())
                        + "s, or more repetitions.");
    }
}
