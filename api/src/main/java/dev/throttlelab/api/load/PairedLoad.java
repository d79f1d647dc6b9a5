package dev.throttlelab.api.load;

import java.util.function.LongSupplier;

/**
 * One side of a load that two targets get at once. Each arrival is due on time at one side, and {@link #gapNanos} later at the
 * other. A seeded coin says which, and each side leads in one of every two arrivals, so that neither gains by the order.
 * A burst is one arrival. Even arrivals must stay even, so their leader changes only once, halfway.
 *
 * @param side 0 or 1; both need the same seed
 */
public record PairedLoad(SteadyLoad shared, int side) implements LoadProfile {
    /** A machine's speed changes within a second, and both sides must meet the same. */
    private static final long MAX_GAP_NANOS = 25_000_000;

    private static final long COIN_STREAM = -4;

    /** Half of the mean time between arrivals, which keeps a request furthest from the other side's work before and after it. */
    public long gapNanos() {
        return Math.min(MAX_GAP_NANOS, (long) (0.5e9 * shared.arrivals().burstSize() / shared.rate()));
    }

    @Override
    public long durationNanos() {
        return shared.durationNanos();
    }

    @Override
    public double meanRate() {
        return shared.meanRate();
    }

    @Override
    public double peakRate() {
        return shared.peakRate();
    }

    @Override
    public boolean rateVaries() {
        return shared.rateVaries();
    }

    @Override
    public boolean steady() {
        return shared.steady();
    }

    @Override
    public LoadProfile withMeanRate(double rate) {
        return new PairedLoad(new SteadyLoad(shared.arrivals(), rate, durationNanos()), side);
    }

    @Override
    public LoadProfile withDuration(long nanos) {
        return new PairedLoad(new SteadyLoad(shared.arrivals(), shared.rate(), nanos), side);
    }

    @Override
    public LoadProfile warmup(long nanos) {
        return shared.warmup(nanos);
    }

    /** An arrival that is put back may pass the next, so the two kinds are merged in order of time. */
    @Override
    public LongSupplier dueTimes(long seed) {
        LongSupplier leading = dueTimes(seed, true);
        LongSupplier following = dueTimes(seed, false);
        return new LongSupplier() {
            private long nextLeading = leading.getAsLong();
            private long nextFollowing = following.getAsLong();

            @Override
            public long getAsLong() {
                long due = Math.min(nextLeading, nextFollowing);
                if (due == nextLeading) {
                    nextLeading = leading.getAsLong();
                } else {
                    nextFollowing = following.getAsLong();
                }
                return due;
            }
        };
    }

    /** The times of the arrivals in which this side leads, or of the others, and then {@link Schedule#END}. */
    private LongSupplier dueTimes(long seed, boolean leading) {
        LongSupplier all = shared.dueTimes(seed);
        long coins = IndexedRandom.bits(seed, COIN_STREAM);
        long count = count();
        long delay = leading ? 0 : gapNanos();
        long perTurn = shared.arrivals().random() ? shared.arrivals().burstSize() : (count + 1) / 2;
        return new LongSupplier() {
            private long index;

            @Override
            public long getAsLong() {
                while (index < count) {
                    long due = all.getAsLong();
                    long turn = index++ / perTurn;
                    long leader = (IndexedRandom.bits(coins, turn / 2) ^ turn) & 1;
                    if ((leader == side) == leading) {
                        return due + delay;
                    }
                }
                return Schedule.END;
            }
        };
    }
}
