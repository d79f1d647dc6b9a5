package dev.throttlelab.run;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.analysis.trial.NamedImage;
import dev.throttlelab.analysis.trial.Validity;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.parse.units.GoalParser;
import dev.throttlelab.run.source.MeasuredWindow;
import dev.throttlelab.run.source.PendingTrial;
import dev.throttlelab.run.trial.TrialOutcome;
import dev.throttlelab.run.trial.Window;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.StoreException;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredCell;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Validates and stores trials. On a full disk their results stay in memory, without their evidence, and each new trial retries the write. */
final class TrialRecorder {
    private final RunFolder folder;
    private final List<Goal> goals;
    private final Consumer<String> notices;
    private final Deque<Trial> unstored = new ArrayDeque<>();

    /** By the settings that name an image, the digest that the run first met under them. */
    private final Map<NamedImage, String> digests = new HashMap<>();

    private int sequence;

    TrialRecorder(RunFolder folder, Consumer<String> notices) {
        this.folder = folder;
        this.goals = folder.manifest().goals().stream().map(GoalParser::parse).toList();
        this.notices = notices;
        this.sequence = folder.lastSequence();
        folder.load()
                .trials()
                .forEach(trial -> trial.valid()
                        .ifPresent(measured -> changedImage(trial.cell().settings(), measured)));
    }

    Trial add(MeasuredWindow result, Duration elapsed) {
        PendingTrial pending = result.trial();
        Window window = pending.window();
        TrialOutcome outcome = result.outcome();
        Measurement measurement = outcome instanceof TrialOutcome.Measured measured ? measured.measurement() : null;
        List<Diagnostic> diagnostics = diagnose(pending, outcome);

        Trial trial = new Trial(
                Manifest.FORMAT,
                ++sequence,
                StoredCell.of(window.cell()),
                pending.origin(),
                pending.purpose(),
                window.repetition(),
                pending.attempt(),
                result.place(),
                result.startedAt().truncatedTo(ChronoUnit.MILLIS).toString(),
                elapsed.toMillis(),
                measurement == null ? Status.FAILED : Validity.status(diagnostics),
                diagnostics,
                measurement);
        unstored.add(trial);
        try {
            flush(1);
            folder.add(trial, outcome instanceof TrialOutcome.Measured measured ? measured.evidence() : Map.of());
            unstored.clear();
            if (outcome instanceof TrialOutcome.Failed failed && !failed.logs().isBlank()) {
                folder.write(String.format(Locale.ROOT, "logs/%05d.log", sequence), failed.logs());
            }
        } catch (StoreException e) {
            notices.accept("Warning: " + e.getMessage()
                    + "; the run goes on, and keeps its trials in memory until there is room.");
        }
        return trial;
    }

    /** The folder that holds every trial: the run's own or, if that is still full, a copy among the temporary files. */
    RunFolder close(String planText) {
        try {
            flush(0);
            return folder;
        } catch (StoreException full) {
            try {
                StoredRun stored = folder.load();
                RunFolder copy =
                        RunFolder.create(Files.createTempDirectory("throttlelab-run-"), stored.manifest(), planText);
                stored.trials().forEach(trial -> copy.add(trial, folder.attachments(trial)));
                unstored.forEach(copy::add);
                notices.accept(full.getMessage() + "; the whole run is in " + copy.path() + " instead.");
                return copy;
            } catch (IOException | StoreException e) {
                notices.accept(full.getMessage()
                        + ", and there is no room for a copy; 'throttlelab resume' measures what could not be stored.");
                return folder;
            }
        }
    }

    /** Everything measured, stored or not. */
    StoredRun run() {
        StoredRun stored = folder.load();
        return new StoredRun(
                stored.manifest(),
                Stream.concat(stored.trials().stream(), unstored.stream()).toList(),
                stored.damaged());
    }

    boolean storedAll() {
        return unstored.isEmpty();
    }

    /** Stores the oldest, until only so many are left. */
    private void flush(int left) {
        while (unstored.size() > left) {
            folder.add(unstored.getFirst());
            unstored.removeFirst();
        }
    }

    /** A cluster's nodes resolve a tag for each pod, so it can move during a run. Two images are never one cell's figures. */
    private List<Diagnostic> changedImage(Map<String, String> settings, Measurement measured) {
        NamedImage image = NamedImage.of(settings);
        Set<String> seen = new LinkedHashSet<>();
        for (String digest : Measurements.imageDigests(List.of(measured))) {
            seen.add(digests.computeIfAbsent(image, first -> digest));
            seen.add(digest);
        }
        return seen.size() > 1 ? List.of(TrialCode.IMAGE_CHANGED.with(image.name(), List.copyOf(seen))) : List.of();
    }

    private List<Diagnostic> diagnose(PendingTrial pending, TrialOutcome outcome) {
        Cell cell = pending.cell();
        if (outcome instanceof TrialOutcome.Measured measured) {
            return Stream.of(
                            pending.purpose() == Trial.Purpose.GATE
                                    ? Validity.checkPaired(cell, measured.measurement(), goals)
                                    : Validity.check(cell, measured.measurement()),
                            measured.errors(),
                            changedImage(cell.settings(), measured.measurement()))
                    .flatMap(List::stream)
                    .toList();
        }
        List<String> reasons = ((TrialOutcome.Failed) outcome).reasons();
        return reasons.stream().map(TrialCode.TRIAL_FAILED::with).toList();
    }
}
