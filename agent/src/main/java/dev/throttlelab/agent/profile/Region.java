package dev.throttlelab.agent.profile;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.KernelFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A range of a process's addresses that holds code.
 *
 * @param offset of its start in the file
 * @param device the major number in the low half, and the minor number in the high half
 */
record Region(long start, long end, long offset, long device, long inode, String path) {
    private static final Pattern EXECUTABLE =
            Pattern.compile("(\\w+)-(\\w+) ..x. (\\w+) (\\w+):(\\w+) (\\d+) *(.*)", Pattern.DOTALL);

    static List<Region> of(int pid) {
        List<Region> regions = new ArrayList<>();
        requireNonNullElse(KernelFiles.text(ProcFiles.folder(pid), "maps"), "")
                .lines()
                .map(EXECUTABLE::matcher)
                .filter(Matcher::matches)
                .forEach(line -> regions.add(new Region(
                        hex(line, 1),
                        hex(line, 2),
                        hex(line, 3),
                        hex(line, 4) | hex(line, 5) << 32,
                        Long.parseUnsignedLong(line.group(6)),
                        line.group(7))));
        return regions;
    }

    /** Whether the process wrote this code itself, as opposed to mapping a file or getting it from the kernel. */
    boolean isGenerated() {
        return (inode == 0 && !path.equals("[vdso]")) || path.startsWith("/memfd:");
    }

    boolean isJvm() {
        return fileName().equals("libjvm.so");
    }

    String fileName() {
        return path.substring(path.lastIndexOf('/') + 1).replaceAll(" \\(deleted\\)$|^\\[|]$", "");
    }

    private static long hex(Matcher line, int group) {
        return Long.parseUnsignedLong(line.group(group), 16);
    }
}
