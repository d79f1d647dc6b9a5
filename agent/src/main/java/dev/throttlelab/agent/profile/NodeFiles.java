package dev.throttlelab.agent.profile;

import dev.throttlelab.agent.os.HeldPath;
import dev.throttlelab.api.cgroup.KernelFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * The files that our flags make Node write: its perf map, and in some versions a log in its working folder that no flag of {@code NODE_OPTIONS}
 * can move. Node keeps them open, so it and the probe can use them after their names are gone.
 */
final class NodeFiles {
    private static final Pattern MAP = Pattern.compile("/tmp/perf-\\d+\\.map");
    private static final Pattern MAP_OR_LOG = Pattern.compile(MAP + "|/(.*/)?isolate-0x\\p{XDigit}+-\\d+-v8\\.log");

    /** With one of these on its command line, the log is the user's. */
    private static final Pattern LOG_FLAG = Pattern.compile("\\x00--(prof|log)");

    private NodeFiles() {}

    static void unlink(int pid) {
        String command = KernelFiles.text(ProcFiles.folder(pid), "cmdline");
        boolean keepLog = command == null || LOG_FLAG.matcher(command).find();
        ProcFiles.openFiles(pid, keepLog ? MAP : MAP_OR_LOG).forEach((link, path) -> {
            int slash = path.lastIndexOf('/') + 1;
            try (HeldPath folder = HeldPath.inside(ProcFiles.root(pid), path.substring(0, slash))) {
                Path file = folder.path().resolve(path.substring(slash));
                if (Files.isSameFile(file, link)) {
                    Files.delete(file);
                }
            } catch (IOException e) {
                // It is gone already, or its folder is read-only here.
            }
        });
    }
}
