package dev.throttlelab.analysis.profile;

import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Tells a function that is new from one that a JIT had inlined. An inlined function's time is in its <em>host</em>: the stacks
 * in which its caller does the work itself, or calls what it would call.
 */
final class InliningCheck {
    private static final double CHANCE = 0.05;

    /** Where the host is too large to tell, the chance allowed that some function is inlined in the starts of only one side. */
    private static final double MAX_LUCK = 0.01;

    private static final double MIN_SHARE = 0.02;

    private final CallStacks stacks;
    private final Version base;
    private final Version next;
    private final boolean paired;

    /** Those whose share has more than doubled or halved. Taking only the first would make any host seem to grow. */
    private final Set<Frame> moved;

    /** Those that come and go between the starts of one side. */
    private final Set<Frame> fickle;

    InliningCheck(CallStacks stacks, Version base, Version next, boolean paired) {
        this.stacks = stacks;
        this.base = base;
        this.next = next;
        this.paired = paired;
        moved = stacks.frames().stream()
                .filter(frame -> hasDoubled(frame, base, next) || hasDoubled(frame, next, base))
                .collect(Collectors.toSet());
        fickle = stacks.frames().stream()
                .filter(frame -> frame.canBeNamed() && frame.kind() != FrameKind.RUNTIME)
                .filter(frame ->
                        base.comesAndGoes(frame.stacks, MIN_SHARE) || next.comesAndGoes(frame.stacks, MIN_SHARE))
                .collect(Collectors.toSet());
    }

    /** Whether its time may only have moved out of its host. */
    boolean mayExplain(Frame frame) {
        if (!hasDoubled(frame, base, next) || frame.kind() == FrameKind.RUNTIME) {
            return false;
        }
        BitSet host = hostOf(frame);
        double before = base.pooled.share(frame.stacks);
        double after = next.pooled.share(frame.stacks);
        // The host's share falls anyway when new work is added beside it.
        double dilution = (1 - after) / (1 - before);
        double lost = dilution * base.pooled.share(host) - next.pooled.share(host);
        Version.Scale scale = paired ? Version.Scale.MEASURED : Version.Scale.SHARES;
        Rise ofHost = Rise.of(base.read(host, scale), next.read(host, scale), paired ? 1 : dilution, paired);
        boolean hostEmptied = base.pooled.share(host) > 2 * next.pooled.share(host) + (after - before) / 2;
        if (hostEmptied
                || (lost > (after - before) / 2 && (!fickle.isEmpty() || -ofHost.roots() > ofHost.margin(CHANCE)))) {
            return true;
        }
        host.or(frame.stacks);
        // Each function that comes and goes could have done so in step with the sides.
        double luck = (fickle.stream().map(each -> each.stacks).distinct().count() + 0.5)
                / Math.pow(2, base.starts() + next.starts());
        return (luck > MAX_LUCK || fickle.contains(frame))
                && !Rise.of(base.read(host, scale), next.read(host, scale), 1, paired)
                        .isBeyond(CHANCE);
    }

    private static boolean hasDoubled(Frame frame, Version from, Version to) {
        return 2 * from.pooled.share(frame.stacks) < to.pooled.share(frame.stacks);
    }

    /** Leaves out the rarest calls that the function makes, whose hosts would add only noise. */
    private BitSet hostOf(Frame frame) {
        Map<List<Frame>, Integer> calls = new LinkedHashMap<>();
        frame.stacks.stream().forEach(stack -> {
            List<Frame> frames = stacks.get(stack);
            int outside = lasting(frames.subList(0, frames.indexOf(frame))).size();
            if (outside > 0) {
                calls.merge(callAt(lasting(frames), outside - 1), next.pooled.of(stack), Integer::sum);
            }
        });
        Set<List<Frame>> around = new HashSet<>();
        double uncovered = CallStacks.CHAIN * next.pooled.of(frame.stacks);
        for (Map.Entry<List<Frame>, Integer> call : calls.entrySet().stream()
                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                .toList()) {
            if (uncovered > 0) {
                around.add(call.getKey());
            }
            uncovered -= call.getValue();
        }
        BitSet host = new BitSet();
        stacks.allBut(frame.stacks).stream().forEach(stack -> {
            List<Frame> frames = lasting(stacks.get(stack));
            host.set(stack, IntStream.range(0, frames.size()).anyMatch(at -> around.contains(callAt(frames, at))));
        });
        return host;
    }

    /** Without any frame that may have been inlined. */
    private List<Frame> lasting(List<Frame> frames) {
        return frames.stream()
                .filter(frame -> !moved.contains(frame) && !fickle.contains(frame))
                .toList();
    }

    /** A caller with what it calls, or alone at the stack's end. */
    private static List<Frame> callAt(List<Frame> frames, int at) {
        return frames.subList(at, Math.min(frames.size(), at + 2));
    }
}
