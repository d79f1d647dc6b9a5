package dev.throttlelab.api.protocol;

import java.util.ArrayList;
import java.util.List;

/**
 * Consecutive readings of a cgroup. Each column holds a first value and then its rises, which compress well.
 *
 * @param first how many readings came before these
 */
@SuppressWarnings("ArrayRecordComponent") // There are many values, and samples are never compared.
public record Samples(long first, long[][] columns) {
    // A reading's columns. All are totals, and times are in microseconds.
    public static final int TIME = 0;
    public static final int USAGE = 1;
    public static final int PERIODS = 2;
    public static final int THROTTLED_PERIODS = 3;
    public static final int THROTTLED = 4;

    /** How often the busiest threads' {@code schedstat} files were read. The next three columns rise only then. */
    public static final int THREAD_READS = 5;

    public static final int THREAD_CPU = 6;
    public static final int THREAD_WAIT = 7;

    /** Rises by the longest time that any one of those threads ran or waited since they were last read. */
    public static final int THREAD_RUNNABLE = 8;

    public static final int COLUMNS = 9;

    public static Samples of(long first, List<long[]> rows) {
        long[][] columns = new long[COLUMNS][rows.size()];
        for (int column = 0; column < COLUMNS; column++) {
            for (int i = 0; i < rows.size(); i++) {
                columns[column][i] = rows.get(i)[column] - (i == 0 ? 0 : rows.get(i - 1)[column]);
            }
        }
        return new Samples(first, columns);
    }

    public int count() {
        return columns[TIME].length;
    }

    public List<long[]> rows() {
        List<long[]> rows = new ArrayList<>();
        long[] row = new long[COLUMNS];
        for (int i = 0; i < count(); i++) {
            for (int column = 0; column < COLUMNS; column++) {
                row[column] += columns[column][i];
            }
            rows.add(row.clone());
        }
        return rows;
    }
}
