package dev.throttlelab.analysis.profile;

import dev.throttlelab.store.result.PackedInts;
import dev.throttlelab.store.result.Profile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.statistics.distribution.BetaDistribution;
import org.jspecify.annotations.Nullable;

/** The samples in a part of the time, such as the periods that froze, and the code that stands out in it. */
final class PartSamples {
    /** The chance that anything is named when nothing differs, shared by all the functions that are tried. */
    private static final double FALSE_ALARMS = 0.05;

    /** What stands out has this many times its usual share, and this much more of the part. */
    private static final double MIN_RATIO = 2;

    private static final double MIN_GAIN = 0.15;

    /** It also has this many times what the requests that were open would cost in it on average. */
    private static final double MIN_RATIO_TO_REQUESTS = 1.5;

    /** The function that does most of a part's work has at least this share of this many samples. */
    private static final double MAIN_SHARE = 0.4;

    private static final int MIN_SAMPLES = 30;

    final Tallies inside;
    private final CallStacks stacks;
    private final Tallies all;
    private final int[] samples;
    private final int[] blocks;
    private final double requestShare;

    /** Takes the samples of the profiles, one profile after the other. One that lacks the part has none in it. */
    PartSamples(
            CallStacks stacks, int[] samples, List<Profile> profiles, Function<Profile, Profile.@Nullable Part> part) {
        this.stacks = stacks;
        this.samples = samples;
        IntStream.Builder sizes = IntStream.builder();
        double open = 0;
        for (Profile profile : profiles) {
            Profile.Part own = part.apply(profile);
            IntStream.of(PackedInts.decode(own == null ? profile.seconds() : own.blocks()))
                    .forEach(size -> sizes.add(own == null ? -size : size));
            open += own == null || own.requestShare() == null ? 0 : own.requestShare();
        }
        blocks = sizes.build().toArray();
        requestShare = open / profiles.size();
        IntStream.Builder held = IntStream.builder();
        int at = 0;
        for (int size : blocks) {
            IntStream.range(at, at + size).forEach(i -> held.add(samples[i]));
            at += Math.abs(size);
        }
        all = stacks.tally(IntStream.of(samples));
        inside = stacks.tally(held.build());
    }

    /** The code that has far more of this part than of all time, if chance and the number of requests do not explain that. */
    Optional<Frame> standingOut() {
        // A function with too few samples, or too many, could never stand out.
        List<Frame> tried = stacks.frames().stream()
                .filter(frame -> frame.canBeNamed() && all.of(frame.stacks) >= MIN_GAIN * inside.total())
                .filter(frame -> MIN_RATIO * all.share(frame.stacks) <= 1)
                .toList();
        List<Frame> large = tried.stream().filter(this::isFarMore).toList();
        // Counting chains is quadratic, and every function is tried when the part is empty.
        long tries = large.isEmpty() ? 0 : chains(tried);
        return large.stream()
                .filter(frame -> chance(frame) * tries <= FALSE_ALARMS)
                .max(Comparator.comparingDouble(this::gain))
                .flatMap(best -> stacks.outermostKnown(large.stream()
                        .filter(frame ->
                                inside.of(frame.sharedWith(best.stacks)) >= CallStacks.CHAIN * inside.of(best.stacks))
                        .toList()));
    }

    /** The innermost well-known function that did much of this part's work. */
    Optional<Frame> mainWork() {
        return stacks.innermostKnown(stacks.frames().stream()
                .filter(frame -> inside.total() >= MIN_SAMPLES && inside.share(frame.stacks) >= MAIN_SHARE)
                .filter(frame -> frame.kind().compareTo(FrameKind.LIBRARY) <= 0)
                .toList());
    }

    /** Frames with nearly the same samples are one try. */
    private int chains(List<Frame> frames) {
        List<Frame> heads = new ArrayList<>();
        for (Frame frame : frames) {
            long own = all.of(frame.stacks);
            if (heads.stream()
                    .filter(head -> head.stacks.intersects(frame.stacks))
                    .noneMatch(head -> all.of(head.sharedWith(frame.stacks))
                            >= CallStacks.CHAIN * Math.max(own, all.of(head.stacks)))) {
                heads.add(frame);
            }
        }
        return heads.size();
    }

    private double gain(Frame frame) {
        return inside.share(frame.stacks) - all.share(frame.stacks);
    }

    private boolean isFarMore(Frame frame) {
        return gain(frame) >= MIN_GAIN
                && inside.share(frame.stacks) >= MIN_RATIO * all.share(frame.stacks)
                && inside.of(frame.stacks) >= MIN_RATIO_TO_REQUESTS * requestShare * all.of(frame.stacks);
    }

    /**
     * That so many of its bursts fall inside by chance: a binomial tail, counted in clumps. Ordinary work falls inside as often
     * as any sample does, or as any request does, since random arrivals crowd into the periods that freeze.
     */
    private double chance(Frame frame) {
        double clump = Tallies.clump(frame.stacks, samples, blocks);
        double within = inside.of(frame.stacks) / clump;
        double outside = all.of(frame.stacks) / clump - within;
        double expected = Math.max(requestShare, (double) inside.total() / all.total());
        return BetaDistribution.of(within, outside + 1).cumulativeProbability(expected);
    }
}
