package dev.throttlelab.api.protocol;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Where one cgroup's threads were, at even steps of its CPU time. Trials store these, so their fields are part of the stored
 * format. A long or busy window is thinned evenly to at most {@link #MAX_SAMPLES}.
 *
 * @param intervalNanos the CPU time that each sample stands for
 * @param frames names, which are the same from start to start and from build to build. They are the target's text. One in
 *     square brackets is not a function: {@link #KERNEL}, {@link #GENERATED}, {@link #UNKNOWN}, {@link #TRUNCATED}, or a file
 *     with no name for the address, as in {@code [libc.so.6]}
 * @param timesMicros of each sample, rising, from the start that the request gave
 * @param stackOfSample each sample's position in {@code stacks}
 * @param lost how many more samples there would be if the probe had kept up, and no JVM had ended before it gave its own
 * @param gaps what could not be named, most samples first
 */
@SuppressWarnings("ArrayRecordComponent") // There are many values, and samples are never compared.
public record StackSamples(
        long intervalNanos,
        List<String> frames,
        List<Stack> stacks,
        long[] timesMicros,
        int[] stackOfSample,
        long lost,
        List<Gap> gaps) {
    public static final int MAX_SAMPLES = 60_000;

    /** The innermost frame of a sample that was taken in the kernel. */
    public static final String KERNEL = "[kernel]";

    /** Code that a runtime compiled, and did not name. */
    public static final String GENERATED = "[generated code]";

    /** Code that could not be placed at all. */
    public static final String UNKNOWN = "[unknown]";

    /** The outermost frame of a stack that was too deep to record whole. */
    public static final String TRUNCATED = "[truncated]";

    /**
     * One call stack.
     *
     * @param thread its name as the kernel has it, at most 15 bytes, without trailing numbers
     * @param frames positions in the table of frames, the outermost first
     */
    @SuppressWarnings("ArrayRecordComponent") // Stacks are never compared.
    public record Stack(String process, String thread, int[] frames) {}

    /**
     * Samples whose innermost frame outside the kernel has no function's name.
     *
     * @param subject the name of the file or the process
     */
    public record Gap(Reason reason, String subject, long samples) {}

    /** Why code has no name. */
    public enum Reason {
        /** The file has no symbol for the address: it was stripped. */
        NO_SYMBOLS,
        /** The file was deleted, replaced, damaged or too large. */
        UNREADABLE_FILE,
        /** The process compiles code and lists no names for it, as Node does without its flags. */
        NO_PERF_MAP,
        /** The JVM has no profiler: it is only watched, began after the order, lacks its flags, or cannot load one from /tmp. A new thread's first samples count here too. */
        JVM_NOT_ATTACHED,
        /** The process is Python, PHP or Ruby, whose own functions are not on the native stack. All its samples count. */
        INTERPRETER
    }

    /**
     * The positions of the samples to keep for a longer interval, in order and always the same. Chance picks one of each stretch,
     * since two busy threads take turns and every second sample would be the same one's.
     */
    public int[] thinnedTo(long longerNanos) {
        SplittableRandom random = new SplittableRandom(0);
        return LongStream.range(0, timesMicros.length * intervalNanos / longerNanos)
                .mapToInt(kept -> (int)
                        random.nextLong(kept * longerNanos / intervalNanos, (kept + 1) * longerNanos / intervalNanos))
                .toArray();
    }

    /** Half of the samples, with only the stacks and frames that those use. */
    public StackSamples halved() {
        int[] kept = thinnedTo(2 * intervalNanos);
        int count = kept.length;
        long[] times = new long[count];
        int[] keptStackOf = new int[count];
        Map<Integer, Integer> stackAt = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            times[i] = timesMicros[kept[i]];
            keptStackOf[i] = renumber(stackAt, stackOfSample[kept[i]]);
        }
        Map<Integer, Integer> frameAt = new LinkedHashMap<>();
        List<Stack> used = new ArrayList<>();
        for (int position : stackAt.keySet()) {
            Stack stack = stacks.get(position);
            int[] calls = IntStream.of(stack.frames())
                    .map(frame -> renumber(frameAt, frame))
                    .toArray();
            used.add(new Stack(stack.process(), stack.thread(), calls));
        }
        return new StackSamples(
                2 * intervalNanos,
                frameAt.keySet().stream().map(frames::get).toList(),
                used,
                times,
                keptStackOf,
                lost / 2,
                gaps.stream()
                        .map(gap -> new Gap(gap.reason(), gap.subject(), gap.samples() / 2))
                        .toList());
    }

    private static int renumber(Map<Integer, Integer> positions, int old) {
        positions.putIfAbsent(old, positions.size());
        return positions.getOrDefault(old, 0);
    }
}
