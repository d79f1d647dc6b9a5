package dev.throttlelab.analysis.profile;

import dev.throttlelab.store.result.PackedInts;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One service's profiles in two versions.
 *
 * @param service null unless the cell has several
 * @param paired whether each start of one side ran together with that of the other, and so at the same speed
 */
public record ProfileComparison(
        @Nullable String service, List<ProfiledStart> base, List<ProfiledStart> candidate, boolean paired) {
    /** Both sides' stacks. A sample of either stands for the same CPU time per request. */
    public record Difference(List<CountedStack> base, List<CountedStack> candidate) {}

    private record Sides(CallStacks stacks, Version base, Version next) {}

    /** Whether each side has samples and two starts. One start cannot show how much starts differ. */
    public boolean canTell() {
        return Stream.of(base, candidate).allMatch(side -> side.size() >= 2 && samplesOf(side) > 0);
    }

    /** The functions that grew, and then those that shrank; none unless it {@link #canTell}. */
    public List<FunctionChange> changes() {
        if (!canTell()) {
            return List.of();
        }
        Sides sides = sides();
        return Stream.concat(
                        new GrowthFinder(sides.stacks, sides.base, sides.next, paired).find(service).stream(),
                        new GrowthFinder(sides.stacks, sides.next, sides.base, paired)
                                .find(service).stream().map(FunctionChange::reversed))
                .toList();
    }

    /** Of the new version. */
    public long samples() {
        return samplesOf(candidate);
    }

    private static long samplesOf(List<ProfiledStart> side) {
        return side.stream()
                .flatMapToInt(
                        start -> IntStream.of(PackedInts.decode(start.profile().seconds())))
                .sum();
    }

    public Difference difference() {
        Sides sides = sides();
        double scale =
                sides.base.ms() / sides.next.ms() * sides.next.pooled.total() / Math.max(1, sides.base.pooled.total());
        return new Difference(
                CountedStack.allOf(sides.stacks, sides.base.pooled, scale),
                CountedStack.allOf(sides.stacks, sides.next.pooled, 1));
    }

    private Sides sides() {
        CallStacks stacks = new CallStacks();
        List<int[]> before =
                base.stream().map(start -> stacks.add(start.profile())).toList();
        List<int[]> after =
                candidate.stream().map(start -> stacks.add(start.profile())).toList();
        return new Sides(stacks, new Version(stacks, base, before), new Version(stacks, candidate, after));
    }
}
