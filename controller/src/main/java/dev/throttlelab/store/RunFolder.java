package dev.throttlelab.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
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
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One run's files. */
public final class RunFolder {
    public static final String MANIFEST = "run.json";
    public static final String PLAN = "plan.yaml";
    public static final String SUMMARY = "summary.json";
    public static final String REPORT = "report.html";
    private static final String TRIALS = "trials";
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
        for (String name : List.of(PLAN, SUMMARY, REPORT, TRIALS)) {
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
            return read(path.resolve(MANIFEST), Manifest.class);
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
                trials.add(read(file, Trial.class));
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

    public void add(Trial trial) {
        write(String.format(Locale.ROOT, "%s/%05d.json", TRIALS, trial.sequence()), json(trial));
    }

    /** Writes or replaces a file of this run, whole or not at all. */
    public void write(String name, String content) {
        Path file = path.resolve(name).toAbsolutePath();
        Path draft = file.resolveSibling("." + file.getFileName() + ".tmp");
        try {
            Files.createDirectories(file.getParent());
            try {
                Files.write(
                        draft,
                        content.getBytes(UTF_8),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.TRUNCATE_EXISTING,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DSYNC);
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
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

    private static <T> T read(Path file, Class<T> type) throws IOException {
        JsonNode tree = Json.MAPPER.readTree(Files.readAllBytes(file));
        int format = tree.path("format").asInt();
        if (format > Manifest.FORMAT) {
            throw new BadPlanException(file + " has format " + format + ", and this version reads up to format "
                    + Manifest.FORMAT + "; open it with a newer throttlelab");
        }
        if (format < 1) {
            throw new IOException("it is empty or names no format");
        }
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
