package dev.throttlelab.analysis.profile;

import dev.throttlelab.text.NumberFormats;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the functions that cost more in one version than in another. Each one found is taken out of both sides before the next
 * is sought, so that neither its callers nor what it calls are named for the same rise.
 */
final class GrowthFinder {
    /** The chance that anything is named as grown between identical versions, shared by all the functions that are tried. */
    private static final double FALSE_ALARMS = 0.01;

    /** Once a rise is certain, this is enough to choose among the frames of its chain. */
    private static final double CHANCE_IN_CHAIN = 0.01;

    /** A smaller rise, as a share of all CPU time, is not named. */
    private static final double MIN_RISE = 0.02;

    /** Between runs, a machine's speed can change by this factor, and by this much more for some code than for the rest. */
    private static final double SPEED = 1.2;

    private static final double UNEVEN_SPEED = 1.1;

    /** A function is as good as new if it had no more than this share of its cost before. */
    private static final double NEW_SHARE = 0.1;

    private static final int MAX_NAMED = 5;

    /** Takes the frame's stacks that are not yet accounted for. */
    private record Candidate(Frame frame, BitSet stacks, double riseMs, Rise rise) {}

    private final CallStacks stacks;
    private final Version base;
    private final Version next;
    private final boolean paired;
    private final InliningCheck inlining;
    private final List<Frame> tried;
    private final double chance;
    private final BitSet left;

    GrowthFinder(CallStacks stacks, Version base, Version next, boolean paired) {
        this.stacks = stacks;
        this.base = base;
        this.next = next;
        this.paired = paired;
        inlining = new InliningCheck(stacks, base, next, paired);
        tried = stacks.frames().stream()
                .filter(frame -> frame.canBeNamed() && next.ms(frame.stacks) >= MIN_RISE * base.ms())
                .toList();
        chance = FALSE_ALARMS
                / Math.max(
                        1, tried.stream().map(frame -> frame.stacks).distinct().count());
        left = stacks.allBut(new BitSet());
    }

    List<FunctionChange> find(@Nullable String service) {
        List<FunctionChange> found = new ArrayList<>();
        for (Optional<Frame> grown = surest(); grown.isPresent() && found.size() < MAX_NAMED; grown = surest()) {
            found.add(change(grown.get(), service));
            left.andNot(grown.get().stacks);
        }
        return found;
    }

    private Optional<Frame> surest() {
        List<Candidate> risen = tried.stream()
                .flatMap(frame -> candidate(frame).stream())
                .filter(each -> each.rise.isBeyond(CHANCE_IN_CHAIN))
                .sorted(Comparator.comparingDouble(each -> -each.rise.score()))
                .toList();
        return risen.stream()
                .filter(each -> each.rise.isBeyond(chance) && !inlining.mayExplain(each.frame))
                .findFirst()
                .flatMap(best -> ofChain(best, risen));
    }

    /** Among the frames with the same rise: the outermost that is new, or else the innermost, which grew by itself. */
    private Optional<Frame> ofChain(Candidate best, List<Candidate> risen) {
        List<Frame> chain = risen.stream()
                .filter(each -> each.riseMs >= CallStacks.CHAIN * best.riseMs && areNested(each, best))
                .map(Candidate::frame)
                .filter(frame -> frame == best.frame || !inlining.mayExplain(frame))
                .toList();
        Optional<Frame> added =
                stacks.outermostKnown(chain.stream().filter(this::isNew).toList());
        return stacks.innermostKnown(chain)
                .map(inner ->
                        added.filter(outer -> outer.kind() == inner.kind()).orElse(inner));
    }

    private boolean isNew(Frame frame) {
        return base.ms(frame.stacks) <= NEW_SHARE * next.ms(frame.stacks);
    }

    private boolean areNested(Candidate one, Candidate other) {
        long smaller = Math.min(next.pooled.of(one.stacks), next.pooled.of(other.stacks));
        return next.pooled.of(one.frame.sharedWith(other.stacks)) >= CallStacks.CHAIN * smaller;
    }

    private Optional<Candidate> candidate(Frame frame) {
        BitSet own = frame.sharedWith(left);
        BitSet rest = (BitSet) left.clone();
        rest.andNot(own);
        boolean minor = base.ms(own) < base.ms(rest);
        double factor = paired ? 1 : minor ? Math.max(SPEED, UNEVEN_SPEED * next.ms(rest) / base.ms(rest)) : SPEED;
        if (next.ms(own) - factor * base.ms(own) < MIN_RISE * base.ms()) {
            return Optional.empty();
        }
        Version.Scale scale = minor && !paired ? Version.Scale.MEAN : Version.Scale.MEASURED;
        return Optional.of(new Candidate(
                frame,
                own,
                next.ms(own) - base.ms(own),
                Rise.of(base.read(own, scale), next.read(own, scale), factor, paired)));
    }

    /** With a 95% interval, and without the functions that were found before it. */
    private FunctionChange change(Frame frame, @Nullable String service) {
        BitSet own = frame.sharedWith(left);
        Version.Scale scale = Version.Scale.MEASURED;
        double margin =
                Rise.of(base.read(own, scale), next.read(own, scale), 1, paired).margin(0.025);
        double before = base.ms(own);
        double root = Math.sqrt(next.ms(own));
        return new FunctionChange(
                frame.name,
                service,
                stacks.ownCaller(frame, next.pooled).map(caller -> caller.name).orElse(null),
                NumberFormats.round(before, 4),
                NumberFormats.round(root * root, 4),
                NumberFormats.round(Math.pow(Math.max(0, root - margin), 2) - before, 4),
                NumberFormats.round(Math.pow(root + margin, 2) - before, 4));
    }
}
