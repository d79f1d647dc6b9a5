package dev.throttlelab.watch;

import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.runtime.Discovery;
import dev.throttlelab.runtime.RuntimeFault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Samples a watched target's stacks while its counters are sampled finely, since only then are its freezes known. */
final class StackTurns {
    private static final Duration PIECE = Duration.ofMinutes(1);

    /** A piece that is being sampled. Times are on the machine's clock. */
    private record Open(
            Discovery.Found target,
            CompletableFuture<WatchProfilers.Begun> begin,
            long askedNanos,
            List<TimeSpan> freezes) {}

    final TargetProfile kept = new TargetProfile();
    private final WatchProfilers profilers;
    private @Nullable Open open;
    private @Nullable CompletableFuture<TargetProfile.Piece> awaited;
    private long knownUntilNanos;

    StackTurns(WatchProfilers profilers) {
        this.profilers = profilers;
    }

    /** Takes the freezes up to a time, which like theirs counts from the start of the turn. */
    void follow(Discovery.Found target, long turnNanos, long untilNanos, List<TimeSpan> freezes, boolean last) {
        knownUntilNanos = turnNanos + untilNanos;
        Open piece = open;
        if (piece != null) {
            freezes.forEach(freeze -> piece.freezes.add(shifted(freeze, turnNanos)));
            if (last || knownUntilNanos - piece.askedNanos >= PIECE.toNanos()) {
                end();
            }
        } else if (!last && awaited == null) {
            // Never while the last piece is awaited, so that calls cannot pile up behind a slow profiler.
            open = new Open(target, profilers.begin(target), knownUntilNanos, new ArrayList<>());
        }
    }

    /** Ends the open piece where its freezes are known. */
    void end() {
        Open piece = open;
        if (piece != null) {
            open = null;
            awaited = profilers
                    .end(piece.target, piece.begin, knownUntilNanos)
                    .thenCombine(
                            piece.begin,
                            (stacks, begun) -> new TargetProfile.Piece(
                                    stacks,
                                    piece.freezes.stream()
                                            .filter(freeze -> freeze.startNanos() >= begun.nanos())
                                            .map(freeze -> shifted(freeze, -begun.nanos()))
                                            .toList()));
        }
    }

    /** Drops all that it has, and all that is on its way. */
    void forget() {
        end();
        awaited = null;
        kept.clear();
    }

    boolean isAwaited() {
        return awaited != null;
    }

    /** Keeps the piece that has come, and returns whether one has. */
    boolean collect() {
        CompletableFuture<TargetProfile.Piece> done = awaited;
        if (done == null || !done.isDone()) {
            return false;
        }
        awaited = null;
        try {
            kept.add(done.join());
        } catch (CompletionException e) {
            kept.fail(e.getCause() instanceof RuntimeFault fault ? fault.reason() : String.valueOf(e.getCause()));
        }
        return true;
    }

    private static TimeSpan shifted(TimeSpan span, long nanos) {
        return new TimeSpan(span.startNanos() + nanos, span.endNanos() + nanos);
    }
}
