package dev.throttlelab.cli;

import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.report.Report;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.StoreException;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.text.NumberFormats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the run that {@code --baseline} names, before anything starts. */
final class BaselineFinder {
    /** The file that marks a run whose figures are expected from then on. */
    static final String ACCEPTED = "accepted";

    private BaselineFinder() {}

    static boolean isAccepted(Path run) {
        return Files.exists(run.resolve(ACCEPTED));
    }

    static boolean measuredAnything(Summary summary) {
        return summary.cells().stream().anyMatch(summary::couldMeasure);
    }

    /**
     * {@code latest} is the newest run of this plan in {@code parent} that passed or was accepted. Without one, it is the
     * newest that measured something and did not regress.
     */
    static Optional<Path> find(String option, Path parent, String planName, Console console) {
        if (!option.equals("latest")) {
            RunFolder named = RunFolder.open(Path.of(option));
            var unused = named.manifest();
            return Optional.of(named.path());
        }
        List<RunFolder> runs = runsOf(parent, planName);
        Optional<RunFolder> latest = best(runs);
        console.say(latest.map(folder -> "The baseline is " + folder.path())
                .orElse(parent + " has no earlier run of " + planName
                        + " to compare with; this one will be the next one's baseline."));
        int passedOver = latest.map(runs::indexOf).orElse(0);
        if (passedOver > 0) {
            console.say(NumberFormats.count(passedOver, "later run")
                    + " did not pass; 'throttlelab accept RUN' makes one the baseline.");
        }
        return latest.map(RunFolder::path);
    }

    private static Optional<RunFolder> best(List<RunFolder> newestFirst) {
        Optional<RunFolder> partial = Optional.empty();
        for (RunFolder folder : newestFirst) {
            if (isAccepted(folder.path())) {
                return Optional.of(folder);
            }
            Report report = Report.read(folder);
            if (ExitCodePolicy.of(report) == ExitCode.OK) {
                return Optional.of(folder);
            }
            Comparison comparison = report.summary().comparison();
            boolean regressed = comparison != null && comparison.has(Comparison.Verdict.REGRESSED);
            if (partial.isEmpty() && !regressed && measuredAnything(report.summary())) {
                partial = Optional.of(folder);
            }
        }
        return partial;
    }

    private static List<RunFolder> runsOf(Path parent, String planName) {
        if (!Files.isDirectory(parent)) {
            return List.of();
        }
        Map<RunFolder, Instant> started = new HashMap<>();
        try (Stream<Path> entries = Files.list(parent)) {
            entries.filter(RunFolder::holdsRun).map(RunFolder::open).forEach(folder -> {
                try {
                    Manifest manifest = folder.manifest();
                    if (manifest.name().equals(planName)) {
                        started.put(folder, Instant.parse(manifest.startedAt()));
                    }
                } catch (StoreException | BadPlanException unreadable) {
                    // An unreadable run is passed over.
                }
            });
        } catch (IOException e) {
            throw new StoreException("cannot list " + parent + ": " + e.getMessage(), e);
        }
        return started.entrySet().stream()
                .sorted(Map.Entry.<RunFolder, Instant>comparingByValue().reversed())
                .map(Map.Entry::getKey)
                .toList();
    }
}
