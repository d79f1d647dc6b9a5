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

    /** With one of V8's flags for it on the command line, the log is the user's. An application's {@code --log-level} is none. */
    static final Pattern LOG_FLAG = Pattern.compile(
            "\\x00--((prof|log)(\\x00|$)|prof[-_]|log[-_](all|code|deopt|feedback|function|ic|internal|maps|source|timer))");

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
