package dev.throttlelab.agent.profile;

import dev.throttlelab.agent.os.Threads;
import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.api.protocol.StackSamples.Gap;
import dev.throttlelab.api.protocol.StackSamples.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * A window's samples in bounded room. When it is full, half are dropped, and half as many are kept from then on. Chance picks
 * them, since two busy threads take turns and every second sample would be the same one's.
 */
final class KeptSamples {
    private static final int MAX_FRAMES = 1_500_000;
    private static final int MAX_NAMES = 50_000;

    private record StackKey(String process, String thread, List<Integer> frames) {}

    private record GapKey(Reason reason, String subject) {}

    private final List<TakenSample> samples = new ArrayList<>();
    private final SplittableRandom random = new SplittableRandom();
    private long oneIn = 1;
    private long frames;

    void add(TakenSample sample) {
        if (random.nextLong(oneIn) != 0) {
            return;
        }
        samples.add(sample);
        frames += sample.depth();
        if (samples.size() > StackSamples.MAX_SAMPLES || frames > MAX_FRAMES) {
            samples.removeIf(any -> random.nextBoolean());
            frames = samples.stream().mapToLong(TakenSample::depth).sum();
            oneIn *= 2;
        }
    }

    /** Names those between two times. The interval and the loss are those before any thinning. */
    StackSamples between(long startNanos, long endNanos, long intervalNanos, long lost) {
        List<TakenSample> inside = samples.stream()
                .filter(sample -> sample.nanos() >= startNanos && sample.nanos() < endNanos)
                .sorted(Comparator.comparingLong(TakenSample::nanos))
                .toList();
        Map<String, Integer> names = new LinkedHashMap<>();
        Map<StackKey, Integer> stacks = new LinkedHashMap<>();
        Map<GapKey, Long> gaps = new LinkedHashMap<>();
        long[] times = new long[inside.size()];
        int[] stackOfSample = new int[inside.size()];
        for (int i = 0; i < inside.size(); i++) {
            TakenSample.Named named = inside.get(i).named();
            List<Integer> fromRoot = new ArrayList<>();
            for (int frame = named.frames().size() - 1; frame >= 0; frame--) {
                String name = named.frames().get(frame);
                fromRoot.add(position(
                        names, names.size() < MAX_NAMES || names.containsKey(name) ? name : StackSamples.UNKNOWN));
            }
            times[i] = (inside.get(i).nanos() - startNanos) / 1000;
            stackOfSample[i] =
                    position(stacks, new StackKey(named.process(), Threads.withoutNumber(named.thread()), fromRoot));
            if (named.gap() != null) {
                gaps.merge(new GapKey(named.gap(), named.subject()), 1L, Long::sum);
            }
        }
        return new StackSamples(
                intervalNanos * oneIn,
                List.copyOf(names.keySet()),
                stacks.keySet().stream()
                        .map(stack -> new StackSamples.Stack(
                                stack.process(),
                                stack.thread(),
                                stack.frames().stream()
                                        .mapToInt(Integer::intValue)
                                        .toArray()))
                        .toList(),
                times,
                stackOfSample,
                lost / oneIn,
                gaps.entrySet().stream()
                        .map(gap -> new Gap(gap.getKey().reason(), gap.getKey().subject(), gap.getValue()))
                        .sorted(Comparator.comparingLong(Gap::samples).reversed())
                        .toList());
    }

    private static <T> int position(Map<T, Integer> table, T entry) {
        return table.computeIfAbsent(entry, added -> table.size());
    }
}
