package dev.throttlelab.runtime.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.module.ModuleFinder;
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

/** A root file system made from the JDK at hand: a Java runtime made by jlink and the libraries that it loads. Nothing is pulled. */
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

    private static final Pattern LIBRARY = Pattern.compile("(/.+) \\(0x");

    private JreBase() {}

    /** Whether this JDK's binaries can run on an engine of that architecture, as {@code uname -m} names it. */
    static boolean runsOn(String engineArchitecture) {
        return System.getProperty("os.name").equals("Linux")
                && ToolProvider.findFirst("jlink").isPresent()
                && System.getProperty("os.arch").replace("amd64", "x86_64").equals(engineArchitecture);
    }

    /** Everything that the file system depends on, for its tag. */
    static String identity() {
        return JDK + " " + System.getProperty("java.vendor") + " " + Runtime.version() + MODULES + RUNTIME_LIBRARIES;
    }

    /** Writes it as a tar file inside a scratch folder. */
    static Path write(Path scratch) throws IOException {
        Path jre = scratch.resolve("jre");
        String modules = MODULES.stream()
                .filter(module -> ModuleFinder.ofSystem().find(module).isPresent())
                .collect(Collectors.joining(","));
        StringWriter log = new StringWriter();
        PrintWriter out = new PrintWriter(log);
        String[] options = {"--add-modules", modules, "--no-header-files", "--no-man-pages", "--output", jre.toString()
        };
        if (ToolProvider.findFirst("jlink").orElseThrow().run(out, out, options) != 0) {
            throw new IOException("jlink failed: " + log.toString().strip());
        }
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
        Set<Path> libraries = LIBRARY.matcher(IOUtils.toString(process.getInputStream(), UTF_8))
                .results()
                .map(found -> Path.of(found.group(1)).normalize())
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
