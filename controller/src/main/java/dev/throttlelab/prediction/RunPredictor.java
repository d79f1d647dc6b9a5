package dev.throttlelab.prediction;

import static dev.throttlelab.stats.Aggregates.groupBy;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Predictions;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.CellTrials;
import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.ModelCode;
import dev.throttlelab.model.PeriodPhases;
import dev.throttlelab.model.RangeTrials;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedFigures;
import dev.throttlelab.model.fit.Calibration;
import dev.throttlelab.model.fit.HeldOutTrial;
import dev.throttlelab.model.fit.HeldOutTrial.PredictionError;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.search.CorrectedModel;
import dev.throttlelab.search.SearchState;
import dev.throttlelab.search.SearchStrategy;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.text.NumberFormats;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out what the model expects of each measured cell of a run, and the answer of each of its searches. */
public final class RunPredictor {
    /** The events that may be simulated for one run's cells, and again for its answers: a few seconds' worth. */
    private static final long EVENTS = 25_000_000;

    /** A run with more trials simulates each at one phase of the period, on a third of the events. */
    private static final int MAX_TRIALS_AT_ALL_PHASES = 200;

    private static final int SIMULATIONS_PER_ANSWER = 50;

    private final int cores;
    private final boolean allPhases;
    private final long eventsPerSimulation;
    private final Map<String, List<Observation>> byCell;
    private final Map<Map<String, String>, List<Observation>> byService;
    private final Map<Map<String, String>, Fitted> fitted = new ConcurrentHashMap<>();

    /** A service as its source alone shows it, and the id of another cell that shows its error. */
    private record Fitted(
            Observation source,
            ServiceModel service,
            @Nullable String heldOut) {}

    private RunPredictor(StoredRun run) {
        cores = cores(run.manifest());
        List<Observation> described = Observation.allOf(run.trials(), List.of()).stream()
                .filter(trial -> trial.isDescribed(cores))
                .toList();
        byCell = groupBy(described, trial -> trial.cell().id());
        byService = groupBy(Calibration.usable(described, cores), trial -> ServiceModel.settingsOf(trial.cell()));
        long fits = byService.values().stream()
                .filter(trials -> !isBuiltIn(trials) || spansCells(trials))
                .count();
        allPhases = described.size() <= MAX_TRIALS_AT_ALL_PHASES;
        long simulations =
                (long) described.size() * (allPhases ? PeriodPhases.COUNT : 1) + fits * Calibration.SIMULATIONS;
        eventsPerSimulation = (allPhases ? EVENTS : EVENTS / 3) / Math.max(1, simulations);
    }

    public static Predictions predict(StoredRun run) {
        RunPredictor predictor = new RunPredictor(run);
        if (run.manifest().search() != null) {
            // An answer has a model of its own, and a second would give another figure for the same value.
            Map<String, Diagnostic> inAnswers = new TreeMap<>();
            CellTrials.allOf(run)
                    .forEach(cell -> inAnswers.put(
                            cell.cell().id(),
                            (predictor.byCell.containsKey(cell.cell().id())
                                            ? ModelCode.UNPREDICTED_SEARCH
                                            : whyNotDescribed(cell))
                                    .with()));
            return new Predictions(Map.of(), inAnswers, answers(run));
        }
        Map<String, CellSummary.Prediction> cells = new ConcurrentSkipListMap<>();
        Map<String, Diagnostic> omitted = new ConcurrentSkipListMap<>();
        CellTrials.allOf(run).toList().parallelStream().forEach(cell -> {
            String id = cell.cell().id();
            predictor
                    .whyNot(cell)
                    .ifPresentOrElse(
                            reason -> omitted.put(id, reason.with()),
                            () -> cells.put(id, predictor.predict(requireNonNull(predictor.byCell.get(id)))));
        });
        Map<String, CellSummary.Prediction> withErrors = new TreeMap<>();
        cells.forEach((id, prediction) -> withErrors.put(id, predictor.withError(prediction, cells)));
        return new Predictions(withErrors, omitted, List.of());
    }

