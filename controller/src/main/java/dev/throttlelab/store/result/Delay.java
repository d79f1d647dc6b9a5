package dev.throttlelab.store.result;

import dev.throttlelab.diagnostic.Worded;
import org.jspecify.annotations.Nullable;

/**
 * Whether the freezes of one service of a stack held up a trial's requests.
 *
 * @param background whether it was about as busy with no request open as with one
 * @param aloneNanos the p99 of the wait that its quota would cause if no other service held requests back, and all cost
 *     the same; 0 unless it may have delayed requests
 * @param withoutLimits where several services held up requests, this one among them: a histogram of the traced successes'
 *     estimated latencies without any of their quotas
 */
public record Delay(
        Verdict verdict,
        boolean background,
        long aloneNanos,
        @Nullable String withoutLimits) {
    public enum Verdict implements Worded {
        NOT_FROZEN,
        /** Requests waited for its thaws. */
        DELAYS,
        /** Requests went on through its freezes. */
        CLEARED,
        UNDECIDED
    }
}
