package dev.throttlelab.api.cgroup;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CpuKindsTest {
    @TempDir
    Path devices;

    @Test
    void aModelIsNamedOnBothArchitectures() {
        String arm = "processor\t: %d\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: %s\n\n";

        assertThat(CpuKinds.model(
                        "processor\t: 0\nmodel name\t: AMD EPYC\n\nprocessor\t: 1\nmodel name\t: AMD EPYC\n\n"))
                .isEqualTo("AMD EPYC");
        assertThat(CpuKinds.model(arm.formatted(0, "0xd0c") + arm.formatted(1, "0xd0c")))
                .isEqualTo("Neoverse-N1");
        assertThat(CpuKinds.model(arm.formatted(0, "0xd03") + arm.formatted(1, "0xfff")))
                .isEqualTo("Cortex-A53 and ARM part 0x41 0xfff");
    }

    @Test
    void intelsEfficiencyCoresAreListedApart() throws IOException {
        write("cpu_atom/cpus", "12-19\n");

        assertThat(CpuKinds.efficiencyCpus(devices, CpuSet.parse("0-15"))).hasToString("12-15");
        assertThat(CpuKinds.efficiencyCpus(devices, CpuSet.parse("12-19"))).isNull();
    }

    @Test
    void armsHaveALowerCapacity() throws IOException {
        List<String> capacities = List.of("446", "446", "1000", "1024");
        for (int cpu = 0; cpu < capacities.size(); cpu++) {
            write("system/cpu/cpu" + cpu + "/cpu_capacity", capacities.get(cpu));
        }

        assertThat(CpuKinds.efficiencyCpus(devices, CpuSet.parse("0-3"))).hasToString("0-1");
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(devices.resolve(name).getParent());
        Files.writeString(devices.resolve(name), text);
    }
}
