package dev.throttlelab.store;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DSYNC;

import dev.throttlelab.store.result.Trial;
import dev.throttlelab.store.upgrade.Upgrade;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A run's trials. Each is a folder that holds its result, and beside that the evidence, as named attachments. */
record TrialFolders(Path root) {
    static final String RESULT = "result.json";
    private static final Pattern NAME = Pattern.compile("([0-9]{5,9})(" + Pattern.quote(Upgrade.TRIAL_SUFFIX) + ")?");

    Path folder(int sequence) {
        return root.resolve(String.format(Locale.ROOT, "%05d", sequence));
    }

    /** The file of each trial's result, by its sequence number. */
    NavigableMap<Integer, Path> results() {
        NavigableMap<Integer, Path> files = new TreeMap<>();
        for (Path entry : list(root)) {
            Matcher name = NAME.matcher(entry.getFileName().toString());
            if (name.matches()) {
                files.put(Integer.parseInt(name.group(1)), name.group(2) == null ? entry.resolve(RESULT) : entry);
            }
        }
        return files;
    }

    /** The folder is filled under another name and then renamed, so it arrives whole or not at all. */
    void add(Trial trial, Map<String, byte[]> attachments) {
        Path folder = folder(trial.sequence());
        Path temporary = root.resolve("." + folder.getFileName() + ".tmp");
        try {
            FileUtils.deleteDirectory(temporary.toFile());
            Files.createDirectories(temporary);
            Files.write(temporary.resolve(RESULT), StoredJson.bytes(trial), CREATE_NEW, DSYNC);
            for (Map.Entry<String, byte[]> attachment : attachments.entrySet()) {
                Files.write(temporary.resolve(attachment.getKey()), attachment.getValue(), CREATE_NEW, DSYNC);
            }
            Files.move(temporary, folder, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            FileUtils.deleteQuietly(temporary.toFile());
            throw new StoreException("cannot write " + folder + ": " + StoredJson.cause(e), e);
        }
    }

    /** The files beside a trial's result, by name. */
    Map<String, byte[]> attachments(int sequence) {
        Map<String, byte[]> all = new TreeMap<>();
        for (Path file : list(folder(sequence))) {
            try {
                if (!file.endsWith(RESULT)) {
                    all.put(file.getFileName().toString(), Files.readAllBytes(file));
                }
            } catch (IOException e) {
                throw new StoreException(file, "cannot be read: " + StoredJson.cause(e), e);
            }
        }
        return all;
    }

    private static List<Path> list(Path folder) {
        try (Stream<Path> entries = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            return entries.toList();
        } catch (IOException e) {
            throw new StoreException("cannot list " + folder + ": " + StoredJson.cause(e), e);
        }
    }
}
