package dev.throttlelab.api.load;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The parts of a window that drivers and probes report apart: its seconds, cut further where a stage begins inside one.
 * Each slice therefore lies in one second and in one stage.
 *
 * @param cutNanos the further cuts, ascending. Those on a whole second are dropped
 */
public record Slices(List<Long> cutNanos) {
    private static final long SECOND = 1_000_000_000L;

    public static final Slices SECONDS = new Slices(List.of());

    public Slices {
        cutNanos = cutNanos.stream().filter(nanos -> nanos % SECOND != 0).toList();
    }

    /** The position of the slice that holds this time. */
    public int indexAt(long nanos) {
        return (int) (nanos / SECOND) + cutsUpTo(nanos);
    }

    /** How many slices a window of this length has. */
    public int count(long windowNanos) {
        return windowNanos == 0 ? 0 : indexAt(windowNanos - 1) + 1;
    }

    /** The end of the slice that holds this time, unless the window ends sooner. */
    public long endAt(long nanos) {
        int next = cutsUpTo(nanos);
        long secondEnds = (nanos / SECOND + 1) * SECOND;
        return next < cutNanos.size() ? Math.min(secondEnds, cutNanos.get(next)) : secondEnds;
    }

    /** Groups values, of which there is one for each slice, by second. */
    public <T> List<List<T>> bySecond(List<T> values) {
        List<List<T>> seconds = new ArrayList<>();
        for (int from = 0; from < values.size(); ) {
            int to = Math.min(values.size(), indexAt((seconds.size() + 1) * SECOND));
            seconds.add(values.subList(from, to));
            from = to;
        }
        return seconds;
    }

    private int cutsUpTo(long nanos) {
        // A driver asks for every request, and a search would box the time.
        return cutNanos.isEmpty() ? 0 : Math.abs(Collections.binarySearch(cutNanos, nanos) + 1);
    }
}
