package dev.throttlelab.agent.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.throttlelab.api.cgroup.KernelFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A kernel thread as {@code /proc} shows it. */
record KernelThread(String name, int nice) {
    static final int MAX_NICE = 19;

    static KernelThread current() throws IOException {
        return parse(Files.readString(Path.of("/proc/thread-self/stat"), ISO_8859_1));
    }

    /** A process's threads, oldest first. */
    static List<KernelThread> allOf(long pid) {
        Path tasks = Path.of("/proc/" + pid + "/task");
        // Compiler threads come and go, so a file may be gone.
        return KernelFiles.numbered(tasks).stream()
                .flatMap(tid -> Stream.ofNullable(KernelFiles.text(tasks, tid + "/stat")))
                .map(KernelThread::parse)
                .toList();
    }

    /** The name may hold spaces and brackets; nice is the seventeenth field after it. */
    static KernelThread parse(String stat) {
        int end = stat.lastIndexOf(')');
        String[] fields = stat.substring(end + 2).split(" ", -1);
        return new KernelThread(stat.substring(stat.indexOf('(') + 1, end), Integer.parseInt(fields[16]));
    }
}
