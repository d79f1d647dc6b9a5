package dev.throttlelab.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.store.upgrade.Upgrade;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;

/** One run's files. */
public final class RunFolder {
    public static final String MANIFEST = "run.json";
    public static final String PLAN = "plan.yaml";
    public static final String SUMMARY = "summary.json";
    public static final String REPORT = "report.html";
    public static final String PREDICTIONS = "predictions.json";
    public static final String COMPARISON = "comparison.json";
    private static final String TRIALS = "trials";
    private static final String FINGERPRINT = "fingerprint";

    private final Path path;
    private final TrialFolders trials;

    private RunFolder(Path path) {
        this.path = path;
        this.trials = new TrialFolders(path.resolve(TRIALS));
    }

    public static boolean holdsRun(Path path) {
        return Files.exists(path.resolve(MANIFEST));
    }

    /** Refuses a place where a new run would overwrite anything of an earlier one, or anyone's plan. */
    public static void requireVacant(Path path) {
        if (holdsRun(path)) {
            throw new BadPlanException(
                    path + " already holds a run; choose another --out, or finish it with: throttlelab resume " + path);
        }
        if (Files.exists(path) && !Files.isDirectory(path)) {
            throw new BadPlanException(path + " is a file; --out names a folder");
        }
        for (String name : List.of(PLAN, SUMMARY, REPORT, PREDICTIONS, TRIALS)) {
            if (Files.exists(path.resolve(name))) {
                throw new BadPlanException(
                        path + " already has a " + name + " that the run would overwrite; choose another --out");
            }
        }
    }

    /** Starts a new run. The manifest is written last, since it is what makes the folder a run. */
    public static RunFolder create(Path path, Manifest manifest, String planText) {
        requireVacant(path);
        RunFolder folder = new RunFolder(path);
        folder.write(PLAN, planText);
        StoredReplays.write(path, manifest);
        folder.write(MANIFEST, StoredJson.text(manifest));
        return folder;
    }

    /** For a watch, whose cells are known only when it ends. */
    public void replace(Manifest manifest) {
        write(MANIFEST, StoredJson.text(manifest));
    }

    public static RunFolder open(Path path) {
        if (!holdsRun(path)) {
            throw new BadPlanException(
                    path + (Files.exists(path) ? " holds no run: it has no " + MANIFEST : " does not exist"));
        }
        return new RunFolder(path);
    }

    public Path path() {
        return path;
    }

    public Manifest manifest() {
        try {
            Manifest manifest = StoredJson.read(path.resolve(MANIFEST), Upgrade.MANIFEST, Manifest.class);
            StoredReplays.offer(path, manifest);
            return manifest;
        } catch (IOException e) {
            throw new StoreException(path.resolve(MANIFEST), "is damaged: " + StoredJson.cause(e), e);
        }
    }

    /** The results stored so far, without their attachments. One that cannot be read is named and left out. */
    public StoredRun load() {
        Manifest manifest = manifest();
        Map<Path, String> damaged = new ConcurrentSkipListMap<>();
        List<Trial> read = List.copyOf(trials.results().values()).parallelStream()
                .<Trial>mapMulti((file, keep) -> {
                    try {
                        keep.accept(StoredJson.read(file, Upgrade.TRIAL, Trial.class));
                    } catch (IOException e) {
                        damaged.put(
                                file, path.relativize(file) + " is damaged and was left out: " + StoredJson.cause(e));
                    }
                })
                .toList();
        return new StoredRun(manifest, read, List.copyOf(damaged.values()));
    }

    /** The highest sequence number in use, damaged files included; 0 when there is none. */
    public int lastSequence() {
        NavigableMap<Integer, Path> files = trials.results();
        return files.isEmpty() ? 0 : files.lastKey();
    }

    /** Stores a trial that has no evidence. */
    public void add(Trial trial) {
        add(trial, Map.of());
    }

    /** Stores a trial with its evidence, by file name, and removes the reports that were made without it. */
    public void add(Trial trial, Map<String, byte[]> attachments) {
        try {
            Files.deleteIfExists(path.resolve(SUMMARY));
            Files.deleteIfExists(path.resolve(REPORT));
        } catch (IOException e) {
            throw new StoreException("cannot remove the outdated reports in " + path + ": " + StoredJson.cause(e), e);
        }
        trials.add(trial, attachments);
    }

    /** All of a trial's evidence, by file name. */
    public Map<String, byte[]> attachments(Trial trial) {
        return trials.attachments(trial.sequence());
    }

    /** The content of {@link #PREDICTIONS}: what was worked out from a run, with the fingerprint of that run. */
    public static String predictionsJson(StoredRun from, Record predictions) {
        ObjectNode tree = Json.MAPPER
                .createObjectNode()
                .put(StoredJson.FORMAT, Manifest.FORMAT)
                .put(FINGERPRINT, fingerprint(from));
        return StoredJson.text(tree.setAll(Json.MAPPER.<ObjectNode>valueToTree(predictions)));
    }

    /** Empty if the file is missing or damaged, or was worked out from other trials than this run has. */
    public <T extends Record> Optional<T> readPredictions(StoredRun run, Class<T> type) {
        try {
            JsonNode tree = StoredJson.readTree(path.resolve(PREDICTIONS), Upgrade.PREDICTIONS);
            return tree.path(FINGERPRINT).asText().equals(fingerprint(run))
                    ? Optional.of(StoredJson.bind(tree, type))
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** A file that was worked out from the run; empty if it is missing or damaged. */
    public <T extends Record> Optional<T> readDerived(String name, Class<T> type) {
        try {
            return Json.MAPPER.readTree(path.resolve(name).toFile()) instanceof ObjectNode tree
                    ? Optional.of(
                            StoredJson.bind(name.equals(COMPARISON) ? Upgrade.COMPARISON.apply(tree) : tree, type))
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** A stored trial never changes, so its number and its times identify it. */
    private static String fingerprint(StoredRun run) {
        Manifest manifest = run.manifest();
        List<String> trials = run.trials().stream()
                .map(trial -> trial.sequence() + " " + trial.startedAt() + " " + trial.elapsedMillis())
                .toList();
        return UUID.nameUUIDFromBytes((manifest.id() + manifest.goals() + trials).getBytes(UTF_8))
                .toString();
    }

    /** Writes or replaces a file by atomic rename. Only the files that cannot be made again are synced to disk first. */
    public void write(String name, String content) {
        boolean sync = name.equals(MANIFEST) || name.equals(PLAN);
        Path file = path.resolve(name).toAbsolutePath();
        Path temporary = file.resolveSibling("." + file.getFileName() + ".tmp");
        try {
            Files.createDirectories(file.getParent());
            try {
                Files.write(temporary, content.getBytes(UTF_8), CREATE, TRUNCATE_EXISTING, sync ? DSYNC : WRITE);
                Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(temporary);
            }
        } catch (IOException e) {
            throw new StoreException("cannot write " + path.resolve(name) + ": " + StoredJson.cause(e), e);
        }
    }
}
