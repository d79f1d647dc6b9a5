package dev.throttlelab.prediction;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.fit.Calibration;
import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Target;
import dev.throttlelab.search.CorrectedModel;
import dev.throttlelab.store.result.StoredRun;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where a prediction gets each cell's service: from the plan for the built-in target, and from a stored run. */
final class ServiceModelSource {
    private final @Nullable StoredRun run;
    private final int cores;
    private final List<Observation> usable;
    private final Map<List<Observation>, ServiceModel> fitted = new HashMap<>();
    private final Set<Diagnostic> notes = new LinkedHashSet<>();

    ServiceModelSource(@Nullable StoredRun run) {
        this.run = run;
        cores = run == null ? 1 : RunPredictor.cores(run.manifest());
        usable = run == null ? List.of() : Calibration.usable(Observation.allOf(run.trials(), List.of()), cores);
        if (run != null && usable.isEmpty()) {
            throw new BadPlanException(
                    "--from: that run does not say what a request costs; it needs a valid trial of load, with the"
                            + " target's counters, in which nearly every request was answered");
        }
    }

    /** What was assumed or fitted so far. */
    List<Diagnostic> notes() {
        return List.copyOf(notes);
    }

    ServiceModel service(Cell cell) {
        if (cell.target() instanceof Target.BuiltIn builtIn) {
            long overhead = run == null ? 0 : Calibration.overheadNanos(trialsFor(cell));
            notes.add(run == null ? Code.OVERHEAD_UNKNOWN.with() : Code.OVERHEAD_MEASURED.with(overhead / 1e6));
            return ServiceModel.of(builtIn, overhead);
        }
        if (run == null) {
            throw new BadPlanException(
                    "the model cannot know what your service's requests cost; measure it once with `throttlelab run`, then pass that run as --from RUN");
        }
        return fitted.computeIfAbsent(trialsFor(cell), this::fit);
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

    private ServiceModel fit(List<Observation> trials) {
        ServiceModel service = requireNonNull(Calibration.service(trials, cores, CorrectedModel.EVENTS));
        boolean everyCpu = service.workers() == ServiceModel.UNBOUNDED;
        notes.add(Code.SERVICE_FITTED.with(
                service.cpuNanos() / 1e6,
                service.spread(),
                service.waitNanos() / 1e6,
                service.waitSpread() == 0 ? null : service.waitSpread(),
                everyCpu ? null : service.workers(),
                everyCpu));
        return service;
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
        Map<Map<String, String>, List<Observation>> byService =
                kind.stream().collect(Collectors.groupingBy(trial -> ServiceModel.settingsOf(trial.cell())));
        List<Observation> same = byService.get(ServiceModel.settingsOf(cell));
        if (same != null || builtIn) {
            return requireNonNullElse(same, kind);
        }
        if (byService.size() > 1) {
            throw new BadPlanException("--from: that run measured " + byService.size()
                    + " variants of the service, and none has the target and requests of cell " + cell.id());
        }
        notes.add(Code.SERVICE_DIFFERS.with());
        return kind;
    }
}
