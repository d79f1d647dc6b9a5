package dev.throttlelab.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Manifest;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One run's files. */
public final class RunFolder {
    public static final String MANIFEST = "run.json";
    public static final String PLAN = "plan.yaml";
    public static final String SUMMARY = "summary.json";
    public static final String REPORT = "report.html";
    public static final String PREDICTIONS = "predictions.json";
    private static final String TRIALS = "trials";
    private static final String FORMAT = "format";
    private static final String FINGERPRINT = "fingerprint";
    private static final Pattern TRIAL_FILE = Pattern.compile("([0-9]{5,9})\\.json");

    private final Path path;

    private RunFolder(Path path) {
        this.path = path;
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
        folder.write(MANIFEST, json(manifest));
        return folder;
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
            Manifest manifest = bind(readTree(path.resolve(MANIFEST)), Manifest.class);
            StoredReplays.offer(path, manifest);
            return manifest;
        } catch (IOException e) {
            throw new StoreException(path.resolve(MANIFEST) + " is damaged: " + cause(e), e);
        }
    }

    /** Everything stored so far. A trial file that cannot be read is named and left out. */
    public StoredRun load() {
        Manifest manifest = manifest();
        List<Trial> trials = new ArrayList<>();
        List<String> damaged = new ArrayList<>();
        for (Path file : trialFiles().values()) {
            try {
                trials.add(bind(readTree(file), Trial.class));
            } catch (IOException e) {
                damaged.add(path.relativize(file) + " is damaged and was left out: " + cause(e));
            }
        }
        return new StoredRun(manifest, List.copyOf(trials), List.copyOf(damaged));
    }

    /** The highest sequence number in use, damaged files included; 0 when there is none. */
    public int lastSequence() {
        NavigableMap<Integer, Path> files = trialFiles();
        return files.isEmpty() ? 0 : files.lastKey();
    }

    /** Stores a trial, and removes the reports that were made without it. */
    public void add(Trial trial) {
        try {
            Files.deleteIfExists(path.resolve(SUMMARY));
            Files.deleteIfExists(path.resolve(REPORT));
        } catch (IOException e) {
            throw new StoreException("cannot remove the outdated reports in " + path + ": " + cause(e), e);
        }
        write(String.format(Locale.ROOT, "%s/%05d.json", TRIALS, trial.sequence()), json(trial));
    }

    /** The content of {@link #PREDICTIONS}: what was worked out from a run, with the fingerprint of that run. */
    public static String predictionsJson(StoredRun from, Record predictions) {
        ObjectNode tree =
                Json.MAPPER.createObjectNode().put(FORMAT, Manifest.FORMAT).put(FINGERPRINT, fingerprint(from));
        return json(tree.setAll(Json.MAPPER.<ObjectNode>valueToTree(predictions)));
    }

    /** Empty if the file is missing or damaged, or was worked out from other trials than this run has. */
    public <T extends Record> Optional<T> readPredictions(StoredRun run, Class<T> type) {
        try {
            JsonNode tree = readTree(path.resolve(PREDICTIONS));
            return tree.path(FINGERPRINT).asText().equals(fingerprint(run))
                    ? Optional.of(bind(tree, type))
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** A file that was worked out from the run; empty if it is missing or damaged. */
    public <T extends Record> Optional<T> readDerived(String name, Class<T> type) {
        try {
            T stored = Json.MAPPER.readValue(path.resolve(name).toFile(), type);
            IntegrityCheck.check(name, stored);
            return Optional.of(stored);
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
        boolean sync = name.equals(MANIFEST) || name.equals(PLAN) || name.startsWith(TRIALS + "/");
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
            throw new StoreException("cannot write " + path.resolve(name) + ": " + cause(e), e);
        }
    }

    private NavigableMap<Integer, Path> trialFiles() {
        NavigableMap<Integer, Path> files = new TreeMap<>();
        if (Files.isDirectory(path.resolve(TRIALS))) {
            try (DirectoryStream<Path> entries = Files.newDirectoryStream(path.resolve(TRIALS))) {
                for (Path file : entries) {
                    Matcher name = TRIAL_FILE.matcher(file.getFileName().toString());
                    if (name.matches()) {
                        files.put(Integer.parseInt(name.group(1)), file);
                    }
                }
            } catch (IOException e) {
                throw new StoreException("cannot list " + path.resolve(TRIALS) + ": " + cause(e), e);
            }
        }
        return files;
    }

    private static JsonNode readTree(Path file) throws IOException {
        JsonNode tree = Json.MAPPER.readTree(Files.readAllBytes(file));
        int format = tree.path(FORMAT).asInt();
        if (format > Manifest.FORMAT) {
            throw new BadPlanException(file + " has format " + format + ", and this version reads up to format "
                    + Manifest.FORMAT + "; open it with a newer throttlelab");
        }
        if (format < 1) {
            throw new IOException("it is empty or names no format");
        }
        return tree;
    }

    private static <T> T bind(JsonNode tree, Class<T> type) throws IOException {
        T stored = Json.MAPPER.treeToValue(tree, type);
        IntegrityCheck.check("its content", stored);
        return stored;
    }

    private static String json(Object value) {
        return Json.MAPPER.valueToTree(value) + "\n";
    }

    private static String cause(IOException e) {
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        return e instanceof JsonProcessingException
                ? "it is cut short or is not the JSON that a run writes"
                : String.valueOf(e.getMessage());
    }
}
