package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.cgroup.CpuSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Threads of a lab's own: a nice value or an affinity set on one ends with it, and none keeps the JVM alive. */
final class LabThreads {
    private LabThreads() {}

    static <T> Future<T> start(String name, Callable<T> task) {
        FutureTask<T> result = new FutureTask<>(task);
        Threads.daemon(name, result).start();
        return result;
    }

    /** Confines the calling thread, and the threads it starts later, to one of its CPUs; every process picks the same. */
    static void pinToOneCpu() {
        Libc.setAffinity(0, CpuSet.of(List.of(Libc.affinity().cpus().last())));
    }
}
