package dev.throttlelab.prediction;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.Predictions;
import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummarizer;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellTrials;
import dev.throttlelab.analysis.cell.CpuSummarizer;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.ModelCode;
import dev.throttlelab.model.PeriodPhases;
import dev.throttlelab.model.RangeTrials;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedDriver;
import dev.throttlelab.model.Simulation;
import dev.throttlelab.model.fit.HeldOutTrial.PredictionError;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import dev.throttlelab.search.SearchState;
import dev.throttlelab.search.SearchStep;
import dev.throttlelab.search.SearchStrategy;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs a plan against the model. Its trials are stored as measured ones are, so every report can be made of them. */
public final class PlanPredictor {
    private static final long MAX_REQUESTS = 50_000_000;

    /** The events to simulate at each phase before the typical one is simulated in full. */
    static final long PHASE_EVENTS = 2_000_000;

    private final Plan plan;
    private final int cores;
    private final ServiceModelSource sources;
    private final String startedAt;
    private final List<Trial> trials = new ArrayList<>();

    /** For each cell that was simulated, by id: how far its phases lie from the typical one, and the model's error. */
    private final Map<String, Uncertainty> uncertainties = new HashMap<>();

    /** By cell id, around its first repetition: the others are only more draws of its arrivals. */
    private final Map<String, RangeTrials> ranges = new HashMap<>();

    private record Uncertainty(
            double belowMs, double aboveMs, @Nullable PredictionError error) {
        Uncertainty widen(Uncertainty other) {
            return new Uncertainty(Math.max(belowMs, other.belowMs), Math.max(aboveMs, other.aboveMs), error);
        }
    }

    /** What a run would give, marked as predicted. */
    public record Predicted(Summary summary, StoredRun run) {}

    private PlanPredictor(Plan plan, int cores, ServiceModelSource sources, String startedAt) {
        this.plan = plan;
        this.cores = cores;
        this.sources = sources;
        this.startedAt = startedAt;
    }

    /**
     * Throws {@link BadPlanException} when the model describes none of the plan's cells, or lacks what it needs.
     *
     * @param from a run that measured what a request costs
     * @param progress is told how many of the plan's cells are done
     */
    public static Predicted of(
            Plan plan,
            int cores,
            @Nullable StoredRun from,
            Manifest.Invocation invocation,
            Instant now,
            IntConsumer progress) {
        return new PlanPredictor(plan, cores, new ServiceModelSource(from), now.toString())
                .predict(invocation, progress);
    }

    private Predicted predict(Manifest.Invocation invocation, IntConsumer progress) {
        List<Cell> cells = plan.cells().stream().filter(Scenario::describes).toList();
        if (cells.isEmpty()) {
            throw new BadPlanException(
                    "the model describes neither a lab, a stack, a k6 script, journeys, nor a target with a neighbor or contention; measure this plan with `throttlelab run`");
        }
        for (int i = 0; i < cells.size(); i++) {
            simulateTrials(cells.get(i));
            progress.accept(plan.cells().size() - cells.size() + i + 1);
        }
        Manifest manifest = new Manifest(
                Manifest.FORMAT,
                "predicted",
                plan.name(),
                startedAt,
                Manifest.MODEL,
                Map.of("cpus", Integer.toString(cores)),
                Map.of(),
                invocation,
                plan.axes(),
                cells.stream().map(StoredCell::of).toList(),
                plan.repetitions(),
                plan.goals().stream().map(Goal::text).toList(),
                plan.baseline(),
                plan.search());
        StoredRun run = new StoredRun(manifest, List.copyOf(trials), List.of());
        List<Diagnostic> diagnostics = new ArrayList<>(sources.notes());
        plan.cells().stream()
                .filter(cell -> !Scenario.describes(cell))
                .forEach(cell -> diagnostics.add(ModelCode.CELL_NOT_MODELLED.with(cell.id())));
        Map<String, CellSummary.Prediction> predictions = CellTrials.allOf(run)
                .filter(cell -> !cell.trials().isEmpty())
                .collect(Collectors.toMap(cell -> cell.cell().id(), this::prediction));
        Predictions all = new Predictions(predictions, Map.of(), RunPredictor.answers(run));
        return new Predicted(RunSummarizer.of(run, all, diagnostics), run);
    }

