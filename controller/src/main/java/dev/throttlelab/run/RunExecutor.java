package dev.throttlelab.run;

import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.plan.parse.units.ShellWords;
import dev.throttlelab.run.placement.Placement;
import dev.throttlelab.run.placement.PlacementFactory;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.run.progress.ProgressReporter;
import dev.throttlelab.run.source.GateSource;
import dev.throttlelab.run.source.SearchSource;
import dev.throttlelab.run.source.SweepSource;
import dev.throttlelab.run.source.TrialSource;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Outage;
import dev.throttlelab.runtime.ProfileRights;
import dev.throttlelab.runtime.RuntimeInfo;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.runtime.local.LocalRuntime;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.StoredRun;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and resumes runs of one plan on one runtime. */
public final class RunExecutor {
    private static final Logger LOG = LoggerFactory.getLogger(RunExecutor.class);
    private final Plan plan;
    private final TargetRuntime runtime;
    private final Console console;
    private final String toolVersion;

    public RunExecutor(Plan plan, TargetRuntime runtime, Console console, String toolVersion) {
        this.plan = plan;
        this.runtime = runtime;
        this.console = console;
        this.toolVersion = toolVersion;
    }

    /** Refuses a plan that the runtime cannot carry out, with every reason. Starts nothing but a profiler. */
    public static void requireRunnable(Plan plan, TargetRuntime runtime) {
        List<String> reasons = Stream.concat(
                        largestCells(plan).stream().flatMap(cell -> runtime.refusals(cell).stream()),
                        GateSource.refusals(plan).stream())
                .distinct()
                .toList();
        if (!reasons.isEmpty()) {
            throw new BadPlanException(reasons);
        }
        if (plan.cells().stream().anyMatch(Cell::isProfiled)) {
            ProfileRights.require(runtime::checkProfiler);
        }
    }

    public RunResult start(RunOptions options, String id) {
        requireRunnable(plan, runtime);
        try (RunLock machineLock = lockMachine()) {
            RuntimeInfo info = prepare();
            Placement placement = placement(info, options.invocation().parallel());
            Manifest manifest = ManifestBuilder.of(
                    plan, options, id, runtime.name(), ManifestBuilder.environment(plan, info, placement, toolVersion));
            RunFolder folder = RunFolder.create(options.folder(plan.name()), manifest, plan.text());
            try (RunLock folderLock = RunLock.onFolder(folder.path())) {
                DiagnosticLog.writeTo(folder.path());
                console.say("Running " + plan.name() + " on " + info.runtime() + ", into " + folder.path());
                return measure(folder, info, placement);
            }
        }
    }

    /** Runs the trials that are missing from the folder. */
    public RunResult resume(RunFolder folder) {
        Manifest manifest = folder.manifest();
        ManifestBuilder.requireSameCells(manifest, plan);
        requireRunnable(plan, runtime);
        try (RunLock folderLock = RunLock.onFolder(folder.path());
                RunLock machineLock = lockMachine()) {
            DiagnosticLog.writeTo(folder.path());
            RuntimeInfo info = prepare();
            Placement placement = placement(info, manifest.invocation().parallel());
            ManifestBuilder.requireSameEnvironment(
                    manifest, ManifestBuilder.environment(plan, info, placement, toolVersion));
            return measure(folder, info, placement);
        }
    }

    private @Nullable RunLock lockMachine() {
        return runtime.isCluster() ? null : RunLock.onMachine(console::say);
    }

    private RuntimeInfo prepare() {
        // An orphan of the local runtime disturbs any run on this machine.
        List<String> processes = runtime.isCluster() || runtime instanceof LocalRuntime
                ? List.of()
                : LocalRuntime.removeOrphans(console::say);
        Stream.concat(processes.stream(), runtime.removeOrphans().stream())
                .forEach(resource -> console.say("Removed what a dead run left: " + resource));
        return runtime.prepare(plan.cells());
    }

    private Placement placement(RuntimeInfo info, int parallel) {
        Search search = plan.search();
        boolean unbounded = search != null && search.dimension() == Search.Dimension.CPUS && search.to() == null;
        if (unbounded && parallel > 1 && !runtime.isCluster()) {
            console.say("Running one trial at a time, not " + parallel
                    + ": without search.to, a search may need the whole machine.");
            return PlacementFactory.of(runtime, info, plan.cells(), 1, false, console::say);
        }
        boolean isBounded = search == null || search.to() != null;
        boolean isAlone = Baseline.gateOf(plan.baseline()) == null;
        return PlacementFactory.of(runtime, info, largestCells(plan), parallel, isBounded && isAlone, console::say);
    }

    private RunResult measure(RunFolder folder, RuntimeInfo info, Placement placement) {
        StoredRun stored = folder.load();
        LOG.info(
                "{} trials stored; environment {}",
                stored.trials().size(),
                folder.manifest().environment());
        Search search = plan.search();
        boolean gate = Baseline.gateOf(plan.baseline()) != null;
        TrialSource source = gate
                ? new GateSource(plan, stored, console)
                : search == null
                        ? new SweepSource(plan, stored.trials())
                        : new SearchSource(plan, search, info.machine().cpus().size(), stored.trials());
        // A gate prints its own lines, two for each pair.
        Console trialLines = gate ? new Console(new PrintWriter(Writer.nullWriter()), 0, line -> line) : console;
        TrialRecorder recorder = new TrialRecorder(folder, console::say);
        boolean interrupted = false;
        Outage outage = null;
        try (ProgressReporter progress = new ProgressReporter(trialLines, placement.parallelism(), search != null)) {
            new TrialDispatcher(runtime, plan.secrets(), source, placement, recorder, progress).run();
        } catch (Interruption e) {
            interrupted = true;
        } catch (Outage e) {
            outage = e;
        }
        RunFolder kept = recorder.close(plan.text());
        DiagnosticLog.writeTo(kept.path());
        if (outage != null) {
            console.say("Stopped, since " + runtime.name() + " stays down: "
                    + plan.secrets().redact(String.valueOf(outage.getMessage())));
            console.say("Finished trials are kept; once it is back, continue with: throttlelab resume "
                    + ShellWords.quote(kept.path().toString()));
        }
        return new RunResult(kept, recorder.run(), interrupted, recorder.storedAll() && outage == null);
    }

    /** The cells at their most demanding, which for a search is at its upper bound. */
    private static List<Cell> largestCells(Plan plan) {
        Search search = plan.search();
        Double to = search == null ? null : search.to();
        return search == null || to == null
                ? plan.cells()
                : plan.cells().stream()
                        .map(cell -> search.services().isEmpty()
                                ? Cells.at(cell, search.dimension(), to)
                                : Cells.at(
                                        cell,
                                        search,
                                        search.services().stream()
                                                .collect(Collectors.toMap(name -> name, name -> CpuLimit.of(to)))))
                        .toList();
    }
}
