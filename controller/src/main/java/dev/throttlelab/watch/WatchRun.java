package dev.throttlelab.watch;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.run.RunOptions;
import dev.throttlelab.run.RunResult;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.runtime.WatchedTarget;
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
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Stores a watch as a run with one cell and one trial. */
public final class WatchRun {
    public static final String SAMPLES = "samples.csv";
    public static final Duration MAX_LENGTH = SamplesFile.MAX_LENGTH;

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

    /** Samples a target, and closes it before the samples are worked through. */
    public RunResult live(WatchedTarget target, Duration length, Console console) {
        LiveWatch watch;
        RunFolder folder;
        Machine machine;
        CgroupLimits limits;
        try (target) {
            machine = target.probe().agent().machine();
            limits = target.probe()
                    .agent()
                    .call(Route.INSPECT, target.probe().cgroup())
                    .limits();
            folder = create(
                    limits,
                    Map.of(
                            "kernel",
                            machine.kernel(),
                            "cgroup",
                            "v" + limits.cgroupVersion(),
                            "cpu_model",
                            machine.cpuModel(),
                            "cpus",
                            Integer.toString(cores(limits, machine))));
            DiagnosticLog.writeTo(folder.path());
            console.say("Watching " + subject + " for " + Units.duration(length) + ", into " + folder.path()
                    + ". Ctrl-C ends it sooner, with a report.");
            watch = new LiveWatch(target, limits, console);
            watch.record(folder.path().resolve(SAMPLES), length);
        }
        WatchConditions conditions = new WatchConditions(
                limits,
                cores(limits, machine),
                watch.tickNanos(),
                machine.kernel().replaceFirst("^Linux ", ""));
        SampleAnalysis analysis = new SampleAnalysis(folder.path().resolve(SAMPLES), conditions, questions, true);
        Measurement measured = analysis.measurement(watch.threads(), watch.throttledChildren(), watch.costCpus());
        analysis.logFault().ifPresent(fault -> console.print("The log was left out: " + fault));
        return store(
                folder,
                measured,
                Stream.concat(watch.earlyEnd().stream(), analysis.notes().stream())
                        .toList(),
                watch.wasInterrupted());
    }

    /** Reads a recording that was made elsewhere. No folder is made for one that is refused. */
    public RunResult recorded(Path samples, WatchConditions conditions) {
        SampleAnalysis analysis = new SampleAnalysis(samples, conditions, questions, false);
        Measurement measured = analysis.measurement(List.of(), List.of(), null);
        RunFolder folder = create(conditions.limits(), Map.of("cpus", Integer.toString(conditions.cores())));
        return store(folder, measured, analysis.notes(), false);
    }

    private static int cores(CgroupLimits limits, Machine machine) {
        return Math.max(1, requireNonNullElse(limits.cpuset(), machine.cpus()).size());
    }

    private RunFolder create(CgroupLimits limits, Map<String, String> facts) {
        Double cpus = limits.quotaCpus();
        Duration period =
                Duration.ofNanos(1000 * requireNonNullElse(limits.periodMicros(), Limits.NONE.periodMicros()));
        Limits quota = Limits.ofQuota(cpus == null ? null : CpuLimit.of(cpus), period, null);
        Map<String, String> settings = new TreeMap<>(Map.of(
                "limits.cpus",
                cpus == null ? "none" : NumberFormats.plain(NumberFormats.tidy(cpus)),
                "limits.period",
                Units.duration(period)));
        Map<String, String> environment = new TreeMap<>(facts);
        environment.put("tool", toolVersion);
        String name = "watch " + subject;
        Manifest manifest = new Manifest(
                Manifest.FORMAT,
                Manifest.WATCH,
                name,
                startedAt.toString(),
                Manifest.WATCH,
                environment,
                options.labels(),
                options.invocation(),
                List.of(),
                List.of(new StoredCell(
                        "all", Map.of(), settings, List.of(StoredService.running(quota)), null, StoredLoad.NONE)),
                1,
                List.of(),
                null,
                null);
        Path path = options.folder(name);
        if (Files.exists(path.resolve(SAMPLES)) && !RunFolder.holdsRun(path)) {
            throw new BadPlanException(path + " already has a " + SAMPLES + "; choose another --out");
        }
        return RunFolder.create(path, manifest, NO_PLAN);
    }

    private RunResult store(RunFolder folder, Measurement measured, List<Diagnostic> notes, boolean interrupted) {
        Manifest manifest = folder.manifest();
        StoredCell cell = manifest.cells().get(0);
        Trial trial = new Trial(
                Manifest.FORMAT,
                1,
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
        folder.add(trial);
        return new RunResult(folder, new StoredRun(manifest, List.of(trial), List.of()), interrupted, true);
    }
}