    /** The error is that of the very figure that the held-out cell is given. */
    private CellSummary.Prediction withError(CellSummary.Prediction own, Map<String, CellSummary.Prediction> all) {
        String id = own.heldOut();
        CellSummary.Prediction held = id == null ? null : all.get(id);
        Double error = held == null
                ? null
                : PredictionError.share(
                        held.p99Ms(),
                        TrialLatencies.of(requireNonNull(byCell.get(id)).stream()
                                        .map(Observation::trial)
                                        .toList())
                                .percentileMs(99));
        return new CellSummary.Prediction(
                own.p50Ms(),
                own.p99Ms(),
                own.p99MinMs(),
                own.p99MaxMs(),
                own.latencyMs(),
                own.byStage(),
                own.throttledShare(),
                error,
                held == null ? null : id);
    }

    /** One for each origin of a search, finished or not. */
    public static List<Answer> answers(StoredRun run) {
        Manifest manifest = run.manifest();
        Search search = manifest.search();
        if (search == null) {
            return List.of();
        }
        List<Goal> goals = manifest.goals().stream().map(GoalParser::parse).toList();
        long events = Math.min(
                CorrectedModel.EVENTS,
                EVENTS / SIMULATIONS_PER_ANSWER / Math.max(1, manifest.cells().size()));
        return manifest.cells().stream()
                .map(origin -> new SearchState(origin.restore(), search, goals, cores(manifest), run.trials()))
                .map(state -> SearchStrategy.answer(state, events, manifest.runtime()))
                .toList();
    }

    /** The CPUs of a run's machine, without those that it set aside for its drivers. */
    public static int targetCores(Manifest manifest) {
        String confined = manifest.environment().get(Manifest.TARGET_CPUS);
        return confined == null ? cores(manifest) : CpuSet.parse(confined).size();
    }

    /** The CPUs of the machine under test, or 1 if the run does not say; a trial's own cpuset overrides it. */
    static int cores(Manifest manifest) {
        String cpus = manifest.environment().getOrDefault("cpus", "");
        return cpus.matches("[1-9][0-9]{0,4}") ? Integer.parseInt(cpus) : 1;
    }

    private Optional<Code> whyNot(CellTrials cell) {
        List<Observation> trials = byCell.get(cell.cell().id());
        if (trials == null) {
            return Optional.of(whyNotDescribed(cell));
        }
        Scenario scenario = trials.get(0).scenario(cores);
        long cpuNanos = Math.round(1e6 * requireNonNullElse(trials.get(0).cpuPerRequestMs(), 0.0));
        if (!scenario.fitsWithin(eventsPerSimulation, cpuNanos)) {
            return Optional.of(ModelCode.UNPREDICTED_TOO_LONG);
        }
        if (isBuiltIn(trials)) {
            return Optional.empty();
        }
        List<Observation> all = sameService(trials);
        if (all.isEmpty()) {
            return Optional.of(ModelCode.UNPREDICTED_COST_UNKNOWN);
        }
        return isOfCell(Calibration.source(all), trials) ? Optional.of(ModelCode.UNPREDICTED_SOURCE) : Optional.empty();
    }

    private static Code whyNotDescribed(CellTrials cell) {
        List<Measurement> valid = Measurements.valid(cell.trials());
        if (valid.isEmpty()) {
            return ModelCode.UNPREDICTED_NO_TRIAL;
        }
        if (!Scenario.describes(cell.cell().restore())) {
            if (!cell.cell().load().journeys().isEmpty()) {
                return ModelCode.UNPREDICTED_JOURNEYS;
            }
            return cell.cell().restore().hasScript() ? ModelCode.UNPREDICTED_SCRIPT : ModelCode.UNPREDICTED_TARGET;
        }
        return Measurements.probes(valid).isEmpty()
                ? ModelCode.UNPREDICTED_NO_COUNTERS
                : ModelCode.UNPREDICTED_PARENT_QUOTA;
    }

