package dev.throttlelab.agent.probe;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Decides which groups are sampled finely, one survey at a time. A group that was throttled keeps its place while nobody
 * needs it, so that its next burst is seen whole. With too few places, those that have waited longest come first.
 */
final class Turns<T> {
    // All in surveys.
    static final int TURN = 8;
    static final int PATIENT_TURN = 60;
    static final int REMEMBERED = 600;

    private static final class Claim {
        /** Whether it was throttled during the watch, and not only before it. */
        boolean proven;

        boolean placed;
        boolean caught;
        long throttledAt;

        /** When it got its place, or began to wait. */
        long since;

        /** Orders those that did so at the same survey. */
        long ticket;
    }

    private final int places;
    private final Map<T, Claim> claims = new LinkedHashMap<>();
    private long now;
    private long tickets;

    Turns(int places) {
        this.places = places;
    }

    /** The group was throttled since the last survey. */
    void throttled(T group) {
        Claim claim = claim(group);
        claim.proven = true;
        claim.caught |= claim.placed;
        claim.throttledAt = now;
    }

    /** The group was throttled before the watch began, and may have a place that nobody else needs. */
    void suspect(T group) {
        var unused = claim(group);
    }

    void forget(T group) {
        claims.remove(group);
    }

    /** Ends a survey, and returns the groups to sample until the next. */
    Set<T> next() {
        now++;
        claims.values().removeIf(claim -> now - claim.throttledAt > REMEMBERED);
        List<Claim> placed = new ArrayList<>(
                claims.values().stream().filter(claim -> claim.placed).toList());
        List<Claim> waiting = claims.values().stream()
                .filter(claim -> !claim.placed)
                .sorted(Comparator.comparing((Claim claim) -> !claim.proven).thenComparingLong(claim -> claim.ticket))
                .toList();
        for (Claim next : waiting) {
            if (placed.size() >= places && !(next.proven && makeRoom(placed))) {
                break;
            }
            move(next, true);
            placed.add(next);
        }
        return claims.entrySet().stream()
                .filter(entry -> entry.getValue().placed)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** A group whose turn has shown no throttling yet may stay longer, while such groups have at most half the places. */
    private boolean makeRoom(List<Claim> placed) {
        boolean patient = 2
                        * placed.stream()
                                .filter(claim -> !claim.caught && now - claim.since >= TURN)
                                .count()
                <= places;
        return placed.stream()
                .filter(claim -> !claim.proven || now - claim.since >= (patient && !claim.caught ? PATIENT_TURN : TURN))
                .min(Comparator.comparing((Claim claim) -> claim.proven).thenComparingLong(claim -> claim.ticket))
                .map(leaving -> {
                    move(leaving, false);
                    return placed.remove(leaving);
                })
                .orElse(false);
    }

    private void move(Claim claim, boolean placed) {
        claim.placed = placed;
        claim.caught = false;
        claim.since = now;
        claim.ticket = tickets++;
    }

    private Claim claim(T group) {
        return claims.computeIfAbsent(group, key -> {
            Claim claim = new Claim();
            move(claim, false);
            claim.throttledAt = now;
            return claim;
        });
    }
}
