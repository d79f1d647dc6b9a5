package dev.throttlelab.runtime.local;

import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.Interruption;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * An archive of the classes that the agent loads, kept in the user's cache. It halves the CPU time of a start, which a
 * built-in target spends from its quota. The agent's image has one of its own.
 */
final class ClassArchive {
    private static final Duration KEPT = Duration.ofDays(8);
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final String QUIET = "-Xlog:cds*=off";

    private static @Nullable List<String> options;

    private ClassArchive() {}

    /** The JVM options that use it. It is made on first use; where it cannot be, there are none. */
    static synchronized List<String> options() {
        if (options == null) {
            try {
                options = List.of("-XX:SharedArchiveFile=" + find(), QUIET);
            } catch (IOException e) {
                LoggerFactory.getLogger(ClassArchive.class)
                        .warn("agents start without a class archive: {}", e.toString());
                options = List.of();
            }
        }
        return options;
    }

    private static Path find() throws IOException {
        Path jar = AgentLaunch.jar();
        String cache = StringUtils.defaultIfBlank(
                System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache");
        String identity =
                ChildProcess.JAVA + " " + Runtime.version() + " " + jar + " " + Files.getLastModifiedTime(jar);
        Path archive =
                Path.of(cache, "throttlelab", DigestUtils.sha256Hex(identity).substring(0, 12) + ".jsa");
        if (!Files.exists(archive)) {
            File folder = Files.createDirectories(archive.getParent()).toFile();
            Instant old = Instant.now().minus(KEPT);
            FileUtils.listFiles(folder, new String[] {"jsa"}, false).stream()
                    .filter(file -> FileUtils.isFileOlder(file, old))
                    .forEach(FileUtils::deleteQuietly);
            dump(jar, archive);
        }
        return archive;
    }

    private static void dump(Path jar, Path archive) throws IOException {
        Path partial = archive.resolveSibling(ProcessHandle.current().pid() + ".jsa");
        Process dump = new ProcessBuilder(
                        ChildProcess.JAVA,
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:ArchiveClassesAtExit=" + partial,
                        "-jar",
                        jar.toString(),
                        "classes")
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            if (!dump.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS) || dump.exitValue() != 0) {
                throw new IOException("this Java made no archive");
            }
            Files.move(partial, archive, StandardCopyOption.ATOMIC_MOVE);
        } catch (InterruptedException e) {
            throw new Interruption();
        } finally {
            dump.destroyForcibly();
        }
    }
}
