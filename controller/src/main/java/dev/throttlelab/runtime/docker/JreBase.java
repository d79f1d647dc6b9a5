package dev.throttlelab.runtime.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.lang.module.ModuleFinder;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** A root file system made from the JDK at hand: a Java runtime, cut down by jlink where that works, and the libraries that it loads. Nothing is pulled. */
final class JreBase {
    private static final String JAVA_HOME = "opt/java/openjdk";
    private static final Path JDK = Path.of(System.getProperty("java.home"));
    private static final List<String> MODULES = List.of(
            "java.base",
            "java.logging",
            "java.management",
            "java.naming",
            "jdk.crypto.ec",
            "jdk.management",
            "jdk.unsupported");

    /** Loaded at run time, by Netty's and JNA's native parts and by name lookup, so {@code ldd} does not list them. */
    private static final List<String> RUNTIME_LIBRARIES = List.of(
            "librt.so.1",
            "libdl.so.2",
            "libpthread.so.0",
            "libgcc_s.so.1",
            "libresolv.so.2",
            "libnss_dns.so.2",
            "libnss_files.so.2");

    /** Some distributions give the loader as {@code /lib64/NAME => /usr/lib64/NAME}, and programs ask for the first. */
    private static final Pattern LIBRARY = Pattern.compile("(?m)(?<=^\t|=> )/.+?(?= => | \\(0x)");

    /** What a copy of a whole JDK can do without: tools, sources, archives of classes, and the desktop's libraries. */
    private static final Pattern UNNEEDED = Pattern.compile(
            ".*\\.(zip|sym|jsa|debuginfo)|.*/lib(j?awt|font|freetype|harfbuzz|lcms|jsound|splash|javajpeg|mlib).*");

    private JreBase() {}

    /** Whether this JDK's binaries can run on an engine of that architecture, as images name it. */
    static boolean runsOn(String engineArchitecture) {
        return System.getProperty("os.name").equals("Linux")
                && Architectures.ofImages(System.getProperty("os.arch"))
                        .equals(Architectures.ofImages(engineArchitecture));
    }

    /** Everything that the file system depends on, for its tag. */
    static String identity() {
        return JDK + " " + System.getProperty("java.vendor") + " " + Runtime.version() + MODULES + RUNTIME_LIBRARIES;
    }

    /** Writes it as a tar file inside a scratch folder. */
    static Path write(Path scratch) throws IOException {
        Path jre = scratch.resolve("jre");
        if (!link(jre)) {
            jre = copy(scratch.resolve("copy"));
        }
        return archive(jre, scratch);
    }

    /** Returns false where there is no jlink, or it lacks the JDK's {@code jmods}, which some distributions pack apart. */
    private static boolean link(Path jre) {
        String modules = MODULES.stream()
                .filter(module -> ModuleFinder.ofSystem().find(module).isPresent())
                .collect(Collectors.joining(","));
        PrintWriter unread = new PrintWriter(Writer.nullWriter());
        String[] options = {"--add-modules", modules, "--no-header-files", "--no-man-pages", "--output", jre.toString()
        };
        return ToolProvider.findFirst("jlink")
                .filter(jlink -> jlink.run(unread, unread, options) == 0)
                .isPresent();
    }

    /** Copies this Java as it is, with what its links lead to. */
    static Path copy(Path jre) throws IOException {
        for (String part : List.of("bin/java", "conf", "lib")) {
            try (Stream<Path> tree = Files.walk(JDK.resolve(part), FileVisitOption.FOLLOW_LINKS)) {
                for (Path file : tree.filter(Files::isRegularFile)
                        .filter(Files::isReadable)
                        .filter(file -> !UNNEEDED.matcher(file.toString()).matches())
                        .toList()) {
                    Path copy = jre.resolve(JDK.relativize(file));
                    Files.createDirectories(copy.getParent());
                    Files.copy(file, copy);
                }
            }
        }
        return jre;
    }

    static Path archive(Path jre, Path scratch) throws IOException {
        Map<String, Path> files = new TreeMap<>();
        try (Stream<Path> tree = Files.walk(jre)) {
            tree.filter(Files::isRegularFile).forEach(file -> files.put(JAVA_HOME + "/" + jre.relativize(file), file));
        }
        for (Path library : libraries(files.values(), jre)) {
            files.put(library.toString().substring(1), library);
        }
        if (Files.isReadable(JDK.resolve("lib/security/cacerts"))) {
            files.put(JAVA_HOME + "/lib/security/cacerts", JDK.resolve("lib/security/cacerts"));
        }
        Path archive = scratch.resolve("base.tar");
        try (TarArchiveOutputStream tar =
                new TarArchiveOutputStream(new BufferedOutputStream(Files.newOutputStream(archive)))) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            put(tar, "tmp/", 041777, null);
            Set<String> folders = new TreeSet<>();
            for (String name : files.keySet()) {
                for (int slash = name.indexOf('/'); slash > 0; slash = name.indexOf('/', slash + 1)) {
                    if (folders.add(name.substring(0, slash + 1))) {
                        put(tar, name.substring(0, slash + 1), 040755, null);
                    }
                }
                put(tar, name, 0100755, files.get(name));
            }
        }
        return archive;
    }

    private static Set<Path> libraries(Collection<Path> files, Path jre) throws IOException {
        List<String> ldd = new ArrayList<>(List.of("ldd"));
        files.stream()
                .map(Path::toString)
                .filter(name -> name.matches(".*(\\.so|/bin/java|/jspawnhelper)"))
                .forEach(ldd::add);
        Process process = new ProcessBuilder(ldd).redirectErrorStream(true).start();
        Set<Path> libraries = librariesIn(IOUtils.toString(process.getInputStream(), UTF_8))
                .filter(library -> !library.startsWith(jre))
                .collect(Collectors.toCollection(TreeSet::new));
        for (Path library : List.copyOf(libraries)) {
            if (library.endsWith("libc.so.6")) {
                RUNTIME_LIBRARIES.stream()
                        .map(library::resolveSibling)
                        .filter(Files::exists)
                        .forEach(libraries::add);
            }
        }
        return libraries;
    }

    static Stream<Path> librariesIn(String lddOutput) {
        return LIBRARY.matcher(lddOutput)
                .results()
                .map(found -> Path.of(found.group()).normalize());
    }

    private static void put(TarArchiveOutputStream tar, String name, int mode, @Nullable Path content)
            throws IOException {
        TarArchiveEntry entry = new TarArchiveEntry(name);
        entry.setMode(mode);
        entry.setSize(content == null ? 0 : Files.size(content));
        tar.putArchiveEntry(entry);
        if (content != null) {
            Files.copy(content, tar);
        }
        tar.closeArchiveEntry();
    }
}
