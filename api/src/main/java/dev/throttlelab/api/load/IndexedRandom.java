package dev.throttlelab.api.load;

/** Random numbers addressed by seed and index, so that any driver can compute any request's draws alone. */
public final class IndexedRandom {
    private IndexedRandom() {}

    /** The {@code index}th output of the SplitMix64 stream that {@code seed} names. */
    public static long bits(long seed, long index) {
        return mix(mix(seed) + (index + 1) * 0x9e3779b97f4a7c15L);
    }

    /** Uniform on the open interval from 0 to 1. */
    public static double uniform(long seed, long index) {
        return ((bits(seed, index) >>> 12) + 0.5) * 0x1.0p-52;
    }

    private static long mix(long value) {
        long z = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 31);
    }
}
