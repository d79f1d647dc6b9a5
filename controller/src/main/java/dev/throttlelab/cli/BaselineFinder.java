package dev.throttlelab.cli;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.report.Report;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.store.Acceptance;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.StoreException;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.text.NumberFormats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the run that {@code --baseline} names, before anything starts. For {@code latest}, a plan's runs form a chain. It
 * begins at the anchor, which is the run accepted last or else the first, and goes on through runs that were found no worse.
 */
final class BaselineFinder {
    private BaselineFinder() {}

    /** @param anchor null when the user named the run, and so asked for that comparison alone */
    record Found(Path baseline, @Nullable Path anchor) {}

    /** @param name as comparisons give it, which holds when the folder is moved */
    private record Night(
            RunFolder folder,
            String name,
            Instant started,
            @Nullable Instant accepted,
            @Nullable Comparison comparison) {
        boolean regressed() {
            return comparison != null && comparison.has(Verdict.REGRESSED);
        }

        /** A cell that the base could not measure has no figures, and must not hold the baseline back for good. */
        boolean foundNoWorse() {
            List<Verdict> verdicts = Stream.ofNullable(comparison)
                    .flatMap(each -> each.cells().stream())
                    .filter(cell -> !cell.figures().isEmpty())
                    .map(Comparison.CellVerdict::verdict)
                    .toList();
            return !verdicts.isEmpty()
                    && Set.of(Verdict.UNCHANGED, Verdict.IMPROVED).containsAll(verdicts);
        }

        Instant standsSince() {
            return accepted == null ? started : accepted;
        }
    }

    static boolean measuredAnything(RunFolder folder) {
        Summary summary = RunSummarizer.of(folder.load());
        return summary.cells().stream().anyMatch(summary::couldMeasure);
    }

    static Optional<Found> find(String option, Path parent, String planName, Console console) {
        if (!option.equals("latest")) {
            RunFolder named = RunFolder.open(Path.of(option));
            var unused = named.manifest();
            return Optional.of(new Found(named.path(), null));
        }
        List<Night> nights = nightsOf(parent, planName);
        Optional<Night> anchor = nights.stream()
                .filter(night -> night.accepted != null)
                .max(Comparator.comparing(Night::standsSince))
                .or(() -> first(nights, parent));
        if (anchor.isEmpty()) {
            console.say(parent + " has no earlier run of " + planName
                    + " to compare with; this one will be the next one's baseline.");
            return Optional.empty();
        }
        Night latest = endOfChain(anchor.get(), nights);
        console.say("The baseline is " + latest.folder.path());
        long passedOver = nights.stream()
                .filter(night -> night.started.isAfter(latest.standsSince()))
                .count();
        if (passedOver > 0) {
            console.say(NumberFormats.count(passedOver, "later run")
                    + " did not pass a comparison; 'throttlelab accept RUN' makes one the baseline.");
        }
        return Optional.of(new Found(latest.folder.path(), anchor.get().folder.path()));
    }

    /** Removing old runs must not end an alarm, so a run that regressed is not the first, nor is an unchecked one after it. */
    private static Optional<Night> first(List<Night> nights, Path parent) {
        Optional<Night> oldest =
                nights.stream().filter(night -> measuredAnything(night.folder)).findFirst();
        if (oldest.isEmpty() || !oldest.get().regressed()) {
            return oldest;
        }
        Set<String> present = Set.copyOf(nights.stream().map(Night::name).toList());
        return Optional.of(nights.stream()
                .filter(night -> night.foundNoWorse() && !comparedWithAny(night, present))
                .findFirst()
                .orElseThrow(() -> new BadPlanException("the oldest run in " + parent
                        + " regressed, and its baseline is gone; choose one with: throttlelab accept RUN")));
    }

    private static Night endOfChain(Night anchor, List<Night> nights) {
        List<Night> newestFirst = new ArrayList<>();
        Set<String> outside = new HashSet<>();
        for (Night night : nights) {
            if (night.foundNoWorse() && !comparedWithAny(night, outside)) {
                newestFirst.add(0, night);
            } else if (night.started.isAfter(anchor.started)) {
                outside.add(night.name);
            }
        }
        return newestFirst.stream()
                .filter(night -> night.started.isAfter(anchor.standsSince()))
                .filter(night -> ExitCode.of(Report.read(night.folder)) == ExitCode.OK)
                .findFirst()
                .orElse(anchor);
    }

    private static boolean comparedWithAny(Night night, Set<String> names) {
        return night.comparison != null && names.contains(night.comparison.base());
    }

    /** Oldest first. */
    private static List<Night> nightsOf(Path parent, String planName) {
        if (!Files.isDirectory(parent)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(parent)) {
            return entries.filter(RunFolder::holdsRun)
                    .flatMap(path -> read(RunFolder.open(path), planName).stream())
                    .sorted(Comparator.comparing(Night::started))
                    .toList();
        } catch (IOException e) {
            throw new StoreException("cannot list " + parent + ": " + e.getMessage(), e);
        }
    }

    private static Optional<Night> read(RunFolder folder, String planName) {
        try {
            Manifest manifest = folder.manifest();
            if (!manifest.name().equals(planName) || manifest.watched() || manifest.predicted()) {
                return Optional.empty();
            }
            Instant started = Instant.parse(manifest.startedAt());
            return Optional.of(new Night(
                    folder,
                    RunComparator.nameOf(manifest),
                    started,
                    Acceptance.timeOf(folder.path(), started).orElse(null),
                    folder.readDerived(RunFolder.COMPARISON, Comparison.class).orElse(null)));
        } catch (StoreException | BadPlanException unreadable) {
            return Optional.empty();
        }
    }
}
