package dev.throttlelab.run;

import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.run.placement.Placement;
import dev.throttlelab.run.placement.PlacementFactory;
import dev.throttlelab.run.placement.SerialPlacement;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.run.progress.ProgressReporter;
import dev.throttlelab.run.source.SearchSource;
import dev.throttlelab.run.source.SweepSource;
import dev.throttlelab.run.source.TrialSource;
import dev.throttlelab.run.trial.TrialRunner;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeInfo;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.runtime.local.LocalRuntime;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and resumes runs of one plan on one runtime. */
public final class RunExecutor {
    private static final Logger LOG = LoggerFactory.getLogger(RunExecutor.class);
    private final Plan plan;
    private final TargetRuntime runtime;
    private final Console console;
    private final String tool;

    /** Takes this program's version, for the record. */
    public RunExecutor(Plan plan, TargetRuntime runtime, Console console, String tool) {
        this.plan = plan;
        this.runtime = runtime;
        this.console = console;
        this.tool = tool;
    }

    /** Refuses a plan that the runtime cannot carry out, with every reason. Starts nothing. */
    public static void requireRunnable(Plan plan, TargetRuntime runtime) {
        List<String> reasons = extremes(plan).stream()
                .flatMap(cell -> runtime.refusals(cell).stream())
                .distinct()
                .toList();
        if (!reasons.isEmpty()) {
            throw new BadPlanException(reasons);
        }
    }

    public RunResult start(RunOptions request, String id) {
        requireRunnable(plan, runtime);
        try (RunLock machine = lockMachine()) {
            RuntimeInfo site = prepare();
            Placement placement = placement(site, request.invocation().parallel());
            Manifest manifest = ManifestBuilder.of(
                    plan, request, id, runtime.name(), ManifestBuilder.environment(site, placement, tool));
            RunFolder folder = RunFolder.create(request.folder(plan), manifest, plan.text());
            try (RunLock own = RunLock.onFolder(folder.path())) {
                DiagnosticLog.writeTo(folder.path());
                console.say("Running " + plan.name() + " on " + site.runtime() + ", into " + folder.path());
                return measure(folder, site, placement);
            }
        }
    }

    /** Runs only what the folder lacks. */
    public RunResult resume(RunFolder folder) {
        Manifest manifest = folder.manifest();
        ManifestBuilder.requireSameCells(manifest, plan);
        requireRunnable(plan, runtime);
        try (RunLock own = RunLock.onFolder(folder.path());
                RunLock machine = lockMachine()) {
            DiagnosticLog.writeTo(folder.path());
            RuntimeInfo site = prepare();
            Placement placement = placement(site, manifest.invocation().parallel());
            ManifestBuilder.requireSameEnvironment(manifest, ManifestBuilder.environment(site, placement, tool));
            return measure(folder, site, placement);
        }
    }

    private RunLock lockMachine() {
        return runtime.isCluster() ? RunLock.none() : RunLock.onMachine(console::say);
    }

    private RuntimeInfo prepare() {
        // An orphan of the local runtime disturbs any run on this machine.
        List<String> processes = runtime.isCluster() || runtime instanceof LocalRuntime
                ? List.of()
                : LocalRuntime.removeOrphans(console::say);
        Stream.concat(processes.stream(), runtime.removeOrphans().stream())
                .forEach(thing -> console.say("Removed what a dead run left: " + thing));
        return runtime.prepare(plan.cells());
    }

    private Placement placement(RuntimeInfo site, int wanted) {
        Search search = plan.search();
        boolean unbounded = search != null && search.dimension() == Search.Dimension.CPUS && search.to() == null;
        if (unbounded && wanted > 1 && !runtime.isCluster()) {
            console.say("Running one trial at a time, not " + wanted
                    + ": without search.to, a search may need the whole machine.");
            return new SerialPlacement(site.machine().cpus());
        }
        return PlacementFactory.of(runtime, site, plan.cluster(), extremes(plan), wanted, console::say);
    }

    private RunResult measure(RunFolder folder, RuntimeInfo site, Placement placement) {
        List<Trial> stored = folder.load().trials();
        LOG.info(
                "{} trials stored; environment {}",
                stored.size(),
                folder.manifest().environment());
        Search search = plan.search();
        TrialSource source = search == null
                ? new SweepSource(plan, stored)
                : new SearchSource(plan, search, site.machine().cpus().size(), stored);
        TrialRecorder recorder = new TrialRecorder(folder, console::say);
        boolean interrupted = false;
        try (ProgressReporter progress = new ProgressReporter(console, placement.lanes(), search != null)) {
            new TrialDispatcher(new TrialRunner(runtime, plan.secrets()), source, placement, recorder, progress).run();
        } catch (Interruption e) {
            interrupted = true;
        }
        RunFolder kept = recorder.close(plan.text());
        DiagnosticLog.writeTo(kept.path());
        return new RunResult(kept, recorder.run(), interrupted, recorder.storedAll());
    }

    /** The cells at the most that the plan asks for, which for a search is its high end. */
    private static List<Cell> extremes(Plan plan) {
        Search search = plan.search();
        Double to = search == null ? null : search.to();
        return search == null || to == null
                ? plan.cells()
                : plan.cells().stream()
                        .map(cell -> Cells.withSetting(cell, search.dimension().key(), NumberFormats.plain(to)))
                        .toList();
    }
}
