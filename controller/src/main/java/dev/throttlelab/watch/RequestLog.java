package dev.throttlelab.watch;

import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.ReplayCode;
import dev.throttlelab.diagnostic.WatchCode;
import dev.throttlelab.input.TextFiles;
import dev.throttlelab.input.accesslog.AccessLogReader;
import dev.throttlelab.input.accesslog.LogOptions;
import dev.throttlelab.input.accesslog.LogSummary;
import dev.throttlelab.input.accesslog.LoggedRequest;
import dev.throttlelab.plan.BadPlanException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** The requests of an access log that have a duration, from a recording's start on. Each takes eight bytes. */
final class RequestLog {
    private static final int MAX_REQUESTS = 10_000_000;

    /** An arrival and a duration share one number, in units of this. */
    private static final long UNIT_MICROS = 10;

    private static final int DURATION_BITS = 28;
    private static final long MAX_DURATION = (1L << DURATION_BITS) - 1;

    final List<Diagnostic> notes = new ArrayList<>();
    private final LongStream.Builder read = LongStream.builder();
    private final long[] packed;
    private final long startMicros;
    private long kept;
    private long sessions;
    private long untimed;
    private boolean wholeSeconds = true;

    /** Throws {@link BadPlanException} if the file holds no request with a duration. */
    RequestLog(Path file, LogOptions options, long startMicros) {
        this.startMicros = startMicros;
        LogSummary summary;
        try {
            summary = AccessLogReader.readTimed(file, options, this::add);
        } catch (IOException e) {
            throw TextFiles.unreadable(file, e);
        } catch (BadPlanException e) {
            throw new BadPlanException(file + " " + e.getMessage());
        }
        notes.add(ReplayCode.LOG_FIELDS.with(null, summary.fields()));
        if (sessions > 0) {
            notes.add(ReplayCode.REPLAY_UPGRADES_SKIPPED.with(null, sessions));
        }
        if (summary.unreadable() > 0) {
            notes.add(ReplayCode.REPLAY_LINES_SKIPPED.with(null, summary.unreadable(), summary.firstUnreadable()));
        }
        if (summary.firstBadDuration() != null) {
            notes.add(ReplayCode.LOG_DURATION_UNREADABLE.with(null, summary.firstBadDuration()));
        }
        if (untimed > 0) {
            notes.add(WatchCode.LOG_UNTIMED.with(untimed));
        }
        if (kept > MAX_REQUESTS) {
            notes.add(WatchCode.LOG_TOO_LONG.with(MAX_REQUESTS));
        }
        packed = read.build().toArray();
        Arrays.sort(packed);
    }

    private void add(LoggedRequest request) {
        if (request.isSession()) {
            sessions++;
            return;
        }
        if (request.durationMicros() == LoggedRequest.UNKNOWN) {
            untimed++;
            return;
        }
        wholeSeconds &= request.wholeSecond();
        long micros = request.arrivalMicros() - startMicros;
        if (micros >= 0 && micros < SamplesFile.MAX_LENGTH.toNanos() / 1000 && kept++ < MAX_REQUESTS) {
            read.add((micros / UNIT_MICROS) << DURATION_BITS
                    | Math.min(MAX_DURATION, request.durationMicros() / UNIT_MICROS));
        }
    }

    /** Whether each request may have arrived up to a second later than it says. */
    boolean hasWholeSeconds() {
        return wholeSeconds;
    }

    /** Those that arrived between two times, in order, with their times counted from the first. */
    List<TimeSpan> between(long fromNanos, long toNanos) {
        long unitNanos = 1000 * UNIT_MICROS;
        return Arrays.stream(packed, indexOf(fromNanos / unitNanos), indexOf(toNanos / unitNanos))
                .mapToObj(request -> {
                    long arrival = (request >> DURATION_BITS) * unitNanos - fromNanos;
                    return new TimeSpan(arrival, arrival + (request & MAX_DURATION) * unitNanos);
                })
                .toList();
    }

    private int indexOf(long arrival) {
        int at = Arrays.binarySearch(packed, arrival << DURATION_BITS);
        while (at > 0 && packed[at - 1] == packed[at]) {
            at--;
        }
        return at >= 0 ? at : -at - 1;
    }
}
