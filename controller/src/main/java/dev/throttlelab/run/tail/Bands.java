package dev.throttlelab.run.tail;

import dev.throttlelab.store.result.Tail;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** Condenses requests of nearly equal rank into bands. */
final class Bands {
    private Bands() {}

    /** Merges the slowest of these, until they stand for {@code wanted} requests. */
    static List<Tail.Band> slowest(Stream<Tail.Band> requests, long wanted) {
        Deque<Tail.Band> bands = new ArrayDeque<>();
        Iterator<Tail.Band> rest = requests.sorted(
                        Comparator.comparingLong(Tail.Band::rankNanos).reversed())
                .iterator();
        for (long taken = 0; rest.hasNext() && taken < wanted; ) {
            Tail.Band band = rest.next();
            Tail.Band last = bands.peekLast();
            boolean alike = last != null && band.rankNanos() >= last.rankNanos() * (1 - Tail.Band.WIDTH);
            bands.add(alike ? bands.removeLast().plus(band) : band);
            taken += band.requests();
        }
        return List.copyOf(bands);
    }
}
