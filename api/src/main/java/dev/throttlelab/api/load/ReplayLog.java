package dev.throttlelab.api.load;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The requests of an access log in the order of arrival, in compressed pieces. Times are microseconds from the first.
 *
 * <p>It is too large to travel in an order or to be a setting, so those name it by its id, and {@link ReplayLogs} finds
 * it. A driver has only the pieces that it will send.
 */
public final class ReplayLog {
    /** The requests in every piece but the last. A driver unpacks a piece between two sends, so it must be small. */
    public static final int PIECE_SIZE = 512;

    static final long SECOND = 1_000_000;

    /**
     * All that is known of a log without unpacking it.
     *
     * @param id a checksum of the file, and of how it was read
     * @param startMicros when the first request arrived, on the file's clock
     * @param wholeSeconds whether a time gives only the second in which its request arrived
     * @param groups empty for a file of times only
     */
    public record Header(
            String id,
            long count,
            long startMicros,
            long spanMicros,
            boolean wholeSeconds,
            List<Group> groups,
            Notes notes) {}

    /** The requests that are reported under one name. */
    public record Group(String name, String method) {}

    /**
     * What was skipped or assumed in reading the file.
     *
     * @param upgrades requests that switched to another protocol, such as WebSocket
     * @param fields which fields were read, in words; null in a run that did not record it
     * @param firstBadDuration the first line whose duration is no number, if there is one
     * @param early requests that arrived before the log began, and were logged because they lasted long
     */
    public record Notes(
            long unreadable,
            long firstUnreadable,
            long otherMethods,
            long upgrades,
            long early,
            boolean durationsSubtracted,
            boolean durationUnitUnknown,
            @Nullable Long firstBadDuration,
            @Nullable String fields) {}

    /** The pieces from position {@code first} on, as they are sent to a driver. */
    public record Batch(Header header, int first, List<ReplayPiece> pieces) {}

    private final Header header;
    private final List<ReplayPiece> pieces;

    /** Senders move through the log side by side, and share a piece for as long as one of them is in it. */
    private final AtomicReferenceArray<@Nullable WeakReference<List<ReplayPiece.Entry>>> unpacked;

    public ReplayLog(Header header, List<ReplayPiece> pieces) {
        this.header = header;
        this.pieces = List.copyOf(pieces);
        this.unpacked = new AtomicReferenceArray<>(pieces.size());
    }

    @JsonCreator
    static ReplayLog named(String id) {
        return ReplayLogs.find(id).orElseThrow(() -> new IllegalStateException("the log to replay has not been sent"));
    }

    @JsonValue
    public String id() {
        return header.id;
    }

    public Header header() {
        return header;
    }

    public List<ReplayPiece> pieces() {
        return pieces;
    }

    /**
     * How many requests arrive before a time, at which the log starts again if it has ended. A second that is cut gives
     * its share of its requests.
     */
    long countBefore(long micros) {
        long rest = micros % header.spanMicros;
        long intoSecond = header.wholeSeconds ? rest % SECOND : 0;
        long before = firstFrom(rest - intoSecond);
        long share = intoSecond == 0 ? 0 : ((firstFrom(rest) - before) * intoSecond + SECOND - 1) / SECOND;
        return micros / header.spanMicros * header.count + before + share;
    }

    /** The position of the first request at that time or later. */
    long firstFrom(long micros) {
        int piece = piecesBefore(micros) - 1;
        return piece < 0
                ? 0
                : (long) piece * PIECE_SIZE
                        + LongStream.of(pieces.get(piece).micros())
                                .filter(time -> time < micros)
                                .count();
    }

    /** How many pieces start before a time. */
    int piecesBefore(long micros) {
        int low = 0;
        int high = pieces.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (pieces.get(middle).firstMicros() < micros) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    Reader reader() {
        return new Reader();
    }

    /** Reads requests by position, quickly if the positions are close together. It is not thread-safe. */
    final class Reader {
        private int timesPiece = -1;
        private long[] times = {};
        private int entriesPiece = -1;
        private List<ReplayPiece.Entry> entries = List.of();

        long micros(long position) {
            int piece = (int) (position / PIECE_SIZE);
            if (piece != timesPiece) {
                times = pieces.get(piece).micros();
                timesPiece = piece;
            }
            return times[(int) (position % PIECE_SIZE)];
        }

        int group(long position) {
            return pieces.get((int) (position / PIECE_SIZE)).groups()[(int) (position % PIECE_SIZE)];
        }

        /** The first request of the same piece that has the same name. */
        long firstAlike(long position) {
            long first = position - position % PIECE_SIZE;
            while (group(first) != group(position)) {
                first++;
            }
            return first;
        }

        ReplayPiece.Entry entry(long position) {
            int piece = (int) (position / PIECE_SIZE);
            if (piece != entriesPiece) {
                WeakReference<List<ReplayPiece.Entry>> reference = unpacked.get(piece);
                List<ReplayPiece.Entry> shared = reference == null ? null : reference.get();
                entries = shared != null ? shared : pieces.get(piece).entries();
                unpacked.set(piece, new WeakReference<>(entries));
                entriesPiece = piece;
            }
            return entries.get((int) (position % PIECE_SIZE));
        }
    }
}
