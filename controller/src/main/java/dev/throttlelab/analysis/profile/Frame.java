package dev.throttlelab.analysis.profile;

import java.util.BitSet;
import java.util.Comparator;
import java.util.Optional;

/** A function, a thread or a process, with the stacks of one {@link CallStacks} that hold it. */
final class Frame {
    /** A thread's first function is mostly a loop around the work. */
    static final Comparator<Frame> BEST_KNOWN_FIRST = Comparator.comparing(Frame::kind)
            .thenComparing(frame -> frame.name.equals(RuntimeWork.BOTH))
            .thenComparing(frame -> frame.alwaysFirst);

    final String name;

    /** The positions of its stacks. */
    final BitSet stacks = new BitSet();

    final Optional<String> begins;
    final boolean startsThread;
    final boolean hostsNativeCode;
    private final FrameKind kind;
    private boolean outsideRuntime;
    private boolean alwaysFirst = true;
    private boolean alwaysHosted = true;

    Frame(String name) {
        this.name = name;
        this.kind = FrameKind.of(name);
        this.begins = RuntimeWork.begunBy(name);
        this.hostsNativeCode = FrameKind.hostsNativeCode(name);
        this.startsThread = FrameKind.THREAD_START.matcher(name).find();
    }

    /** Takes whether it is there a part of a collector or a compiler, its thread's first function, and below hosting code. */
    void seenIn(int stack, boolean inRuntime, boolean first, boolean hosted) {
        alwaysHosted &= hosted && !hostsNativeCode;
        stacks.set(stack);
        outsideRuntime |= !inRuntime;
        alwaysFirst &= first;
    }

    /** A collector or a compiler is named as a whole, and never by its parts. */
    FrameKind kind() {
        if (!outsideRuntime) {
            return FrameKind.PLUMBING;
        }
        return alwaysHosted && (kind == FrameKind.OWN || kind == FrameKind.WRAPPER) ? FrameKind.LIBRARY : kind;
    }

    boolean canBeNamed() {
        return kind() != FrameKind.PLUMBING;
    }

    BitSet sharedWith(BitSet others) {
        BitSet both = (BitSet) stacks.clone();
        both.and(others);
        return both;
    }
}
