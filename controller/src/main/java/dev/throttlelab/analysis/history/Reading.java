package dev.throttlelab.analysis.history;

import org.jspecify.annotations.Nullable;

/**
 * One figure of a cell in one run.
 *
 * @param requests how many it was measured on; 0 if that is not known
 * @param doubt as in {@link History.Point}
 */
record Reading(
        String figure,
        @Nullable String request,
        double value,
        boolean higherIsBetter,
        long requests,
        @Nullable String doubt) {}
