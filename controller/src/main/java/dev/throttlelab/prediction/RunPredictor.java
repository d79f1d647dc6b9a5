package dev.throttlelab.prediction;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.model.PeriodPhases;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedFigures;
import dev.throttlelab.model.fit.Calibration;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.search.CorrectedModel;
import dev.throttlelab.search.SearchState;
import dev.throttlelab.search.SearchStrategy;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sets the model beside a run's measurements, and adds a search's answers. */
public final class RunPredictor {
    /** The events that one report may simulate in all: a few seconds' worth. */
    private static final long EVENTS = 25_000_000;

    private static final int SIMULATIONS_AN_ANSWER = 50;
    private static final double LARGE_RATIO = 1.5;
    private static final double LARGE_MS = 5;
    private static final int MAX_NAMED = 3;

    private final int cores;
    private final boolean alone;
    private final long events;
    private final Map<String, List<Observation>> byCell;
    private final Map<Map<String, String>, List<Observation>> byService;
    private final Map<Map<String, String>, ServiceModel> shapes = new HashMap<>();
    private final NavigableMap<Double, List<String>> differences = new TreeMap<>(Comparator.reverseOrder());

    private RunPredictor(StoredRun run, int cores) {
        this.cores = cores;
        alone = run.manifest().cells().size() == 1 && run.manifest().search() == null;
        List<Observation> described = Observation.allOf(run.trials(), List.of()).stream()
                .filter(trial -> trial.isDescribed(cores))
                .toList();
        byCell = described.stream()
                .collect(Collectors.groupingBy(trial -> trial.cell().id()));
        byService = Calibration.telling(described, cores).stream()
                .collect(Collectors.groupingBy(trial -> ServiceModel.settingsOf(trial.cell())));
        long fits = byService.values().stream()
                .filter(trials -> !(trials.get(0).cell().target() instanceof Target.BuiltIn))
                .count();
        events = EVENTS / Math.max(1, (long) described.size() * PeriodPhases.COUNT + fits * Calibration.SIMULATIONS);
    }

    /** The summary with predictions, answers and their findings. */
    public static Summary enrich(Summary summary, StoredRun run) {
        int cores = cores(run.manifest());
        RunPredictor forecasts = new RunPredictor(run, cores);
        List<CellSummary> cells = summary.cells().stream()
                .map(cell -> SummaryCopies.withPrediction(cell, forecasts.predict(cell)))
                .toList();
        List<String> differences =
                forecasts.differences.values().stream().flatMap(List::stream).toList();
        List<String> findings = new ArrayList<>(summary.findings());
        differences.stream().limit(MAX_NAMED).forEach(findings::add);
        if (differences.size() > MAX_NAMED) {
            findings.add("The model is far from the measured p99 in "
                    + NumberFormats.count(differences.size() - MAX_NAMED, "more cell") + ".");
        }
        return SummaryCopies.of(summary, false, findings, summary.warnings(), cells, answers(run));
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
                EVENTS / SIMULATIONS_AN_ANSWER / Math.max(1, manifest.cells().size()));
        return manifest.cells().stream()
                .map(origin -> new SearchState(
                        Observation.cellOf(origin),
                        search,
                        goals,
                        cores(manifest),
                        run.trials().stream()
                                .filter(trial -> trial.origin().equals(origin.id()))
                                .toList()))
                .map(evidence -> SearchStrategy.answer(evidence, events))
                .toList();
    }

    /** The CPUs of the machine under test. Where a run does not say, the cpusets that it read back still do. */
    public static int cores(Manifest manifest) {
        String cpus = manifest.environment().getOrDefault("cpus", "");
        return cpus.matches("[1-9][0-9]{0,4}") ? Integer.parseInt(cpus) : 1;
    }

    private CellSummary.@Nullable Prediction predict(CellSummary cell) {
        List<Observation> trials = byCell.getOrDefault(cell.id(), List.of());
        ServiceModel service = trials.isEmpty() ? null : service(trials);
        if (service == null) {
            return null;
        }
        List<PeriodPhases> simulated = trials.stream()
                .map(trial -> PeriodPhases.of(trial.scenario(cores).within(events, service.cpuNanos()), service))
                .toList();
        SimulatedFigures typical = new SimulatedFigures(
                simulated.stream().map(PeriodPhases::typical).toList());
        compare(cell, typical.latencyMs(99), ranked(simulated, 0), ranked(simulated, PeriodPhases.COUNT - 1));
        return new CellSummary.Prediction(
                typical.latencyMs(50),
                typical.latencyMs(99),
                trials.get(0).scenario(cores).limits().cpus() == null ? null : typical.throttledShare());
    }

    private static double ranked(List<PeriodPhases> simulated, int rank) {
        return new SimulatedFigures(
                        simulated.stream().map(phases -> phases.ranked(rank)).toList())
                .latencyMs(99);
    }

    /**
     * A cell's service, at the CPU a request that the cell measured. The rest of a user's service is learned from its
     * least throttled cell, which therefore gets no prediction: it would only repeat its own measurement.
     */
    private @Nullable ServiceModel service(List<Observation> trials) {
        Cell cell = trials.get(0).cell();
        Map<String, String> settings = ServiceModel.settingsOf(cell);
        List<Observation> all = byService.getOrDefault(settings, List.of());
        List<Observation> own = Calibration.telling(trials, cores);
        long overhead = Calibration.overheadNanos(own.isEmpty() ? all : own);
        if (cell.target() instanceof Target.BuiltIn builtIn) {
            return ServiceModel.of(builtIn, overhead);
        }
        if (all.isEmpty() || all.get(0).cell().id().equals(cell.id())) {
            return null;
        }
        return shapes.computeIfAbsent(
                        settings,
                        key -> Calibration.fit(all.subList(0, 1), cores, Math.min(events, CorrectedModel.EVENTS)))
                .withCpuNanos(overhead);
    }

    /** Notes a difference that neither the luck of the sample nor that of the period's phase explains. */
    private void compare(CellSummary cell, double typicalMs, double lowestMs, double highestMs) {
        CellSummary.Latency measured = cell.latencyMs();
        if (measured == null || Math.abs(measured.p99() - typicalMs) < LARGE_MS) {
            return;
        }
        Double low = measured.p99Low();
        Double high = measured.p99High();
        boolean slower = measured.p99() > LARGE_RATIO * highestMs && low != null && low > highestMs;
        boolean faster = measured.p99() * LARGE_RATIO < lowestMs && requireNonNullElse(high, measured.max()) < lowestMs;
        if (slower || faster) {
            String cause = !slower
                    ? "some of its CPU time is probably spent off the requests' path, as in compiling or collecting"
                    : measured.lowerBounds().contains("p99")
                            ? "requests did not succeed that the model expects to"
                            : "something besides the quota slows it, such as pauses, a lock, a dependency or a busy machine";
            differences
                    .computeIfAbsent(Math.abs(Math.log(measured.p99() / typicalMs)), size -> new ArrayList<>())
                    .add((alone ? "The" : "In " + cell.id() + " the") + " measured p99 is "
                            + NumberFormats.millis(measured.p99()) + " where the model expects "
                            + NumberFormats.millis(typicalMs)
                            + ": " + cause + ".");
        }
    }
}
