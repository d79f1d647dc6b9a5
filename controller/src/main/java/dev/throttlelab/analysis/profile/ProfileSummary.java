package dev.throttlelab.analysis.profile;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one service's CPU time went, over a cell's valid trials. Lists have the largest share first, down to 1%.
 *
 * @param beforeFreezes over the periods whose quota ran out, until it did
 * @param slowest while the slowest 1% of requests were open
 * @param spentQuota what stands out before freezes, if anything does
 * @param slowestWork what stands out while the slowest requests were open, or else did much of the work then
 * @param leading the few functions that a table shows
 */
public record ProfileSummary(
        long samples,
        long samplesBeforeFreezes,
        long samplesSlowest,
        List<Share> all,
        List<Share> beforeFreezes,
        List<Share> slowest,
        @Nullable Named spentQuota,
        @Nullable Named slowestWork,
        @JsonIgnore List<Leading> leading) {
    /** A function, with its share of the samples that have it anywhere on the stack. */
    public record Share(String function, double share) {}

    /**
     * A function with its share of a part of the time, and of all of it.
     *
     * @param caller for a library's function, the service's own that calls it
     */
    public record Named(String function, @Nullable String caller, double share, double shareOfAll) {
        /** Whether it is a garbage collector or a JIT compiler, whose name is not code. */
        @JsonIgnore
        public boolean isRuntime() {
            return RuntimeWork.NAMES.contains(function);
        }
    }

    /** A share is null where its part of the time has no samples. */
    public record Leading(
            String function,
            double all,
            @Nullable Double beforeFreezes,
            @Nullable Double slowest) {}
}
