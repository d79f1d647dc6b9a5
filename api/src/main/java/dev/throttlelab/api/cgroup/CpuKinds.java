package dev.throttlelab.api.cgroup;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What kind of CPUs a machine has, from the files of its kernel. */
final class CpuKinds {

    /** Cores of one design differ a little in their top speed. */
    private static final double SAME_CAPACITY = 0.85;

    private CpuKinds() {}

    /** From the text of {@code /proc/cpuinfo}; null if that does not say. */
    static @Nullable String model(String cpuinfo) {
        List<String> names = Stream.of(cpuinfo.split("\n\n", -1))
                .map(CpuKinds::modelOfOne)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        return names.isEmpty() ? null : String.join(" and ", names);
    }

    private static @Nullable String modelOfOne(String lines) {
        String part = field(lines, "CPU part");
        String id = field(lines, "CPU implementer") + " " + part;
        return part == null ? field(lines, "model name") : armName(id);
    }

    /** By implementer and part, since an arm64 kernel gives no name. */
    private static String armName(String id) {
        return switch (id) {
            case "0x41 0xd03" -> "Cortex-A53";
            case "0x41 0xd08" -> "Cortex-A72";
            case "0x41 0xd0b" -> "Cortex-A76";
            case "0x41 0xd0c" -> "Neoverse-N1";
            case "0x41 0xd40" -> "Neoverse-V1";
            case "0x41 0xd49" -> "Neoverse-N2";
            case "0x41 0xd4f" -> "Neoverse-V2";
            case "0xc0 0xac3" -> "AmpereOne";
            default -> "ARM part " + id;
        };
    }

    private static @Nullable String field(String lines, String name) {
        String rest = KernelFiles.line(lines.replace(name + ":", name + " :"), name);
        return rest == null ? null : rest.replaceFirst("^:\\s*", "");
    }

    /** Those of some CPUs that are slower than the rest, as {@code /sys/devices} shows; null if all are alike. */
    static @Nullable CpuSet efficiencyCpus(Path devices, CpuSet cpus) {
        CpuSet atoms = CpuSet.parse(requireNonNullElse(KernelFiles.text(devices, "cpu_atom/cpus"), ""));
        ToLongFunction<Integer> capacity =
                cpu -> requireNonNullElse(KernelFiles.number(devices, "system/cpu/cpu" + cpu + "/cpu_capacity"), 1L);
        long most = cpus.cpus().stream().mapToLong(capacity).max().orElse(1);
        CpuSet slow = CpuSet.of(cpus.cpus().stream()
                .filter(cpu -> atoms.cpus().contains(cpu) || capacity.applyAsLong(cpu) < SAME_CAPACITY * most)
                .toList());
        return slow.size() == 0 || slow.size() == cpus.size() ? null : slow;
    }
}
