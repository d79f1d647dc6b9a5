package dev.throttlelab.agent.os;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import dev.throttlelab.api.cgroup.CpuSet;
import java.util.List;

/**
 * Keeps one CPU from halting, since a halted virtual CPU can take milliseconds to wake. It has the scheduler's idle
 * policy, so any other thread displaces it at once. It spins in the C library, on a lock that is held until it is closed:
 * a thread that spun in Java would have to be scheduled before each collection could start.
 */
final class IdleSpinner implements AutoCloseable {
    private static final int SCHED_IDLE = 5;

    static {
        Native.register(Platform.C_LIBRARY_NAME);
    }

    private final Memory lock = new Memory(Long.BYTES);

    IdleSpinner(int cpu) {
        pthread_spin_init(lock, 0);
        pthread_spin_lock(lock);
        Threads.start("idle-spinner", () -> {
            Libc.setAffinity(0, CpuSet.of(List.of(cpu)));
            // At any other priority it would take time from the driver.
            if (sched_setscheduler(0, SCHED_IDLE, new int[1]) == 0) {
                pthread_spin_lock(lock);
            }
        });
    }

    @Override
    public void close() {
        pthread_spin_unlock(lock);
    }

    private static native int sched_setscheduler(int tid, int policy, int[] priority);

    private static native int pthread_spin_init(Pointer lock, int shared);

    private static native int pthread_spin_lock(Pointer lock);

    private static native int pthread_spin_unlock(Pointer lock);
}
