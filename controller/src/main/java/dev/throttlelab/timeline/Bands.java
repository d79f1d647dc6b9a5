package dev.throttlelab.timeline;

import dev.throttlelab.store.result.Tail;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Condenses requests of nearly equal rank into bands, in memory that does not grow with their number. */
public final class Bands {
    private static final double LOG_WIDTH = Math.log1p(Tail.Band.WIDTH);

    private final NavigableMap<Integer, Tail.Band> byRank = new TreeMap<>();

    public void add(Tail.Band band) {
        byRank.merge(
                (int) (Math.log1p((double) band.rankNanos()) / LOG_WIDTH),
                band,
                (one, other) -> one.rankNanos() >= other.rankNanos() ? one.plus(other) : other.plus(one));
    }

    /** The slowest bands that together hold {@code wanted} requests, slowest first. */
    public List<Tail.Band> slowest(long wanted) {
        List<Tail.Band> bands = new ArrayList<>();
        for (Tail.Band band : byRank.descendingMap().values()) {
            if (wanted > 0) {
                bands.add(band);
                wanted -= band.requests();
            }
        }
        return List.copyOf(bands);
    }
}
