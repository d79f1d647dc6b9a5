package dev.throttlelab.watch;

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
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
    private @Nullable String failure;

    /** While there is too much, the target that has the most gives up the piece in which it was frozen least. */
    static void bound(List<TargetProfile> fleet) {
        while (true) {
            boolean tooMany =
                    fleet.stream().mapToInt(each -> each.pieces.size()).sum() > MAX_PIECES;
            if (!tooMany && fleet.stream().mapToLong(TargetProfile::samples).sum() <= MAX_SAMPLES) {
                return;
            }
            TargetProfile largest = fleet.stream()
                    .max(Comparator.comparingLong((TargetProfile each) -> tooMany ? each.pieces.size() : each.samples())
                            .thenComparingLong(each -> -each.frozenNanos()))
                    .orElseThrow();
            largest.pieces.remove(largest.pieces.stream()
                    .min(Comparator.comparingLong(Piece::frozenNanos))
                    .orElseThrow());
        }
    }

    void add(Piece piece) {
        if (piece.stacks.timesMicros().length > 0) {
            pieces.add(piece);
        }
    }

    void fail(String reason) {
        failure = reason;
    }

    void clear() {
        pieces.clear();
        failure = null;
    }

    /** Null without samples. */
    @Nullable
    Profile profile(WatchConditions conditions) {
        return ProfileBuilder.of(
                pieces.stream()
                        .map(piece -> new ProfileBuilder.Replica(
                                piece.stacks, new FrozenTime(piece.freezes), conditions.periodNanos()))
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

    private long samples() {
        return pieces.stream()
                .mapToLong(piece -> piece.stacks.timesMicros().length)
                .sum();
    }

    private long frozenNanos() {
        return pieces.stream().mapToLong(Piece::frozenNanos).sum();
    }
}
