package dev.throttlelab.watch;

import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.run.RunOptions;
import dev.throttlelab.run.RunResult;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.runtime.Discovery;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.StoredLoad;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.StoredService;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.text.NumberFormats;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stores a watch as a run with a cell and a trial for each target. */
public final class WatchRun {
    public static final String SAMPLES = "samples.csv";
    public static final Duration MAX_LENGTH = SamplesFile.MAX_LENGTH;

    static final String SAMPLES_FOLDER = "samples";

    private static final String ONLY_CELL = "all";
    private static final String NO_PLAN = "# This run was made by `throttlelab watch`, which takes no plan.\n";

    private final String subject;
    private final RunOptions options;
    private final WatchQuestions questions;
    private final String toolVersion;
    private final Instant startedAt = Instant.now().truncatedTo(ChronoUnit.MILLIS);

    /** {@code subject} is what is watched, as the user named it. */
    public WatchRun(String subject, RunOptions options, WatchQuestions questions, String toolVersion) {
        this.subject = subject;
        this.options = options;
        this.questions = questions;
        this.toolVersion = toolVersion;
    }

    /** Throws {@link BadPlanException} if the log is one that a live watch could not use. It may still be empty. */
    public void checkLog() {
        Path file = questions.requests();
        if (file != null && hasEntries(file)) {
            var unused = new RequestLog(file, questions.logOptions(), 1000 * startedAt.toEpochMilli());
        }
    }

    /** Every entry has a time, which a blank line or a header has not. */
    private static boolean hasEntries(Path file) {
        try (Stream<String> lines = Files.lines(file, StandardCharsets.ISO_8859_1)) {
            List<String> first = lines.filter(line -> !line.isBlank()).limit(2).toList();
            return first.size() > 1
                    || first.stream().flatMapToInt(String::chars).anyMatch(Character::isDigit);
        } catch (IOException | UncheckedIOException e) {
            throw new BadPlanException("cannot read " + file + ": " + e.getMessage());
        }
    }

    /**
     * Watches what a discovery finds, and closes that before the samples are worked through.
     *
     * @param length null to watch until an interrupt, without writing samples
     * @param profiled whether to sample stacks too, which needs a length
     * @param table draws the ranking, in a terminal
     * @param listener gets every snapshot. With one, the watch goes on when its only target restarts or is resized
     */
    public RunResult live(
            Discovery discovery,
            @Nullable Duration length,
            boolean profiled,
            Console console,
            Consumer<FleetSnapshot> table,
            @Nullable Consumer<FleetSnapshot> listener) {
        Path path = options.folder(name());
        TargetRecords fleet;
        LiveWatch watch;
        RunFolder folder;
        try (discovery) {
            List<Discovery.Found> found = discovery.targets();
            String detailed = detailedOf(discovery, found);
            if (found.isEmpty()) {
                console.say("Nothing of " + subject + " is running yet.");
            }
            requireNoSamples(path);
            WatchProfilers profilers = profiled ? new WatchProfilers(discovery, found, detailed != null) : null;
            fleet = new TargetRecords(length == null ? null : path, detailed, questions.maxDelay(), profilers);
            watch = new LiveWatch(discovery, fleet, detailed != null && listener == null, console::say);
            try (watch;
                    profilers) {
                watch.start(found);
                folder = RunFolder.create(path, manifest(factsOf(watch.machine(), fleet), cellsOf(fleet)), NO_PLAN);
                DiagnosticLog.writeTo(path);
                console.say("Watching " + subject + (length == null ? "" : " for " + Units.duration(length)) + ", into "
                        + path + ". Ctrl-C ends it" + (length == null ? "" : " sooner") + ", with a report.");
                Consumer<FleetSnapshot> progress = new WatchProgress(console, table);
                watch.follow(length, listener == null ? progress : listener.andThen(progress));
            } finally {
                console.setStatus("");
            }
        }
        if (fleet.size() == 0) {
            throw new RuntimeFault("nothing of " + subject + " ran during the watch");
        }
        List<TargetSnapshot> all =
                fleet.targets().stream().map(TargetRecord::snapshot).toList();
        List<StoredCell> cells = cellsOf(fleet);
        Manifest manifest = manifest(factsOf(watch.machine(), fleet), cells);
        folder.replace(manifest);
        Set<String> parents = TargetSnapshot.parentsIn(all);
        List<Trial> trials = new ArrayList<>();
        for (TargetRecord record : fleet.targets()) {
            TargetMeasurement target = new TargetMeasurement(record, questions);
            // The cost leaves the profilers out, and so would be too low.
            Measurement measured = target.measurement(all, parents, profiled ? null : watch.costCpus());
            TargetProfile stacks = record.stacks == null ? new TargetProfile() : record.stacks.kept;
            measured = measured.with(measured.service().with(stacks.profile(target.conditions.periodNanos())));
            target.logFault().ifPresent(fault -> console.print("The log was left out: " + fault));
            List<Diagnostic> notes = Stream.of(
                            watch.earlyEnd().stream(),
                            record.gap().stream(),
                            target.notes().stream(),
                            stacks.warnings(record.found().name()).stream())
                    .flatMap(each -> each)
                    .toList();
            trials.add(
                    store(folder, trials.size() + 1, cells.get(trials.size()), measured, notes, stacks.attachments()));
        }
        return new RunResult(folder, new StoredRun(manifest, trials, List.of()), watch.wasInterrupted(), true);
    }

