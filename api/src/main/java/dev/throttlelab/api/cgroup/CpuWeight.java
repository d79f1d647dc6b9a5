package dev.throttlelab.api.cgroup;

/** Converts a CPU request to a cgroup's weight, as the kubelet and the container runtimes do. */
public final class CpuWeight {
    /** The kernel's own default on cgroup v1, which equals a request of one CPU. */
    public static final long DEFAULT_SHARES = 1024;

    private static final long MIN_SHARES = 2;
    private static final long MAX_SHARES = 262_144;
    private static final long MAX_WEIGHT = 10_000;

    private CpuWeight() {}

    /** For {@code cpu.shares} on cgroup v1, and for Docker on either version. */
    public static long shares(long millicores) {
        return Math.min(MAX_SHARES, Math.max(MIN_SHARES, millicores * DEFAULT_SHARES / 1000));
    }

    /** For {@code cpu.weight} on cgroup v2: the curve through both ends and both defaults that runc uses from 1.3.2. */
    public static long weight(long shares) {
        double log = Math.log((double) shares) / Math.log(2);
        return (long) Math.ceil(Math.pow(10, (log * log + 125 * log) / 612 - 7 / 34.0) - 1e-9);
    }

    /** The straight line that the kubelet uses for a pod's {@code cpu.weight}. */
    public static long linearWeight(long shares) {
        return 1 + (shares - MIN_SHARES) * (MAX_WEIGHT - 1) / (MAX_SHARES - MIN_SHARES);
    }

    /** Whether a weight that was read back stands for a request. Older runtimes convert along a straight line. */
    public static boolean standsFor(long applied, int cgroupVersion, long millicores) {
        long shares = shares(millicores);
        return cgroupVersion == 1
                ? applied == shares
                : Math.abs(applied - weight(shares)) <= 1 || applied == linearWeight(shares);
    }
}