    /** At the CPU per request that the cell measured. All else comes from the source, or from the built-in target's plan. */
    private CellSummary.Prediction predict(List<Observation> trials) {
        List<Observation> all = sameService(trials);
        List<Observation> own = Calibration.usable(trials, cores);
        List<Observation> costed = own.isEmpty() ? all : own;
        Fitted fit = !isBuiltIn(trials) || spansCells(all)
                ? fitted.computeIfAbsent(ServiceModel.settingsOf(trials.get(0).cell()), key -> fit(all))
                : null;
        ServiceModel service = fit == null || isOfCell(fit.source, trials)
                ? ServiceModel.of((Target.BuiltIn) trials.get(0).cell().target(), Calibration.overheadNanos(costed))
                : Calibration.atCostOf(costed, fit.service);
        List<Scenario> scenarios = trials.stream()
                .map(trial -> trial.scenario(cores).within(eventsPerSimulation, service.cpuNanos()))
                .toList();
        return simulate(scenarios, service, fit == null ? null : fit.heldOut);
    }

    private Fitted fit(List<Observation> all) {
        Observation source = Calibration.source(all);
        ServiceModel service =
                Calibration.fit(List.of(source), cores, Math.min(eventsPerSimulation, Calibration.EVENTS));
        return new Fitted(
                source,
                service,
                HeldOutTrial.of(all, cores, eventsPerSimulation)
                        .map(held -> held.trial().cell().id())
                        .orElse(null));
    }

    private CellSummary.Prediction simulate(List<Scenario> trials, ServiceModel service, @Nullable String heldOut) {
        List<SimulatedFigures> byRank = trials.stream()
                .map(scenario -> allPhases
                        ? PeriodPhases.of(scenario, service).byP99()
                        : List.of(new SimulatedFigures(scenario, service, 0.5)))
                .reduce((sum, next) -> IntStream.range(0, sum.size())
                        .mapToObj(rank -> sum.get(rank).add(next.get(rank)))
                        .toList())
                .orElseThrow();
        Limits limits = trials.get(0).limits();
        SimulatedFigures median = byRank.get(byRank.size() / 2);
        // A phase that was not simulated is taken to move p99 by up to one period.
        double marginMs = allPhases || limits.cpus() == null ? 0 : limits.periodMicros() / 1000.0;
        double min = NumberFormats.tidy(Math.max(0, byRank.get(0).latencyMs(99) - marginMs));
        double max = NumberFormats.tidy(byRank.get(byRank.size() - 1).latencyMs(99) + marginMs);
        long events = eventsPerSimulation * (allPhases ? PeriodPhases.COUNT : 1);
        RangeTrials others = new RangeTrials(trials.get(0), service, 0.5, Math.min(events, PlanPredictor.PHASE_EVENTS));
        return new CellSummary.Prediction(
                median.latencyMs(50),
                median.latencyMs(99),
                min,
                max,
                range(others, trial -> trial.latencyMs(99), min, max),
                List.of(),
                limits.cpus() == null ? null : median.throttledShare(),
                null,
                heldOut);
    }

    static CellSummary.P99Range range(RangeTrials trials, ToDoubleFunction<SimulatedFigures> p99Ms, double... knownMs) {
        RangeTrials.Range range = trials.range(p99Ms, knownMs);
        return new CellSummary.P99Range(range.lowMs(), range.highMs());
    }

    private List<Observation> sameService(List<Observation> trials) {
        return byService.getOrDefault(ServiceModel.settingsOf(trials.get(0).cell()), List.of());
    }

    /** The built-in target needs no fit, and one would serve only the cells other than its source's. */
    private static boolean spansCells(List<Observation> all) {
        return all.stream().anyMatch(trial -> !isOfCell(trial, all));
    }

    private static boolean isOfCell(Observation trial, List<Observation> cell) {
        return trial.cell().id().equals(cell.get(0).cell().id());
    }

    private static boolean isBuiltIn(List<Observation> trials) {
        return trials.get(0).cell().target() instanceof Target.BuiltIn;
    }
}
