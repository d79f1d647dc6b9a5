package dev.throttlelab.input.replay;

import dev.throttlelab.api.load.ReplayPiece;
import dev.throttlelab.api.load.ReplayPiece.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/**
 * Sorts requests by arrival, and keeps the order of those that arrived together. It is a merge sort whose sorted runs are
 * held compressed, since the requests of a large log would not fit in memory as objects.
 */
final class ArrivalSorter {
    private static final int RUN_BYTES = 4 << 20;

    /** While the runs are merged, each may have one piece unpacked. */
    private static final int PIECE_BYTES = 64 << 10;

    /** About what a request takes as objects, besides its target. */
    private static final long ENTRY_BYTES = 80;

    private final List<Entry> unsorted = new ArrayList<>();
    private final PriorityQueue<Run> runs = new PriorityQueue<>();
    private long unsortedBytes;
    private long packedBytes;

    void add(Entry entry) {
        unsorted.add(entry);
        unsortedBytes += bytes(entry);
        if (unsortedBytes >= RUN_BYTES) {
            packRun();
        }
    }

    long packedBytes() {
        return packedBytes;
    }

    /** Hands over every request in order, and frees each piece once it has been read. */
    void drain(Consumer<Entry> consumer) {
        packRun();
        for (Run run = runs.poll(); run != null; run = runs.poll()) {
            Run second = runs.peek();
            do {
                consumer.accept(run.take());
            } while (!run.isEmpty() && (second == null || run.compareTo(second) < 0));
            if (!run.isEmpty()) {
                runs.add(run);
            }
        }
    }

    private void packRun() {
        if (unsorted.isEmpty()) {
            return;
        }
        unsorted.sort(Comparator.comparingLong(Entry::micros));
        Deque<ReplayPiece> pieces = new ArrayDeque<>();
        int start = 0;
        while (start < unsorted.size()) {
            int end = start;
            for (long bytes = 0; end < unsorted.size() && bytes < PIECE_BYTES; end++) {
                bytes += bytes(unsorted.get(end));
            }
            pieces.add(ReplayPiece.pack(unsorted.subList(start, end)));
            packedBytes += pieces.getLast().bytes();
            start = end;
        }
        runs.add(new Run(runs.size(), pieces));
        unsorted.clear();
        unsortedBytes = 0;
    }

    private static long bytes(Entry entry) {
        return ENTRY_BYTES + entry.target().length();
    }

    /** Runs are ordered by their next request. */
    private static final class Run implements Comparable<Run> {
        private final int number;
        private final Deque<ReplayPiece> pieces;
        private Deque<Entry> unpacked = new ArrayDeque<>();
        private long nextMicros;

        Run(int number, Deque<ReplayPiece> pieces) {
            this.number = number;
            this.pieces = pieces;
            nextMicros = pieces.getFirst().firstMicros();
        }

        boolean isEmpty() {
            return unpacked.isEmpty() && pieces.isEmpty();
        }

        Entry take() {
            if (unpacked.isEmpty()) {
                unpacked = new ArrayDeque<>(pieces.removeFirst().entries());
            }
            Entry entry = unpacked.removeFirst();
            if (!isEmpty()) {
                nextMicros = unpacked.isEmpty()
                        ? pieces.getFirst().firstMicros()
                        : unpacked.getFirst().micros();
            }
            return entry;
        }

        @Override
        public int compareTo(Run other) {
            int byTime = Long.compare(nextMicros, other.nextMicros);
            return byTime != 0 ? byTime : Integer.compare(number, other.number);
        }
    }
}
