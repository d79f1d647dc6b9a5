package dev.throttlelab.api.cgroup;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cgroup hierarchies that one process has mounted, and how a cgroup's path maps onto them. */
public final class CgroupMounts {
    /** The name under which the v2 hierarchy is listed among the v1 controllers. */
    public static final String UNIFIED = "";

    /** The v1 controllers that limits and counters live in. */
    public static final List<String> CONTROLLERS = List.of("cpu", "cpuacct", "cpuset", "memory");

    private static final Pattern ESCAPE = Pattern.compile("\\\\([0-7]{3})");

    private record Mount(List<String> controllers, String root, Path point) {}

    private final List<Mount> mounts = new ArrayList<>();

    /** Every group, the outermost first, once a container has been looked for. */
    private final List<File> groups = new ArrayList<>();

    /** Takes the text of a {@code mountinfo}, whose mount points lie under {@code base}. */
    CgroupMounts(String mountinfo, Path base) {
        for (String line : mountinfo.lines().toList()) {
            List<String> fields = List.of(line.split(" ", -1));
            int dash = fields.indexOf("-");
            if (dash < 6 || dash + 3 >= fields.size() || !fields.get(dash + 1).matches("cgroup2?")) {
                continue;
            }
            boolean unified = fields.get(dash + 1).equals("cgroup2");
            mounts.add(new Mount(
                    unified ? List.of(UNIFIED) : List.of(fields.get(dash + 3).split(",", -1)),
                    unescape(fields.get(3)),
                    base.resolve(unescape(fields.get(4)).replaceFirst("^/+", ""))));
        }
        // The mount that shows most of the hierarchy comes first, since it shows the ancestors too.
        mounts.sort(Comparator.comparingInt(mount -> mount.root().length()));
    }

    /** What this process has mounted; nothing where there is no {@code /proc}. */
    public static CgroupMounts own() {
        return new CgroupMounts(
                requireNonNullElse(KernelFiles.text(Path.of("/proc/self"), "mountinfo"), ""), Path.of("/"));
    }

    /** What another process has mounted, as reached through its root. It takes the process's folder in {@code /proc}. */
    static CgroupMounts of(Path process) {
        return new CgroupMounts(
                requireNonNullElse(KernelFiles.text(process, "mountinfo"), ""), process.resolve("root"));
    }

    /** A process's cgroup path for each controller, from the text of its {@code /proc/PID/cgroup}. */
    static Map<String, String> membership(String text) {
        Map<String, String> paths = new HashMap<>();
        for (String line : text.lines().toList()) {
            String[] fields = line.split(":", 3);
            if (fields.length == 3) {
                Stream.of(fields[1].split(",", -1)).forEach(controller -> paths.put(controller, fields[2]));
            }
        }
        return paths;
    }

    /** The version that holds the CPU controller; null when no cgroups are mounted. */
    public @Nullable Integer version() {
        if (mounts.stream().anyMatch(mount -> mount.controllers().contains("cpu"))) {
            return 1;
        }
        return mounts.stream().anyMatch(mount -> mount.controllers().contains(UNIFIED)) ? 2 : null;
    }

    /** The folder of a cgroup in a controller's hierarchy, if it is visible. */
    @Nullable
    Path folder(String controller, @Nullable String path) {
        for (Mount mount : mounts) {
            if (path != null
                    && mount.controllers().contains(controller)
                    && Path.of(path).startsWith(mount.root())) {
                String below = path.substring(mount.root().length()).replaceFirst("^/+", "");
                Path folder = mount.point().resolve(below);
                if (!Path.of(below).startsWith("..") && Files.isDirectory(folder)) {
                    return folder;
                }
            }
        }
        return null;
    }

    /** The folder of each group in the CPU controller's hierarchy, as it was at the first call. */
    public List<File> groups() {
        String controller = Objects.equals(version(), 1) ? "cpu" : UNIFIED;
        if (groups.isEmpty()) {
            mounts.stream()
                    .filter(mount -> mount.controllers().contains(controller))
                    .forEach(mount -> groups.add(mount.point().toFile()));
            for (int i = 0; i < groups.size(); i++) {
                KernelFiles.subfolders(groups.get(i).toPath()).forEach(folder -> groups.add(folder.toFile()));
            }
        }
        return List.copyOf(groups);
    }

    /** Runtimes put a container's id in its group's name. CRI-O does so for the container's monitor too. */
    Path folderOfContainer(String id) {
        for (File folder : groups()) {
            if (folder.getName().contains(id) && !folder.getName().contains("conmon")) {
                return folder.toPath();
            }
        }
        throw new IllegalStateException("its machine has no cgroup for the container " + id
                + "; one in a sandbox such as gVisor or Kata cannot be watched");
    }

    /** A cgroup's path, given either as that or as its folder under a mount. */
    public String pathOf(String pathOrFolder) {
        Path given = Path.of("/").resolve(pathOrFolder).normalize();
        return mounts.stream()
                .filter(mount -> given.startsWith(mount.point()))
                .findFirst()
                .map(mount -> Path.of(mount.root()).resolve(mount.point().relativize(given)))
                .orElse(given)
                .toString();
    }

    private static String unescape(String field) {
        return ESCAPE.matcher(field)
                .replaceAll(code -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 8))));
    }
}