    /** Reads a recording that was made elsewhere. No folder is made for one that is refused. */
    public RunResult recorded(Path samples, WatchConditions conditions) {
        SampleAnalysis analysis = new SampleAnalysis(samples, conditions, questions, false);
        Measurement measured = analysis.measurement(List.of(), List.of(), null);
        StoredCell cell = cell(ONLY_CELL, conditions);
        Manifest manifest = manifest(Map.of("cpus", Integer.toString(conditions.cores())), List.of(cell));
        Path path = options.folder(name());
        requireNoSamples(path);
        RunFolder folder = RunFolder.create(path, manifest, NO_PLAN);
        Trial trial = store(folder, 1, cell, measured, analysis.notes(), Map.of());
        return new RunResult(folder, new StoredRun(manifest, List.of(trial), List.of()), false, true);
    }

    private String name() {
        return "watch " + subject;
    }

    /** The one target that was named, if it is alone or has a log. */
    private @Nullable String detailedOf(Discovery discovery, List<Discovery.Found> found) {
        boolean logged = questions.requests() != null;
        if (discovery.namesOne()
                && !found.isEmpty()
                && (found.size() == 1 || (logged && found.get(0).labels().cgroup() != null))) {
            return found.get(0).name();
        }
        if (logged) {
            throw new BadPlanException(
                    "--requests is the log of one target; name one container, POD/CONTAINER or cgroup");
        }
        return null;
    }

    private static void requireNoSamples(Path path) {
        for (String name : List.of(SAMPLES, SAMPLES_FOLDER)) {
            if (Files.exists(path.resolve(name)) && !RunFolder.holdsRun(path)) {
                throw new BadPlanException(path + " already has a " + name + "; choose another --out");
            }
        }
    }

    private static Map<String, String> factsOf(@Nullable Machine machine, TargetRecords fleet) {
        if (machine == null) {
            return Map.of();
        }
        WatchConditions only =
                fleet.size() == 1 ? fleet.targets().get(0).snapshot().conditions() : null;
        return Map.of(
                "kernel", machine.kernel(),
                "cgroup", "v" + machine.cgroupVersion(),
                "cpu_model", machine.cpuModel(),
                "cpus", Integer.toString(only == null ? machine.cpus().size() : only.cores()));
    }

    private static List<StoredCell> cellsOf(TargetRecords fleet) {
        return fleet.targets().stream()
                .map(record -> cell(
                        record.detailed && fleet.size() == 1
                                ? ONLY_CELL
                                : record.found().name(),
                        record.snapshot().conditions()))
                .toList();
    }

    /** A target that was never read has no settings, since its limit is unknown. */
    private static StoredCell cell(String id, @Nullable WatchConditions conditions) {
        Limits quota = Limits.NONE;
        Map<String, String> settings = new TreeMap<>();
        if (conditions != null) {
            Double cpus = conditions.limits().quotaCpus();
            Duration period = Duration.ofNanos(conditions.periodNanos());
            quota = Limits.ofQuota(cpus == null ? null : CpuLimit.of(cpus), period, null);
            settings.put("limits.cpus", cpus == null ? "none" : NumberFormats.plain(NumberFormats.tidy(cpus)));
            settings.put("limits.period", Units.duration(period));
        }
        return new StoredCell(id, Map.of(), settings, List.of(StoredService.running(quota)), null, StoredLoad.NONE);
    }

    private Manifest manifest(Map<String, String> facts, List<StoredCell> cells) {
        Map<String, String> environment = new TreeMap<>(facts);
        environment.put("tool", toolVersion);
        return new Manifest(
                Manifest.FORMAT,
                Manifest.WATCH,
                name(),
                startedAt.toString(),
                Manifest.WATCH,
                environment,
                options.labels(),
                options.invocation(),
                List.of(),
                cells,
                1,
                List.of(),
                null,
                null);
    }

    private Trial store(
            RunFolder folder,
            int sequence,
            StoredCell cell,
            Measurement measured,
            List<Diagnostic> notes,
            Map<String, byte[]> attachments) {
        Trial trial = new Trial(
                Manifest.FORMAT,
                sequence,
                cell,
                cell.id(),
                Trial.Purpose.WATCH,
                0,
                1,
                1,
                startedAt.toString(),
                measured.windowNanos() / 1_000_000,
                Status.VALID,
                notes,
                measured);
        folder.add(trial, attachments);
        return trial;
    }
}
