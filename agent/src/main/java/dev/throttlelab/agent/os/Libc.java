package dev.throttlelab.agent.os;

import static dev.throttlelab.agent.os.SystemCallException.check;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import dev.throttlelab.api.cgroup.CpuSet;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Scheduling and accounting calls of the C library, on 64-bit Linux. Any thread may call; a failure is a {@link
 * SystemCallException}. The first use unpacks JNA's native library, so it belongs outside any measured window.
 */
public final class Libc {
    private static final int RUSAGE_SELF = 0;
    private static final int RUSAGE_THREAD = 1;
    private static final int CLOCK_THREAD_CPUTIME_ID = 3;
    private static final int CLOCK_MONOTONIC_COARSE = 6;
    private static final int PRIO_PROCESS = 0;
    private static final long SYS_SCHED_SETATTR = Platform.isIntel() ? 314 : 274;
    private static final long SYS_IO_URING_SETUP = 425;
    private static final int MASK_WORDS = 128;

    static {
        Native.register(Platform.C_LIBRARY_NAME);
    }

    private Libc() {}

    /** Counters since a process or thread began. */
    public record Usage(
            long systemNanos, long voluntarySwitches, long involuntarySwitches, long minorFaults, long majorFaults) {
        public Usage minus(Usage earlier) {
            return new Usage(
                    systemNanos - earlier.systemNanos,
                    voluntarySwitches - earlier.voluntarySwitches,
                    involuntarySwitches - earlier.involuntarySwitches,
                    minorFaults - earlier.minorFaults,
                    majorFaults - earlier.majorFaults);
        }
    }

    /** The whole process, including the threads that have ended. */
    public static Usage usage() {
        return usageOf(RUSAGE_SELF);
    }

    /** The calling thread alone. */
    public static Usage threadUsage() {
        return usageOf(RUSAGE_THREAD);
    }

    private static Usage usageOf(int who) {
        // struct rusage is two timevals and fourteen longs.
        long[] raw = new long[18];
        check("getrusage", getrusage(who, raw));
        return new Usage(nanos(raw[2], raw[3] * 1000), raw[16], raw[17], raw[8], raw[9]);
    }

    /** CPU time of the calling kernel thread, which for a virtual thread is its carrier. */
    public static long threadCpuNanos() {
        long[] time = new long[2];
        check("clock_gettime", clock_gettime(CLOCK_THREAD_CPUTIME_ID, time));
        return nanos(time[0], time[1]);
    }

    /** The length of the kernel's tick, 1/HZ, which is the resolution of its coarse clocks. */
    public static long tickNanos() {
        long[] time = new long[2];
        check("clock_getres", clock_getres(CLOCK_MONOTONIC_COARSE, time));
        return nanos(time[0], time[1]);
    }

    /** Changes the calling thread alone; threads and processes that it starts afterwards inherit the value. */
    public static void setThreadNice(int nice) {
        check("setpriority(" + nice + ")", setpriority(PRIO_PROCESS, 0, nice));
    }

    /** Confines a thread to some CPUs; a {@code tid} of 0 is the calling thread. */
    public static void setAffinity(int tid, CpuSet cpus) {
        BitSet mask = new BitSet();
        cpus.cpus().forEach(mask::set);
        long[] words = mask.toLongArray();
        check("sched_setaffinity(" + cpus + ")", sched_setaffinity(tid, (long) words.length * Long.BYTES, words));
    }

    /** The CPUs that the calling thread may run on. */
    public static CpuSet affinity() {
        long[] words = new long[MASK_WORDS];
        check("sched_getaffinity", sched_getaffinity(0, (long) words.length * Long.BYTES, words));
        return CpuSet.of(BitSet.valueOf(words).stream().boxed().toList());
    }

    /**
     * Asks for a time slice for the calling thread. From Linux 6.12 a thread with a short one preempts others as it
     * wakes, without getting more of the CPU; earlier kernels ignore it.
     */
    public static void setTimeSlice(long nanos) {
        // struct sched_attr, whose fourth word is sched_runtime.
        long[] attributes = new long[6];
        check("sched_getattr", syscall(SYS_SCHED_SETATTR + 1, 0, attributes, attributes.length * (long) Long.BYTES, 0));
        attributes[3] = nanos;
        check("sched_setattr", syscall(SYS_SCHED_SETATTR, 0, attributes, 0, 0));
    }

    /** Confines the calling thread, and those that it starts later, to the last of its CPUs. */
    public static void pinToOneCpu() {
        setAffinity(0, CpuSet.of(List.of(affinity().cpus().last())));
    }

    /** Why this process cannot set up an io_uring, if it cannot. */
    public static Optional<String> ioUringRefusal() {
        // struct io_uring_params, all zero.
        long ring = syscall(SYS_IO_URING_SETUP, 1, new long[15], 0, 0);
        if (ring == -1) {
            return Optional.of(describe(Native.getLastError()));
        }
        new NativeFile((int) ring).close();
        return Optional.empty();
    }

    /** The cheapest system call; the C library does not cache it. */
    public static native int getpid();

    public static native int sched_yield();

    /** Stays in user space, so it costs only the native bridge's overhead for a call with no arguments. */
    public static native int getpagesize();

    /** With no bytes to search, it costs only the native bridge's overhead for a call shaped like {@code write}. */
    public static native long memchr(long address, int wanted, long bytes);

    static String describe(int errno) {
        return strerror(errno) + " (errno " + errno + ")";
    }

    private static long nanos(long seconds, long nanos) {
        return seconds * 1_000_000_000 + nanos;
    }

    private static native int getrusage(int who, long[] usage);

    private static native int clock_gettime(int clock, long[] time);

    private static native int clock_getres(int clock, long[] time);

    private static native int setpriority(int which, int who, int nice);

    private static native int sched_setaffinity(int tid, long bytes, long[] mask);

    private static native int sched_getaffinity(int tid, long bytes, long[] mask);

    private static native long syscall(long number, long first, long[] second, long third, long fourth);

    private static native String strerror(int errno);
}
