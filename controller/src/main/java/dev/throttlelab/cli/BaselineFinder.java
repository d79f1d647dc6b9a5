package dev.throttlelab.cli;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.StoreException;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the run that {@code --baseline} names, before anything starts. */
final class BaselineFinder {
    private BaselineFinder() {}

    /** {@code latest} is the newest run of this plan in {@code parent} with every cell valid, or failing that, some cell. */
    static Optional<Path> find(String option, Path parent, String planName, Console console) {
        if (!option.equals("latest")) {
            RunFolder named = RunFolder.open(Path.of(option));
            var unused = named.manifest();
            return Optional.of(named.path());
        }
        Optional<RunFolder> latest = best(runsOf(parent, planName));
        console.say(latest.map(folder -> "The baseline is " + folder.path())
                .orElse(parent + " has no earlier run of " + planName
                        + " to compare with; this one will be the next one's baseline."));
        return latest.map(RunFolder::path);
    }

    private static Optional<RunFolder> best(List<RunFolder> newestFirst) {
        Optional<RunFolder> partial = Optional.empty();
        for (RunFolder folder : newestFirst) {
            Set<Status> statuses = Set.copyOf(RunSummarizer.statuses(folder.load()));
            if (statuses.equals(Set.of(Status.VALID))) {
                return Optional.of(folder);
            }
            if (partial.isEmpty() && statuses.contains(Status.VALID)) {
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