    private CellSummary.Prediction prediction(CellTrials cell) {
        List<Measurement> simulated = Measurements.valid(cell.trials());
        Latencies latencies = TrialLatencies.measured(simulated);
        double p99 = latencies.count() == 0 ? 0 : latencies.percentileMs(99);
        Uncertainty uncertainty = requireNonNull(uncertainties.get(cell.cell().id()));
        PredictionError error = uncertainty.error;
        double min = NumberFormats.tidy(Math.max(0, p99 - uncertainty.belowMs));
        double max = NumberFormats.tidy(p99 + uncertainty.aboveMs);
        RangeTrials others = requireNonNull(ranges.get(cell.cell().id()));
        return new CellSummary.Prediction(
                latencies.count() == 0 ? 0 : latencies.percentileMs(50),
                p99,
                min,
                max,
                RunPredictor.range(others, trial -> trial.latencyMs(99), min, max),
                stageRanges(others, cell),
                requireNonNull(CpuSummarizer.total(simulated)).throttledShare(),
                error == null ? null : error.share(),
                error == null ? null : error.cell());
    }

    private static List<CellSummary.P99Range> stageRanges(RangeTrials others, CellTrials cell) {
        if (cell.cell().restore().load().schedule(0).profile().stages().isEmpty()) {
            return List.of();
        }
        return CellSummarizer.of(cell, List.of(), null).byStage().stream()
                .map(stage -> RunPredictor.range(
                        others,
                        trial -> trial.stageP99Ms().get(stage.stage() - 1),
                        stage.latencyMs() == null ? 0 : stage.latencyMs().p99()))
                .toList();
    }

    private void simulateTrials(Cell origin) {
        CpuSet cpuset = origin.limits().cpuset();
        if (cpuset != null && cpuset.size() > cores) {
            throw new BadPlanException("limits.cpuset " + cpuset + " names " + cpuset.size()
                    + " CPUs, but the machine has " + cores + "; raise --cores");
        }
        Search search = plan.search();
        if (search == null
                ? plan.goals().stream().anyMatch(Goal::awaitsToday)
                : !search.services().isEmpty()) {
            throw new BadPlanException(
                    "the model has one service, so it predicts neither search.services nor a stack's today; run the plan");
        }
        if (origin.dependencies().stream().anyMatch(service -> service.limits().cpus() != null)) {
            throw new BadPlanException(
                    "the model has one service, and would leave out the limits of the others; run the plan");
        }
        if (search == null) {
            IntStream.range(0, plan.repetitions())
                    .forEach(repetition -> simulate(origin, new SearchStep(origin, repetition, Trial.Purpose.SWEEP)));
            return;
        }
        Supplier<Optional<SearchStep>> next =
                () -> SearchStrategy.next(new SearchState(origin, search, plan.goals(), cores, trials));
        for (Optional<SearchStep> step = next.get(); step.isPresent(); step = next.get()) {
            simulate(origin, step.get());
        }
    }

    private void simulate(Cell origin, SearchStep step) {
        Cell cell = step.cell();
        ServiceModelSource.Learned learned = sources.learn(cell);
        ServiceModel service = learned.service();
        Scenario scenario = sources.scenario(cell, step.repetition(), cores);
        if (scenario.schedule().count() > MAX_REQUESTS) {
            throw new BadPlanException("cell " + cell.id() + " has "
                    + NumberFormats.count(scenario.schedule().count())
                    + " requests per trial, and the model simulates at most " + NumberFormats.count(MAX_REQUESTS)
                    + "; shorten load.duration");
        }
        PeriodPhases phases = PeriodPhases.of(scenario.within(PHASE_EVENTS, service.cpuNanos()), service);
        double[] p99 = phases.byP99().stream()
                .mapToDouble(figures -> figures.latencyMs(99))
                .toArray();
        double typical = p99[p99.length / 2];
        uncertainties.merge(
                cell.id(),
                new Uncertainty(typical - p99[0], p99[p99.length - 1] - typical, learned.error()),
                Uncertainty::widen);
        ranges.computeIfAbsent(
                cell.id(), id -> new RangeTrials(scenario, service, phases.typicalPhase(), PHASE_EVENTS));
        SimulatedDriver driver = new SimulatedDriver(scenario);
        Measurement measured = driver.measurement(Simulation.run(scenario, service, phases.typicalPhase(), driver));
        trials.add(new Trial(
                Manifest.FORMAT,
                trials.size() + 1,
                StoredCell.of(cell),
                origin.id(),
                step.purpose(),
                step.repetition(),
                1,
                1,
                startedAt,
                cell.load().warmup().plus(cell.load().duration()).toMillis(),
                Status.VALID,
                List.of(),
                measured));
    }
}
