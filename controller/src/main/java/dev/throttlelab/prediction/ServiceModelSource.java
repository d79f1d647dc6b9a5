package dev.throttlelab.prediction;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.findings.ModelFindings;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.ModelCode;
import dev.throttlelab.model.LognormalDemand;
import dev.throttlelab.model.RangeTrials;
import dev.throttlelab.model.RecordedDemand;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.fit.Calibration;
import dev.throttlelab.model.fit.HeldOutTrial;
import dev.throttlelab.model.fit.HeldOutTrial.PredictionError;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Target;
import dev.throttlelab.store.result.StoredRun;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where a prediction gets each cell's service: from the plan for the built-in target, and from a stored run. */
final class ServiceModelSource {
    private final @Nullable StoredRun run;
    private final int cores;
    private final List<Observation> usable;
    private final Map<Map<String, String>, List<Observation>> byService;
    private final Map<Map<String, String>, Learned> learned = new HashMap<>();
    private final Set<Diagnostic> notes = new LinkedHashSet<>();

    /** A service, with its error if a trial was held out. */
    record Learned(ServiceModel service, @Nullable PredictionError error) {}

    ServiceModelSource(@Nullable StoredRun run) {
        this.run = run;
        cores = run == null ? 1 : RunPredictor.cores(run.manifest());
        usable = run == null ? List.of() : Calibration.usable(Observation.allOf(run.trials(), List.of()), cores);
        byService = usable.stream().collect(Collectors.groupingBy(trial -> ServiceModel.settingsOf(trial.cell())));
        if (run != null && usable.isEmpty()) {
            if (run.manifest().cells().stream()
                    .anyMatch(cell -> !cell.load().journeys().isEmpty())) {
                throw new BadPlanException(
                        "--from: that run sent journeys, which the model does not describe; learn from a run of load.requests");
            }
            throw new BadPlanException(
                    "--from: that run does not say what a request costs; it needs a valid trial of load, with the"
                            + " target's counters, in which nearly every request was answered");
        }
    }

    /** What was assumed or fitted so far. */
    List<Diagnostic> notes() {
        return List.copyOf(notes);
    }

    Learned learn(Cell cell) {
        if (run == null) {
            if (!(cell.target() instanceof Target.BuiltIn builtIn)) {
                throw new BadPlanException(
                        "the model cannot know what your service's requests cost; measure it once with `throttlelab run`, then pass that run as --from RUN");
            }
            notes.add(ModelCode.OVERHEAD_UNKNOWN.with());
            notes.add(ModelCode.MODEL_ERROR_UNKNOWN.with());
            return new Learned(ServiceModel.of(builtIn, 0), null);
        }
        List<Observation> trials = trialsFor(cell);
        if (cell.target() instanceof Target.BuiltIn builtIn && !byService.containsKey(ServiceModel.settingsOf(cell))) {
            // Of another burn or other threads, only the overhead carries over.
            long overhead = Calibration.overheadNanos(trials);
            notes.add(ModelCode.OVERHEAD_MEASURED.with(overhead / 1e6));
            notes.add(ModelCode.MODEL_ERROR_UNKNOWN.with());
            return new Learned(ServiceModel.of(builtIn, overhead), null);
        }
        Learned found =
                learned.computeIfAbsent(ServiceModel.settingsOf(trials.get(0).cell()), key -> fit(trials));
        if (found.service.demand() instanceof RecordedDemand recorded && !(cell.target() instanceof Target.BuiltIn)) {
            List<String> missing = cell.load().requests().stream()
                    .map(Load.Request::name)
                    .filter(name -> !recorded.has(name))
                    .toList();
            if (!missing.isEmpty()) {
                notes.add(ModelCode.REQUESTS_NOT_RECORDED.with(missing));
            }
        }
        return found;
    }

    /** Takes the stored run's tick, and its limits too for a service that already runs, since the plan has none. */
    Scenario scenario(Cell cell, int repetition, int machineCores) {
        Scenario planned = Scenario.of(cell, repetition, machineCores);
        if (run == null) {
            return planned;
        }
        Scenario measured = trialsFor(cell).get(0).scenario(cores);
        return (cell.target() instanceof Target.Url ? planned.with(measured.limits()) : planned)
                .withTick(measured.tickNanos());
    }

