package dev.throttlelab.cli;

import dev.throttlelab.analysis.findings.ReplayFindings;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.run.RunExecutor;
import dev.throttlelab.run.progress.TimeEstimates;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.runtime.UnsupportedSettings;
import dev.throttlelab.stats.PercentileIntervals;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.text.TerminalText;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        description = "Lists every problem of a plan, or its cells and how long they will take. Starts no target.")
final class CheckCommand extends Verb {
    @Mixin
    private final PlanOptions planOptions = new PlanOptions();

    @Mixin
    private final ProfileOption profile = new ProfileOption();

    @Option(
            names = "--runtime",
            paramLabel = "NAME",
            description = "Also asks this runtime whether it can run the plan: one of ${COMPLETION-CANDIDATES}.")
    private @Nullable RuntimeKind kind;

    @Mixin
    private final RuntimeFactory runtimes = new RuntimeFactory();

    @Override
    public Integer call() {
        Plan plan = profile.addedTo(planOptions).read();
        if (kind != null) {
            try (Session session = newSession();
                    TargetRuntime runtime = runtimes.open(session, kind, plan)) {
                RunExecutor.requireRunnable(plan, runtime);
            }
        } else {
            CpuSet cpus = Host.describe().cpus();
            plan.cells().stream()
                    .flatMap(cell -> UnsupportedSettings.ofMachine(cell, cpus).stream())
                    .distinct()
                    .limit(5)
                    .forEach(reason -> console().say("Warning: on this machine, " + reason));
            if (plan.cells().stream().anyMatch(Cell::isProfiled)) {
                console().say("To check the right to sample stacks as well, add --runtime NAME.");
            }
        }
        stdout().println(headline(plan));
        plan.cells().forEach(cell -> stdout().println("  " + TerminalText.line(cell.id())));
        JourneyNotes.of(plan).forEach(stdout()::println);
        Diagnostic.messages(ReplayFindings.of(
                        plan.cells().stream().map(StoredCell::of).toList()))
                .forEach(stdout()::println);
        tooFewRequestsAdvice(plan).ifPresent(stdout()::println);
        return ExitCode.OK;
    }

    private static String headline(Plan plan) {
        Search search = plan.search();
        String cells = TerminalText.line(plan.name()) + ": "
                + NumberFormats.count(plan.cells().size(), "cell");
        Gate gate = Baseline.gateOf(plan.baseline());
        if (gate != null) {
            return cells + ", a gate of at most " + TimeEstimates.format(Duration.ofMillis(gate.budgetMillis()))
                    + " for each that is compared";
        }
        if (search != null) {
            return cells + ", a search for " + TerminalText.line(String.join(", ", search.keys()))
                    + " in each, of at most " + TimeEstimates.format(Duration.ofMillis(search.budgetMillis()));
        }
        return cells + ", " + NumberFormats.count((long) Cells.ofRound(plan).size() * plan.repetitions(), "trial")
                + (plan.cells().stream().anyMatch(TimeEstimates::isOpenEnded) ? ", at least " : ", about ")
                + TimeEstimates.format(TimeEstimates.ofSweep(plan));
    }

    private static long requestsOf(Load load) {
        return Math.round(load.profile().count() * load.requestsPerArrival());
    }

    /** There is none for a search, which chooses the length of its own confirmation. */
    static Optional<String> tooFewRequestsAdvice(Plan plan) {
        List<Load> few = plan.cells().stream()
                .filter(cell -> plan.search() == null && Baseline.gateOf(plan.baseline()) == null && !cell.isLab())
                // How many requests a script sends is known only once it has run.
                .filter(cell -> !cell.hasScript())
                .map(Cell::load)
                .filter(load -> requestsOf(load) * plan.repetitions() < PercentileIntervals.MIN_REQUESTS)
                .toList();
        if (few.isEmpty()) {
            return Optional.empty();
        }
        long fewest = few.stream().mapToLong(CheckCommand::requestsOf).min().orElseThrow();
        double slowest = few.stream().mapToDouble(Load::requestRate).min().orElseThrow();
        String remedy = few.get(0).profile().rateVaries()
                ? "repetitions=" + (PercentileIntervals.MIN_REQUESTS + fewest - 1) / fewest
                : "load.duration=" + (long) Math.ceil(PercentileIntervals.MIN_REQUESTS / slowest / plan.repetitions())
                        + "s, or more repetitions";
        return Optional.of((few.size() == plan.cells().size() ? "Every cell" : NumberFormats.count(few.size(), "cell"))
                + " will have under " + NumberFormats.count(PercentileIntervals.MIN_REQUESTS)
                + " requests, too few to bound p99 from above.\nFor that, use --set " + remedy + ".");
    }
}
