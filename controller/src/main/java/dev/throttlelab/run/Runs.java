package dev.throttlelab.run;

import dev.throttlelab.analysis.Numerals;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Cells;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import dev.throttlelab.result.Manifest;
import dev.throttlelab.result.Trial;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Site;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.runtime.local.LocalRuntime;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.trial.Trials;
import java.util.List;
import java.util.stream.Stream;

/** Starts and resumes runs of one plan on one runtime. */
public final class Runs {
    private final Plan plan;
    private final TargetRuntime runtime;
    private final Console console;
    private final String tool;

    /** Takes this program's version, for the record. */
    public Runs(Plan plan, TargetRuntime runtime, Console console, String tool) {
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

    public Finished start(Request request, String id) {
        requireRunnable(plan, runtime);
        try (Lock machine = lockMachine()) {
            Site site = prepare();
            Placement placement = placement(site, request.invocation().parallel());
            Manifest manifest =
                    Manifests.of(plan, request, id, runtime.name(), Manifests.environment(site, placement, tool));
            RunFolder folder = RunFolder.create(request.folder(plan), manifest, plan.text());
            try (Lock own = Lock.onFolder(folder.path())) {
                console.say("Running " + plan.name() + " on " + site.runtime() + ", into " + folder.path());
                return measure(folder, site, placement);
            }
        }
    }

    /** Runs only what the folder lacks. */
    public Finished resume(RunFolder folder) {
        Manifest manifest = folder.manifest();
        Manifests.requireSameCells(manifest, plan);
        requireRunnable(plan, runtime);
        try (Lock own = Lock.onFolder(folder.path());
                Lock machine = lockMachine()) {
            Site site = prepare();
            Placement placement = placement(site, manifest.invocation().parallel());
            Manifests.requireSameEnvironment(manifest, Manifests.environment(site, placement, tool));
            return measure(folder, site, placement);
        }
    }

    private Lock lockMachine() {
        return runtime.isCluster() ? Lock.none() : Lock.onMachine(console::say);
    }

    private Site prepare() {
        // An orphan of the local runtime disturbs any run on this machine.
        List<String> processes =
                runtime.isCluster() || runtime instanceof LocalRuntime ? List.of() : LocalRuntime.sweep(console::say);
        Stream.concat(processes.stream(), runtime.sweep().stream())
                .forEach(thing -> console.say("Removed what a dead run left: " + thing));
        return runtime.prepare(plan.cells());
    }

    private Placement placement(Site site, int wanted) {
        Search search = plan.search();
        boolean unbounded = search != null && search.dimension() == Search.Dimension.CPUS && search.to() == null;
        if (unbounded && wanted > 1 && !runtime.isCluster()) {
            console.say("Running one trial at a time, not " + wanted
                    + ": without search.to, a search may need the whole machine.");
            return new OneAtATime(site.machine().cpus());
        }
        return Placements.of(runtime, site, plan.cluster(), extremes(plan), wanted, console::say);
    }

    private Finished measure(RunFolder folder, Site site, Placement placement) {
        List<Trial> stored = folder.load().trials();
        Search search = plan.search();
        Source source = search == null
                ? new Sweep(plan, stored)
                : new Searching(plan, search, site.machine().cpus().size(), stored);
        Ledger ledger = new Ledger(folder, console::say);
        boolean interrupted = false;
        try (Progress progress = new Progress(console, placement.lanes(), search != null)) {
            new Dispatcher(new Trials(runtime, plan.secrets()), source, placement, ledger, progress).run();
        } catch (Interruption e) {
            interrupted = true;
        }
        return new Finished(ledger.close(plan.text()), ledger.run(), interrupted, ledger.storedAll());
    }

    /** The cells at the most that the plan asks for, which for a search is its high end. */
    private static List<Cell> extremes(Plan plan) {
        Search search = plan.search();
        Double to = search == null ? null : search.to();
        return search == null || to == null
                ? plan.cells()
                : plan.cells().stream()
                        .map(cell -> Cells.withSetting(cell, search.dimension().key(), Numerals.plain(to)))
                        .toList();
    }
}