    private Learned fit(List<Observation> all) {
        Optional<HeldOutTrial> heldOut =
                HeldOutTrial.of(all, cores, PlanPredictor.PHASE_EVENTS).filter(HeldOutTrial::isSpare);
        List<Observation> trials = heldOut.map(HeldOutTrial::rest).orElse(all);
        ServiceModel service = requireNonNull(Calibration.service(trials, cores, Calibration.EVENTS));
        PredictionError error = heldOut.map(held -> held.error(service)).orElse(null);
        Diagnostic fit = ModelFindings.error(error == null ? null : error.share(), error == null ? null : error.cell());
        if (fit.code() == ModelCode.MODEL_ERROR_LARGE) {
            throw misfit(fit);
        }
        checkRange(all.get(all.size() - 1), service);
        notes.add(describe(service, trials));
        notes.add(fit);
        return new Learned(service, error);
    }

    /** The held-out trial is a middling one, and a model that fits it may still be far from the most throttled. */
    private void checkRange(Observation tightest, ServiceModel service) {
        RangeTrials.Range range = new RangeTrials(tightest.scenario(cores), service, 0.5, PlanPredictor.PHASE_EVENTS)
                .range(trial -> trial.latencyMs(99));
        double measured = tightest.latencyMs(99);
        double nearest = Math.max(range.lowMs(), Math.min(measured, requireNonNullElse(range.highMs(), measured)));
        if (ModelFindings.isFar(nearest, measured)) {
            throw misfit(ModelCode.MODEL_OUT_OF_RANGE.with(tightest.cell().id(), measured));
        }
    }

    private static BadPlanException misfit(Diagnostic why) {
        return new BadPlanException("--from: " + why.message()
                + " Measure this plan with `throttlelab run`, or learn from a run with longer windows.");
    }

    private static Diagnostic describe(ServiceModel service, List<Observation> trials) {
        boolean builtIn = trials.get(0).cell().target() instanceof Target.BuiltIn;
        boolean everyCpu = !builtIn && service.workers() == ServiceModel.UNBOUNDED;
        Integer workers = builtIn || everyCpu ? null : service.workers();
        if (service.demand() instanceof RecordedDemand recorded) {
            return ModelCode.SERVICE_REPLAYED.with(
                    recorded.count(),
                    recorded.nanos() / 1e6,
                    Calibration.source(trials).cell().id(),
                    service.cpuNanos() / 1e6,
                    workers,
                    everyCpu);
        }
        LognormalDemand fitted = (LognormalDemand) service.demand();
        return builtIn
                ? ModelCode.OVERHEAD_MEASURED.with(Calibration.overheadNanos(trials) / 1e6)
                : ModelCode.SERVICE_FITTED.with(
                        fitted.cpuNanos() / 1e6,
                        fitted.spread(),
                        fitted.waitNanos() / 1e6,
                        fitted.waitSpread() == 0 ? null : fitted.waitSpread(),
                        workers,
                        everyCpu);
    }

    /** The trials of the same service; failing that, of the one service of this kind that the run measured. */
    private List<Observation> trialsFor(Cell cell) {
        boolean builtIn = cell.target() instanceof Target.BuiltIn;
        List<Observation> kind = usable.stream()
                .filter(trial -> (trial.cell().target() instanceof Target.BuiltIn) == builtIn)
                .toList();
        if (kind.isEmpty()) {
            throw new BadPlanException(
                    builtIn
                            ? "--from: that run measured your own service, but the plan has the built-in target"
                            : "--from: that run measured the built-in target, but the plan has your own service");
        }

        List<Observation> same = byService.get(ServiceModel.settingsOf(cell));
        if (same != null || builtIn) {
            return requireNonNullElse(same, kind);
        }
        if (byService.size() > 1) {
            throw new BadPlanException("--from: that run measured " + byService.size()
                    + " variants of the service, and none has the target and requests of cell " + cell.id());
        }
        notes.add(ModelCode.SERVICE_DIFFERS.with());
        return kind;
    }
}
