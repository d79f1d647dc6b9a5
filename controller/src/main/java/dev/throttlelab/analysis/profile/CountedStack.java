package dev.throttlelab.analysis.profile;

import java.util.ArrayList;
import java.util.List;

/** A stack from its outermost frame, with its samples. */
public record CountedStack(List<String> frames, long samples) {
    /** Each count is multiplied by {@code scale}. What rounding drops goes to the next stack, since most counts are 1. */
    static List<CountedStack> allOf(CallStacks stacks, Tallies samples, double scale) {
        List<CountedStack> all = new ArrayList<>();
        long sum = 0;
        for (int stack = 0; stack < stacks.size(); stack++) {
            long count = Math.round(scale * (sum + samples.of(stack))) - Math.round(scale * sum);
            sum += samples.of(stack);
            if (count > 0) {
                all.add(new CountedStack(
                        stacks.get(stack).stream().map(frame -> frame.name).toList(), count));
            }
        }
        return all;
    }
}
