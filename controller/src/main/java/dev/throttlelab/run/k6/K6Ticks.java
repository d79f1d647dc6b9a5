package dev.throttlelab.run.k6;

import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.Stall;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;

/**
 * When k6 turned to each of the wrapper's ticks, which are due at even steps.
 *
 * @param wallNanos ascending
 */
@SuppressWarnings("ArrayRecordComponent") // There are many values, and these are never compared.
record K6Ticks(long[] wallNanos) {
    /** When the first was due. None is early, so the most punctual one tells. */
    long originNanos() {
        return LongStream.range(0, wallNanos.length)
                .map(i -> wallNanos[(int) i] - i * K6Wrapper.TICK_NANOS)
                .min()
                .orElseThrow();
    }

    /** How late those were that fell due from a time on. */
    String lag(long fromNanos) {
        Histogram lag = Histograms.empty();
        delays(fromNanos).forEach(delay -> lag.recordValue(delay.nanos() / 1000));
        return Histograms.encode(lag);
    }

    /** The times in which k6 stood still, counted from {@code fromNanos}. One that fell between two ticks is missed. */
    List<Stall> stalls(long fromNanos) {
        List<Stall> stalls = new ArrayList<>();
        long ended = 0;
        for (Stall delay : delays(fromNanos)) {
            if (delay.nanos() >= Stall.MIN_NANOS && delay.startNanos() >= ended) {
                stalls.add(delay);
                ended = delay.endNanos();
            }
        }
        return stalls;
    }

    private List<Stall> delays(long fromNanos) {
        List<Stall> delays = new ArrayList<>();
        long due = originNanos() - fromNanos;
        for (long at : wallNanos) {
            if (due >= 0) {
                delays.add(new Stall(due, at - fromNanos, at - fromNanos));
            }
            due += K6Wrapper.TICK_NANOS;
        }
        return delays;
    }
}
