package dev.throttlelab.cli;

import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.history.History;
import dev.throttlelab.analysis.history.HistoryBuilder;
import dev.throttlelab.analysis.history.RunDigest;
import dev.throttlelab.diagnostic.ComparisonCode;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.Acceptance;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.StoreException;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Status;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Reads every run at any depth under a folder, for a history. Links are not followed, so no run counts twice. */
final class HistoryLoader extends SimpleFileVisitor<Path> {
    private final Path root;
    private final List<HistoryBuilder.Stored> runs = new ArrayList<>();
    private final SortedMap<String, Diagnostic> skipped = new TreeMap<>();

    private HistoryLoader(Path root) {
        this.root = root;
    }

    static History historyOf(Path folder, double threshold) {
        if (!Files.isDirectory(folder)) {
            throw new BadPlanException(folder + (Files.exists(folder) ? " is not a folder" : " does not exist"));
        }
        try {
            HistoryLoader loader = new HistoryLoader(folder.toRealPath());
            Files.walkFileTree(loader.root, loader);
            if (loader.runs.isEmpty() && loader.skipped.isEmpty()) {
                throw new BadPlanException(folder + " holds no runs, at any depth");
            }
            return HistoryBuilder.of(loader.runs, List.copyOf(loader.skipped.values()), threshold);
        } catch (IOException e) {
            throw new StoreException("cannot list " + folder + ": " + e.getMessage(), e);
        }
    }

    @Override
    public FileVisitResult preVisitDirectory(Path path, BasicFileAttributes attributes) {
        if (!RunFolder.holdsRun(path)) {
            if (Files.exists(path.resolve(RunFolder.SUMMARY)) && Files.exists(path.resolve(RunFolder.PLAN))) {
                skip(path, "it has lost its " + RunFolder.MANIFEST);
            }
            return FileVisitResult.CONTINUE;
        }
        try {
            RunDigest digest = digestOf(RunFolder.open(path));
            Optional<Instant> accepted = Acceptance.timeOf(path, Instant.parse(digest.startedAt()));
            runs.add(new HistoryBuilder.Stored(nameOf(path), digest, accepted.orElse(null)));
        } catch (StoreException e) {
            skip(path, e.brief());
        } catch (BadPlanException e) {
            skip(path, String.valueOf(e.getMessage()));
        } catch (IOException | RuntimeException e) {
            // One run with damaged files must not hide the history of the others.
            skip(path, "its files are not those that a run writes");
        }
        return FileVisitResult.SKIP_SUBTREE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path path, IOException failure) {
        skip(path, "it cannot be read");
        return FileVisitResult.CONTINUE;
    }

    private void skip(Path path, String reason) {
        skipped.put(nameOf(path), ComparisonCode.RUN_SKIPPED.with(nameOf(path), reason));
    }

    private String nameOf(Path path) {
        return path.equals(root) ? "." : root.relativize(path).toString();
    }

    private static RunDigest digestOf(RunFolder folder) throws IOException {
        // Refuses a run of a later format, whose summary may mean something else.
        var unused = folder.manifest();
        Optional<RunDigest> stored = storedDigest(folder.path().resolve(RunFolder.SUMMARY));
        if (stored.isPresent()) {
            return stored.get();
        }
        Report report = Report.read(folder);
        if (!report.run().damaged().isEmpty()) {
            throw new StoreException(String.join("; ", report.run().damaged()), null);
        }
        return Json.MAPPER.readValue(Format.JSON.render(report), RunDigest.class);
    }

    /** The summary of an unfinished run may be older than its trials. */
    private static Optional<RunDigest> storedDigest(Path file) {
        try {
            return Optional.ofNullable(Json.MAPPER.readValue(file.toFile(), RunDigest.class))
                    .filter(digest -> digest.format() == Summary.FORMAT)
                    .filter(digest -> digest.cells().stream().noneMatch(cell -> cell.status() == Status.INCOMPLETE));
        } catch (IOException missingOrDamaged) {
            return Optional.empty();
        }
    }
}
