package dev.throttlelab.demand;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.timeline.FrozenTime;
import dev.throttlelab.timeline.TargetTimeline;
import dev.throttlelab.timeline.TracedRequest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The estimate without the limit, against the same journeys on one worker that really has none. They need 24% of a CPU. */
class StepsReplayTest {
    private static final long MS = 1_000_000;
    private static final long PERIOD = 100 * MS;
    private static final long[] WORK = {2 * MS, 8 * MS, 2 * MS};

    private record Step(long dueNanos, int position) {}

    private record Served(List<TracedRequest> steps, List<TimeSpan> freezes) {}

    @ParameterizedTest
    @CsvSource({"0, 60", "0, 40", "50, 60", "50, 40", "1000, 60", "1000, 40"})
    void itIsCloseUpToThreeFifthsOfTheQuota(long thinkMs, long quotaMs) {
        assertThat(estimateOverTruth(thinkMs, quotaMs)).isBetween(0.95, 1.15);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 50, 1000})
    void nearTheQuotaFreezesBunchLaterStepsAndItIsTooHigh(long thinkMs) {
        assertThat(estimateOverTruth(thinkMs, 28)).isBetween(1.15, 2.0);
    }

    private static double estimateOverTruth(long thinkMs, long quotaMs) {
        Served limited = serve(thinkMs * MS, quotaMs * MS);
        long[] estimate =
                UnlimitedReplay.latencies(limited.steps, new TargetTimeline(new FrozenTime(limited.freezes), null));

        return p99(estimate) / p99(latencies(serve(thinkMs * MS, PERIOD)));
    }

    private static Served serve(long thinkNanos, long quotaNanos) {
        Queue<Step> due = new PriorityQueue<>(Comparator.comparingLong(Step::dueNanos));
        new Random(1).longs(4000, 0, 200_000 * MS).forEach(nanos -> due.add(new Step(nanos, 0)));
        Served served = new Served(new ArrayList<>(), new ArrayList<>());
        long now = 0;
        long periodEnd = 0;
        long left = 0;
        for (Step step = due.poll(); step != null; step = due.poll()) {
            now = Math.max(now, step.dueNanos);
            for (long work = WORK[step.position]; work > 0; ) {
                if (now >= periodEnd) {
                    periodEnd = (now / PERIOD + 1) * PERIOD;
                    left = quotaNanos;
                }
                if (left == 0) {
                    served.freezes.add(new TimeSpan(now, periodEnd));
                    now = periodEnd;
                } else {
                    long ran = Math.min(Math.min(work, left), periodEnd - now);
                    now += ran;
                    work -= ran;
                    left -= ran;
                }
            }
            served.steps.add(new TracedRequest(step.dueNanos, now, step.position, 0, true, 0));
            if (step.position + 1 < WORK.length) {
                due.add(new Step(now + thinkNanos, step.position + 1));
            }
        }
        return served;
    }

    private static long[] latencies(Served served) {
        return served.steps.stream().mapToLong(TracedRequest::latencyNanos).toArray();
    }

    private static double p99(long[] nanos) {
        return (double) Arrays.stream(nanos).sorted().toArray()[nanos.length * 99 / 100];
    }
}
