package dev.throttlelab.analysis.profile;

import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Profile;
import dev.throttlelab.text.NumberFormats;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pools one service's profiles. */
public final class ProfileSummarizer {
    private static final double MIN_SHARE = 0.01;
    private static final double MIN_LEADING_SHARE = 0.03;
    private static final int MAX_LEADING = 6;

    private final CallStacks stacks = new CallStacks();
    private final Tallies all;
    private final PartSamples beforeFreezes;
    private final PartSamples slowest;

    ProfileSummarizer(List<Profile> profiles) {
        int[] samples = profiles.stream()
                .flatMapToInt(profile -> IntStream.of(stacks.add(profile)))
                .toArray();
        all = stacks.tally(IntStream.of(samples));
        beforeFreezes = new PartSamples(stacks, samples, profiles, Profile::beforeFreezes);
        slowest = new PartSamples(stacks, samples, profiles, Profile::slowest);
    }

    /** Of the measurements' first service; null if it was not profiled. */
    public static @Nullable ProfileSummary of(List<Measurement> measurements) {
        List<Profile> profiles = profilesOf(measurements);
        return profiles.isEmpty() ? null : new ProfileSummarizer(profiles).summary();
    }

    /** For the stacks of the measurements' first service. */
    public static ProfileSummarizer pool(List<Measurement> measurements) {
        return new ProfileSummarizer(profilesOf(measurements));
    }

    public List<CountedStack> allStacks() {
        return CountedStack.allOf(stacks, all, 1);
    }

    public List<CountedStack> stacksBeforeFreezes() {
        return CountedStack.allOf(stacks, beforeFreezes.inside, 1);
    }

    private static List<Profile> profilesOf(List<Measurement> measurements) {
        return Aggregates.mapNotNull(
                measurements, measured -> measured.service().profile());
    }

    ProfileSummary summary() {
        Optional<Frame> spent = beforeFreezes.standingOut();
        Optional<Frame> slow = slowest.standingOut().or(slowest::mainWork);
        return new ProfileSummary(
                all.total(),
                beforeFreezes.inside.total(),
                slowest.inside.total(),
                shares(all),
                shares(beforeFreezes.inside),
                shares(slowest.inside),
                spent.map(frame -> named(frame, beforeFreezes.inside)).orElse(null),
                slow.map(frame -> named(frame, slowest.inside)).orElse(null),
                Stream.of(spent.stream(), slow.stream(), leading())
                        .flatMap(frames -> frames)
                        .distinct()
                        .limit(MAX_LEADING)
                        .map(frame -> new ProfileSummary.Leading(
                                frame.name,
                                all.share(frame.stacks),
                                shareIfAny(frame, beforeFreezes.inside),
                                shareIfAny(frame, slowest.inside)))
                        .toList());
    }

    /** The only process or thread says nothing. */
    private Stream<Frame> largestFirst(Tallies samples, double minShare) {
        return stacks.frames().stream()
                .filter(frame -> samples.share(frame.stacks) >= minShare)
                .filter(frame -> (frame.kind() != FrameKind.PROCESS && frame.kind() != FrameKind.THREAD)
                        || all.of(frame.stacks) < all.total())
                .sorted(Comparator.comparingLong(frame -> -samples.of(frame.stacks)));
    }

    private List<ProfileSummary.Share> shares(Tallies samples) {
        return largestFirst(samples, MIN_SHARE)
                .map(frame -> new ProfileSummary.Share(frame.name, NumberFormats.round(samples.share(frame.stacks), 4)))
                .toList();
    }

    /** The largest frames of the best known kind, with one for each chain of calls; and the main work outside those. */
    private Stream<Frame> leading() {
        List<Frame> large =
                largestFirst(all, MIN_LEADING_SHARE).filter(Frame::canBeNamed).toList();
        FrameKind best = large.stream()
                .map(Frame::kind)
                .filter(kind -> kind != FrameKind.RUNTIME)
                .min(Comparator.naturalOrder())
                .orElse(FrameKind.OWN);
        List<Frame> known = large.stream()
                .filter(frame -> frame.kind().compareTo(best) <= 0)
                .toList();
        Stream<Frame> heads = known.stream()
                .filter(frame -> known.stream()
                        .noneMatch(inner ->
                                all.of(inner.sharedWith(frame.stacks)) >= CallStacks.CHAIN * all.of(frame.stacks)
                                        && all.of(inner.stacks) <= all.of(frame.stacks)
                                        && stacks.calls(frame, inner)));
        BitSet outside = stacks.allBut(new BitSet());
        known.forEach(frame -> outside.andNot(frame.stacks));
        Optional<Frame> other = stacks.innermostKnown(large.stream()
                .filter(frame -> 2 * all.of(frame.sharedWith(outside)) > all.of(outside))
                .toList());
        return Stream.concat(heads, other.stream()).sorted(Comparator.comparingLong(frame -> -all.of(frame.stacks)));
    }

    private ProfileSummary.Named named(Frame frame, Tallies part) {
        return new ProfileSummary.Named(
                frame.name,
                stacks.ownCaller(frame, part).map(caller -> caller.name).orElse(null),
                NumberFormats.round(part.share(frame.stacks), 4),
                NumberFormats.round(all.share(frame.stacks), 4));
    }

    private static @Nullable Double shareIfAny(Frame frame, Tallies part) {
        return part.total() == 0 ? null : part.share(frame.stacks);
    }
}
