package dev.throttlelab.agent.profile;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.KernelFiles;
import dev.throttlelab.api.protocol.StackSamples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** What {@code /proc} tells of a process or a thread, which may end at any time. */
final class ProcFiles {
    /** Runtimes open their own files first, so these have low numbers. */
    private static final int FIRST_DESCRIPTORS = 256;

    private ProcFiles() {}

    static Path folder(int id) {
        return Path.of("/proc", Integer.toString(id));
    }

    static Path root(int pid) {
        return folder(pid).resolve("root");
    }

    static String name(int id) {
        return requireNonNullElse(KernelFiles.text(folder(id), "comm"), StackSamples.UNKNOWN)
                .strip();
    }

    /** A setting under {@code /proc/sys/kernel}. It must be read in one call, which reading all bytes does not do. */
    static String kernelSetting(String name, String absent) {
        try {
            return Files.readAllLines(Path.of("/proc/sys/kernel", name)).get(0);
        } catch (IOException e) {
            return absent;
        }
    }

    /** The id by which it knows itself, which differs in a container. */
    static int ownId(int id) {
        String ids = KernelFiles.line(KernelFiles.text(folder(id), "status"), "NSpid:");
        return ids == null ? id : Integer.parseInt(ids.substring(ids.lastIndexOf('\t') + 1));
    }

    /** The open files whose paths match, by their links in {@code /proc}. */
    static Map<Path, String> openFiles(int pid, Pattern pattern) {
        Map<Path, String> files = new LinkedHashMap<>();
        Path links = folder(pid).resolve("fd");
        for (int descriptor = 0; descriptor < FIRST_DESCRIPTORS; descriptor++) {
            Path link = links.resolve(Integer.toString(descriptor));
            try {
                String path = Files.readSymbolicLink(link).toString();
                if (pattern.matcher(path).matches()) {
                    files.put(link, path);
                }
            } catch (IOException notOpen) {
                // Descriptors have gaps.
            }
        }
        return files;
    }
}
