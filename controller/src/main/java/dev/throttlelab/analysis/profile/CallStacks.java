package dev.throttlelab.analysis.profile;

import dev.throttlelab.store.result.Profile;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** The distinct stacks of several profiles. A set of stacks is a set of positions here, and so are a profile's samples. */
final class CallStacks {
    /** Frames that share this much of their samples are one chain of calls. */
    static final double CHAIN = 0.8;

    private final Map<String, Frame> frames = new LinkedHashMap<>();
    private final Map<List<String>, Integer> positions = new HashMap<>();
    private final List<List<Frame>> stacks = new ArrayList<>();

    /** Gives the stack of each of its samples. */
    int[] add(Profile profile) {
        Profile.Unpacked unpacked = profile.unpack();
        int[] own = unpacked.stacks().stream()
                .mapToInt(names -> positions.computeIfAbsent(names, this::append))
                .toArray();
        return IntStream.of(unpacked.samples()).map(stack -> own[stack]).toArray();
    }

    /** Callers before what they call, as far as one order can have that. */
    Collection<Frame> frames() {
        return frames.values();
    }

    /** From the outermost frame. */
    List<Frame> get(int stack) {
        return stacks.get(stack);
    }

    int size() {
        return stacks.size();
    }

    /** How many of these samples each stack has. Call it once every profile is added. */
    Tallies tally(IntStream samples) {
        int[] counts = new int[stacks.size()];
        samples.forEach(stack -> counts[stack]++);
        return new Tallies(counts);
    }

    /** Of one chain's frames, the outermost of those that are best known. */
    Optional<Frame> outermostKnown(List<Frame> chain) {
        return bestKnown(chain).stream().reduce((one, other) -> calls(other, one) ? other : one);
    }

    Optional<Frame> innermostKnown(List<Frame> chain) {
        return bestKnown(chain).stream().reduce((one, other) -> calls(one, other) ? other : one);
    }

    /** Whether one frame is outside the other, in the first stack that has both. */
    boolean calls(Frame outer, Frame inner) {
        int both = outer.sharedWith(inner.stacks).nextSetBit(0);
        return both >= 0 && get(both).indexOf(outer) < get(both).indexOf(inner);
    }

    /** The nearest function of the service's own that calls a library's in most of its samples. */
    Optional<Frame> ownCaller(Frame frame, Tallies samples) {
        if (frame.kind() != FrameKind.LIBRARY) {
            return Optional.empty();
        }
        long all = samples.of(frame.stacks);
        return innermostKnown(frames().stream()
                .filter(other -> other.kind() == FrameKind.OWN && calls(other, frame))
                .filter(other -> samples.of(other.sharedWith(frame.stacks)) >= CHAIN * all)
                .toList());
    }

    BitSet allBut(BitSet some) {
        BitSet others = (BitSet) some.clone();
        others.flip(0, size());
        return others;
    }

    private static List<Frame> bestKnown(List<Frame> chain) {
        Optional<Frame> best = chain.stream().filter(Frame::canBeNamed).min(Frame.BEST_KNOWN_FIRST);
        return best.stream()
                .flatMap(known -> chain.stream().filter(frame -> Frame.BEST_KNOWN_FIRST.compare(frame, known) == 0))
                .toList();
    }

    private int append(List<String> names) {
        List<Frame> stack = new ArrayList<>();
        boolean inRuntime = false;
        boolean first = false;
        boolean hosted = false;
        for (String name : names) {
            Frame frame = frames.computeIfAbsent(RuntimeWork.known(name), Frame::new);
            if (!inRuntime && frame.begins.isPresent()) {
                Frame work = frames.computeIfAbsent(frame.begins.get(), Frame::new);
                work.seenIn(stacks.size(), false, false, false);
                stack.add(work);
                inRuntime = true;
            }
            frame.seenIn(stacks.size(), inRuntime, first, hosted);
            hosted |= frame.hostsNativeCode;
            stack.add(frame);
            first = frame.startsThread || (first && frame.kind() == FrameKind.WRAPPER);
        }
        stacks.add(stack);
        return stacks.size() - 1;
    }
}
