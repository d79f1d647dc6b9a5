package dev.throttlelab.api.cgroup;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Finds containers in trees laid out as crun and runc lay them out. */
class CgroupLookupTest {
    private static final String ID = "4f2a91c07be3";
    private static final String POD = "kubepods.slice/kubepods-pod1.slice/";
    private static final String SCOPE = POD + "crio-" + ID + ".scope";
    private static final String V2 = "30 25 0:26 / /cg rw - cgroup2 cgroup2 rw";
    private static final String HALF = "50000 100000";
    private static final String UNLIMITED = "max 100000";

    @TempDir
    Path root;

    @ParameterizedTest
    @ValueSource(strings = {"container", "renamed"})
    void underCrunTheScopesChildIsRead(String child) throws IOException {
        group(POD + "crio-conmon-" + ID + ".scope", "7", UNLIMITED, 0);
        group(SCOPE, "", HALF, 0);
        group(SCOPE + "/" + child, "8", HALF, 24);

        for (CgroupLocator locator : List.of(CgroupLocator.container(ID), CgroupLocator.path(SCOPE))) {
            assertThat(find(locator, V2).counters().get(Counter.THROTTLED)).isEqualTo(24_000);
        }
    }

    @Test
    void theChildIsReadOnCgroupV1AndWithoutAQuota() throws IOException {
        group(SCOPE, "", UNLIMITED, 0);
        Path container = group(SCOPE + "/container", "8", UNLIMITED, 0);

        assertThat(find(CgroupLocator.container(ID), "31 25 0:27 / /cg rw - cgroup cgroup rw,cpu,cpuacct")
                        .folders())
                .containsEntry("cpu", container)
                .containsEntry("cpuacct", container);
    }

    @Test
    void groupsThatAContainerMadeForItselfAreNotTakenForIt() throws IOException {
        Path scope = group(SCOPE, "", HALF, 24);
        group(SCOPE + "/init.scope", "8", UNLIMITED, 0);
        assertThat(find(CgroupLocator.container(ID), V2).cpuFolder()).isEqualTo(scope);

        group(SCOPE + "/container", "9", HALF, 0);
        assertThat(find(CgroupLocator.container(ID), V2).cpuFolder()).isEqualTo(scope);
    }

    @Test
    void aScopeWithProcessesOfItsOwnIsTheContainer() throws IOException {
        Path scope = group(SCOPE, "8", HALF, 24);
        group(SCOPE + "/container", "9", UNLIMITED, 0);

        assertThat(find(CgroupLocator.container(ID), V2).cpuFolder()).isEqualTo(scope);
    }

    private Cgroup find(CgroupLocator locator, String mountinfo) {
        return CgroupLookup.find(locator, new CgroupMounts(mountinfo, root));
    }

    private Path group(String path, String processes, String max, int throttledMicros) throws IOException {
        Path folder = Files.createDirectories(root.resolve("cg").resolve(path));
        Files.writeString(folder.resolve("cgroup.procs"), processes);
        Files.writeString(folder.resolve("cpu.max"), max);
        Files.writeString(folder.resolve("cpu.stat"), "usage_usec 900\nthrottled_usec " + throttledMicros + "\n");
        return folder;
    }
}
