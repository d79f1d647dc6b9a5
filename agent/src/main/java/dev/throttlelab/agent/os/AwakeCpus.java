package dev.throttlelab.agent.os;

import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.cgroup.KernelFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Keeps some CPUs from halting, for as long as another one still halts now and then. A hypervisor does its own work while
 * a CPU is halted. From a machine where none ever is, it may take 100 ms at a time, which would stall driver and target.
 */
public final class AwakeCpus implements AutoCloseable {
    private static final long CHECK_MILLIS = 200;
    private static final int IDLE_COLUMN = 4;

    private final List<Integer> cpus;
    private final Supplier<String> stat;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Threads.daemons("awake-cpus"));
    private List<IdleSpinner> spinners = List.of();
    private long idleTicks = -1;

    public AwakeCpus(List<Integer> cpus) {
        this(cpus, () -> Objects.requireNonNullElse(KernelFiles.text(Path.of("/proc"), "stat"), ""));
        var unused = timer.scheduleWithFixedDelay(this::check, CHECK_MILLIS, CHECK_MILLIS, TimeUnit.MILLISECONDS);
    }

    AwakeCpus(List<Integer> cpus, Supplier<String> stat) {
        this.cpus = cpus;
        this.stat = stat;
        check();
    }

    synchronized void check() {
        long before = idleTicks;
        idleTicks = idleTicksOfOthers();
        if (idleTicks == before || timer.isShutdown()) {
            spinners.forEach(IdleSpinner::close);
            spinners = List.of();
        } else if (spinners.isEmpty()) {
            spinners = cpus.stream().map(IdleSpinner::new).toList();
        }
    }

    synchronized boolean isSpinning() {
        return !spinners.isEmpty();
    }

    private long idleTicksOfOthers() {
        return Host.ticksByCpu(stat.get(), IDLE_COLUMN).entrySet().stream()
                .filter(idle -> !cpus.contains(idle.getKey()))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    @Override
    public void close() {
        timer.shutdown();
        check();
    }
}
