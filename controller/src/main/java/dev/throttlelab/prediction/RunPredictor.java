package dev.throttlelab.prediction;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Predictions;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.model.PeriodPhases;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedFigures;
import dev.throttlelab.model.fit.Calibration;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.search.CorrectedModel;
import dev.throttlelab.search.SearchState;
import dev.throttlelab.search.SearchStrategy;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.text.NumberFormats;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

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
    private final Map<Map<String, String>, ServiceModel> fitted = new HashMap<>();

    private RunPredictor(StoredRun run) {
        cores = cores(run.manifest());
        List<Observation> described = Observation.allOf(run.trials(), List.of()).stream()
                .filter(trial -> trial.isDescribed(cores))
                .toList();
        byCell = described.stream()
                .collect(Collectors.groupingBy(trial -> trial.cell().id()));
        byService = Calibration.usable(described, cores).stream()
                .collect(Collectors.groupingBy(trial -> ServiceModel.settingsOf(trial.cell())));
        long fits = byService.values().stream()
                .filter(trials -> !(trials.get(0).cell().target() instanceof Target.BuiltIn))
                .count();
        allPhases = described.size() <= MAX_TRIALS_AT_ALL_PHASES;
        long simulations =
                (long) described.size() * (allPhases ? PeriodPhases.COUNT : 1) + fits * Calibration.SIMULATIONS;
        eventsPerSimulation = (allPhases ? EVENTS : EVENTS / 3) / Math.max(1, simulations);
    }

    public static Predictions predict(StoredRun run) {
        RunPredictor predictor = new RunPredictor(run);
        Map<String, Supplier<CellSummary.Prediction>> simulations = new HashMap<>();
        predictor.byCell.forEach((id, trials) -> predictor
                .service(trials)
                .ifPresent(service -> simulations.put(id, () -> predictor.simulate(trials, service))));
        // Cells share their fitted services, but their simulations are independent.
        Map<String, CellSummary.Prediction> cells = new TreeMap<>(simulations.entrySet().parallelStream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, each -> each.getValue().get())));
        return new Predictions(cells, answers(run));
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
                .map(origin ->
                        new SearchState(Observation.cellOf(origin), search, goals, cores(manifest), run.trials()))
                .map(state -> SearchStrategy.answer(state, events, manifest.predicted()))
                .toList();
    }

    /** The CPUs of the machine under test, or 1 if the run does not say; a trial's own cpuset overrides it. */
    public static int cores(Manifest manifest) {
        String cpus = manifest.environment().getOrDefault("cpus", "");
        return cpus.matches("[1-9][0-9]{0,4}") ? Integer.parseInt(cpus) : 1;
    }

    private CellSummary.Prediction simulate(List<Observation> trials, ServiceModel service) {
        List<SimulatedFigures> byRank = trials.stream()
                .map(trial -> trial.scenario(cores).within(eventsPerSimulation, service.cpuNanos()))
                .map(scenario -> allPhases
                        ? PeriodPhases.of(scenario, service).byP99()
                        : List.of(new SimulatedFigures(scenario, service, 0.5)))
                .reduce((sum, next) -> IntStream.range(0, sum.size())
                        .mapToObj(rank -> sum.get(rank).add(next.get(rank)))
                        .toList())
                .orElseThrow();
        SimulatedFigures median = byRank.get(byRank.size() / 2);
        Limits limits = trials.get(0).scenario(cores).limits();
        // A phase that was not simulated is taken to move p99 by up to one period.
        double marginMs = allPhases || limits.cpus() == null ? 0 : limits.periodMicros() / 1000.0;
        return new CellSummary.Prediction(
                median.latencyMs(50),
                median.latencyMs(99),
                NumberFormats.tidy(Math.max(0, byRank.get(0).latencyMs(99) - marginMs)),
                NumberFormats.tidy(byRank.get(byRank.size() - 1).latencyMs(99) + marginMs),
                limits.cpus() == null ? null : median.throttledShare());
    }

    /**
     * A cell's service, at the CPU per request that the cell measured. The rest of a user's service is fitted to its
     * least throttled cell, which therefore gets no prediction: that would only repeat its own measurement.
     */
    private Optional<ServiceModel> service(List<Observation> trials) {
        Cell cell = trials.get(0).cell();
        Map<String, String> settings = ServiceModel.settingsOf(cell);
        List<Observation> all = byService.getOrDefault(settings, List.of());
        List<Observation> own = Calibration.usable(trials, cores);
        long overhead = Calibration.overheadNanos(own.isEmpty() ? all : own);
        if (cell.target() instanceof Target.BuiltIn builtIn) {
            return Optional.of(ServiceModel.of(builtIn, overhead));
        }
        if (all.isEmpty() || all.get(0).cell().id().equals(cell.id())) {
            return Optional.empty();
        }
        long events = Math.min(eventsPerSimulation, CorrectedModel.EVENTS);
        return Optional.of(fitted.computeIfAbsent(settings, key -> Calibration.fit(all.subList(0, 1), cores, events))
                .withCpuNanos(overhead));
    }
}
