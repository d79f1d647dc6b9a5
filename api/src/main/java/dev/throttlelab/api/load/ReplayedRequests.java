package dev.throttlelab.api.load;

import java.util.function.LongUnaryOperator;

/** The logged request for each index of a schedule. It is quick for ascending indexes, and is not thread-safe. */
public final class ReplayedRequests {
    private final ReplayLog.Reader reader;
    private final LongUnaryOperator positionOfIndex;
    private final boolean warmup;

    ReplayedRequests(ReplayLog log, LongUnaryOperator positionOfIndex, boolean warmup) {
        this.reader = log.reader();
        this.warmup = warmup;
        this.positionOfIndex = positionOfIndex;
    }

    int group(long index) {
        return reader.group(positionOfIndex.applyAsLong(index));
    }

    /** The path and query. A warm-up's gains a parameter, which makes it a URL of its own. */
    public String target(long index) {
        String target = entry(index).target();
        return warmup ? target + (target.contains("?") ? '&' : '?') + "throttlelab_warmup=" + index : target;
    }

    /**
     * Whether a status is the redirect or client error that the log has for this request. Statuses that overload causes
     * are never expected, or a log of a bad day would hide the failures of a limit that is too small.
     */
    public boolean expects(long index, int status) {
        return status >= 300
                && status < 499
                && status != 408
                && status != 429
                && status == entry(index).status();
    }

    private ReplayPiece.Entry entry(long index) {
        long position = positionOfIndex.applyAsLong(index);
        return reader.entry(warmup ? reader.firstAlike(position) : position);
    }
}
