package dev.throttlelab.agent.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A kernel thread as {@code /proc} shows it. */
record KernelThread(String name, int nice) {
    static final int MAX_NICE = 19;

    static KernelThread current() throws IOException {
        return parse(Files.readString(Path.of("/proc/thread-self/stat"), ISO_8859_1));
    }

    /** A process's threads, oldest first. */
    static List<KernelThread> allOf(long pid) throws IOException {
        List<KernelThread> tasks = new ArrayList<>();
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(Path.of("/proc/" + pid + "/task"))) {
            for (Path folder : folders) {
                try {
                    tasks.add(parse(Files.readString(folder.resolve("stat"), ISO_8859_1)));
                } catch (IOException e) {
                    // Compiler threads come and go.
                    if (Files.exists(folder)) {
                        throw e;
                    }
                }
            }
        }
        return tasks;
    }

    /** The name may hold spaces and brackets; nice is the seventeenth field after it. */
    static KernelThread parse(String stat) {
        int end = stat.lastIndexOf(')');
        String[] fields = stat.substring(end + 2).split(" ", -1);
        return new KernelThread(stat.substring(stat.indexOf('(') + 1, end), Integer.parseInt(fields[16]));
    }
}
