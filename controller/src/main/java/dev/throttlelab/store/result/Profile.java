package dev.throttlelab.store.result;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One service's stack samples over a window, in order of time and replica after replica. The series are {@link PackedInts}.
 * The stacks form a tree, whose first two levels name the process and the thread.
 *
 * @param parents for each node of the tree, how many nodes before it its caller is; 0 if it has none
 * @param names for each node, its position in {@code frames}
 * @param samples each sample's innermost node
 * @param seconds how many samples each second has, if it has any
 * @param beforeFreezes the periods whose quota ran out, until it did; null where the freezes are unknown
 * @param slowest the time in which the slowest 1% of requests were open; null where the requests are unknown
 */
public record Profile(
        List<String> frames,
        String parents,
        String names,
        String samples,
        String seconds,
        @Nullable Part beforeFreezes,
        @Nullable Part slowest) {
    public static final String PROCESS = "[process ";
    public static final String THREAD = "[thread ";

    /**
     * Some of the window's time.
     *
     * @param blocks how many samples each stretch of about a period has, in order; negative for one outside this part
     * @param requestShare of all requests, those that were open at some time in it; null where they are unknown
     */
    public record Part(String blocks, @Nullable Double requestShare) {}

    /** The distinct stacks, each from its outermost frame, and each sample's position among them. */
    @SuppressWarnings("ArrayRecordComponent") // There are many values, and these are never compared.
    public record Unpacked(List<List<String>> stacks, int[] samples) {}

    public Unpacked unpack() {
        int[] back = PackedInts.decode(parents);
        int[] name = PackedInts.decode(names);
        int[] nodes = PackedInts.decode(samples);
        int[] position = new int[back.length];
        List<List<String>> stacks = new ArrayList<>();
        IntStream.of(nodes).distinct().forEach(leaf -> {
            List<String> stack = new ArrayList<>(List.of(frames.get(name[leaf])));
            for (int node = leaf; back[node] > 0; ) {
                node -= back[node];
                stack.add(frames.get(name[node]));
            }
            Collections.reverse(stack);
            position[leaf] = stacks.size();
            stacks.add(stack);
        });
        return new Unpacked(
                stacks, IntStream.of(nodes).map(node -> position[node]).toArray());
    }
}
