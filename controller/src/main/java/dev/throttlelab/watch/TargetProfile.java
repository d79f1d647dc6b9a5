package dev.throttlelab.watch;

import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.SamplingCode;
import dev.throttlelab.evidence.StackGaps;
import dev.throttlelab.evidence.StoredStacks;
import dev.throttlelab.plan.Service;
import dev.throttlelab.store.result.Profile;
import dev.throttlelab.timeline.FrozenTime;
import dev.throttlelab.timeline.ProfileBuilder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stacks that a watch keeps of one target under its present limit, in pieces of up to a minute. */
final class TargetProfile {
    /** For a whole watch, however long it is and however many targets it has. */
    static final int MAX_SAMPLES = 200_000;

    static final int MAX_PIECES = 200;

    /** Samples, and the freezes meanwhile, with times from the same instant. */
    record Piece(StackSamples stacks, List<TimeSpan> freezes) {
        long frozenNanos() {
            return freezes.stream().mapToLong(TimeSpan::nanos).sum();
        }
    }

    private final List<Piece> pieces = new ArrayList<>();
    private final SplittableRandom random = new SplittableRandom(0);
    private int offered;
    private int room = Integer.MAX_VALUE;
    private @Nullable String failure;

    /**
     * While there is too much, the target that has the most gives way. What it keeps never depends on the freezes in it,
     * or their code would seem to have more of all CPU time than it has.
     */
    static void bound(List<TargetProfile> fleet) {
        while (sumOf(fleet, TargetProfile::pieceCount) > MAX_PIECES) {
            largest(fleet, TargetProfile::pieceCount).dropPiece();
        }
        while (sumOf(fleet, TargetProfile::samples) > MAX_SAMPLES) {
            largest(fleet, TargetProfile::samples).thin();
        }
    }

    /** Once it has had to drop a piece, its pieces are a reservoir sample of all that it was given. */
    void add(Piece piece) {
        if (piece.stacks.timesMicros().length == 0) {
            return;
        }
        int place = random.nextInt(++offered);
        if (pieces.size() < room) {
            pieces.add(piece);
        } else if (place < room) {
            pieces.remove(place);
            pieces.add(piece);
        }
    }

    void fail(String reason) {
        failure = reason;
    }

    void clear() {
        pieces.clear();
        offered = 0;
        room = Integer.MAX_VALUE;
        failure = null;
    }

    /** Null without samples. */
    @Nullable
    Profile profile(long periodNanos) {
        return ProfileBuilder.of(
                pieces.stream()
                        .map(piece ->
                                new ProfileBuilder.Replica(piece.stacks, new FrozenTime(piece.freezes), periodNanos))
                        .toList(),
                Long.MAX_VALUE,
                null);
    }

    List<Diagnostic> warnings(String name) {
        return Stream.concat(
                        Stream.ofNullable(failure).map(reason -> SamplingCode.PROFILE_FAILED.with(name, reason)),
                        StackGaps.warnings(
                                name, pieces.stream().map(Piece::stacks).toList())
                                .stream())
                .toList();
    }

    Map<String, byte[]> attachments() {
        Map<String, byte[]> files = new HashMap<>();
        for (int i = 0; i < pieces.size(); i++) {
            files.putAll(StoredStacks.files(Service.TARGET, i, pieces.get(i).stacks));
        }
        return files;
    }

    /** Among equals, the least frozen. */
    private static TargetProfile largest(List<TargetProfile> fleet, ToLongFunction<TargetProfile> size) {
        return Collections.max(fleet, Comparator.comparingLong(size).thenComparingLong(each -> -each.frozenNanos()));
    }

    private void dropPiece() {
        pieces.remove(random.nextInt(pieces.size()));
        // A target that has lost its last piece may yet be among the most frozen.
        room = Math.max(1, pieces.size());
    }

    /** Halves its finest pieces, since a profile is only as fine as its coarsest. */
    private void thin() {
        long finest = pieces.stream()
                .mapToLong(piece -> piece.stacks.intervalNanos())
                .min()
                .orElseThrow();
        pieces.replaceAll(piece ->
                piece.stacks.intervalNanos() == finest ? new Piece(piece.stacks.halved(), piece.freezes) : piece);
    }

    private long pieceCount() {
        return pieces.size();
    }

    private long samples() {
        return pieces.stream()
                .mapToLong(piece -> piece.stacks.timesMicros().length)
                .sum();
    }

    private long frozenNanos() {
        return pieces.stream().mapToLong(Piece::frozenNanos).sum();
    }
}
