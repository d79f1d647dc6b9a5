package dev.throttlelab.api.protocol;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * What one driver measured of journeys, beyond the figures of their steps.
 *
 * <p>A step belongs to the warm-up or window in which it would be due if responses took no time. So a slow service gets
 * as many steps as a fast one, though the last of them fall due after the window's end. A journey whose next step
 * belongs to a later window pauses, and goes on when that window starts.
 *
 * @param whole for each of the order's journeys, those that ended in this window. The latency is the sum of the steps'.
 *     A journey fails, times out or is dropped as the step that ended it did
 * @param openAtStart the journeys taken over from the warm-up or window before
 * @param openAtEnd the journeys that paused. Those begun and taken over are as many as those ended and paused
 */
public record JourneyReport(List<LoadReport.Request> whole, long openAtStart, long openAtEnd, Trace trace) {
    JourneyReport plus(JourneyReport other) {
        return new JourneyReport(
                LoadReport.zip(whole, other.whole, LoadReport.Request::plus),
                openAtStart + other.openAtStart,
                openAtEnd + other.openAtEnd,
                trace.plus(other.trace));
    }

    /**
     * The first steps that fell due, in no order, with one entry for each in every array. All drivers together keep at
     * most {@link LoadReport#MAX_TRACED}.
     *
     * @param untilNanos every step that was due before this is here, as are some later ones; {@link Long#MAX_VALUE} if
     *     none is missing
     * @param latencyMicros negative if the step did not succeed, and never 0
     * @param lagMicros how late the driver turned to the step
     * @param request the position among the order's requests
     */
    @SuppressWarnings("ArrayRecordComponent") // There are many values, and traces are never compared.
    public record Trace(
            long untilNanos, long[] dueNanos, int[] latencyMicros, int[] lagMicros, int[] request, int[] replica) {
        public Trace plus(Trace other) {
            return new Trace(
                    Math.min(untilNanos, other.untilNanos),
                    LongStream.concat(Arrays.stream(dueNanos), Arrays.stream(other.dueNanos))
                            .toArray(),
                    concat(latencyMicros, other.latencyMicros),
                    concat(lagMicros, other.lagMicros),
                    concat(request, other.request),
                    concat(replica, other.replica));
        }

        private static int[] concat(int[] these, int[] those) {
            return IntStream.concat(Arrays.stream(these), Arrays.stream(those)).toArray();
        }
    }
}
