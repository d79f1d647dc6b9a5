package dev.throttlelab.api.load;

import java.util.function.LongUnaryOperator;

/** The logged request for each index of a schedule. It is quick for ascending indexes, and is not thread-safe. */
public final class ReplayedRequests {
    private final ReplayLog.Reader reader;
    private final LongUnaryOperator positionOfIndex;

    ReplayedRequests(ReplayLog log, LongUnaryOperator positionOfIndex) {
        this.reader = log.reader();
        this.positionOfIndex = positionOfIndex;
    }

    int group(long index) {
        return reader.group(positionOfIndex.applyAsLong(index));
    }

    /** The path and query. */
    public String target(long index) {
        return reader.entry(positionOfIndex.applyAsLong(index)).target();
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
                && status == reader.entry(positionOfIndex.applyAsLong(index)).status();
    }
}
