package dev.throttlelab.agent.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.throttlelab.agent.os.HeldPath;
import dev.throttlelab.api.protocol.StackSamples.Reason;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
@Timeout(60)
class CodeFileTest {
    private static final int PID = (int) ProcessHandle.current().pid();

    @TempDir
    Path folder;

    private Path library;
    private byte[] whole;

    @BeforeEach
    void copyALibrary() throws IOException {
        whole = Files.readAllBytes(Path.of(System.getProperty("java.home"), "lib", "libnio.so"));
        library = Files.write(folder.resolve("libnio.so"), whole);
    }

    @Test
    void aFileIsNamedAfterItHasBeenDeleted() throws IOException {
        try (CodeFile file = open(0)) {
            Files.delete(library);

            assertThat(names(file)).contains("Java_sun_nio_ch_Net_socket0");
        }
    }

    @Test
    void anotherFileAtTheSamePathLendsNoNames() throws IOException {
        try (CodeFile file = open(1)) {
            assertUnreadable(file);
        }
    }

    @Test
    void aFileThatIsCutShortBeforeOrAfterItIsOpenedHasNoNames() throws IOException {
        try (CodeFile before = open(0)) {
            Files.write(library, Arrays.copyOf(whole, 100));
            try (CodeFile after = open(0)) {
                assertUnreadable(before);
                assertUnreadable(after);
            }
        }
    }

    @Test
    void sizesThatAFileClaimsAreNotAllocated() throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(whole).order(ByteOrder.LITTLE_ENDIAN);
        for (int section = 0; section < bytes.getShort(60); section++) {
            bytes.putLong((int) bytes.getLong(40) + 64 * section + 32, 24L * Integer.MAX_VALUE);
        }
        Files.write(library, whole);

        try (CodeFile file = open(0)) {
            assertUnreadable(file);
        }
    }

    @Test
    void noLinkLeadsOutOfARootAndNoPipeIsOpened() throws Exception {
        Path root = Files.createDirectory(folder.resolve("root"));
        Files.createSymbolicLink(root.resolve("absolute"), library);
        Files.createSymbolicLink(root.resolve("relative"), Path.of("../libnio.so"));
        assertThat(new ProcessBuilder("mkfifo", root + "/pipe").start().waitFor())
                .isZero();

        for (String path : List.of("/absolute", "/relative", "/../libnio.so")) {
            assertThatIOException().isThrownBy(() -> HeldPath.inside(root, path));
        }
        try (HeldPath pipe = HeldPath.inside(root, "/pipe")) {
            assertThatIOException().isThrownBy(pipe::read);
        }
    }

    private CodeFile open(long inodeError) throws IOException {
        long inode = (long) Files.getAttribute(library, "unix:ino") + inodeError;
        CodeFile file = new CodeFile();
        file.open(PID, new Region(0, whole.length, 0, 0, inode, library.toString()));
        return file;
    }

    private List<String> names(CodeFile file) {
        return LongStream.iterate(0, offset -> offset < whole.length, offset -> offset + 64)
                .boxed()
                .flatMap(offset -> file.functionsAt(offset).stream())
                .toList();
    }

    private void assertUnreadable(CodeFile file) {
        assertThat(names(file)).isEmpty();
        assertThat(file.whyUnnamed()).isEqualTo(Reason.UNREADABLE_FILE);
    }
}
