package dev.throttlelab.testing;

import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.TimeSpan;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * What a {@link GapServer} saw in a window.
 *
 * @param throttledNanos of the gaps that fell while some CPU was throttled; the rest are the host's, or other processes'
 */
public record Gaps(long allNanos, long throttledNanos) {
    private record Gap(long start, long end, long request, long throttledSoFar) {}

    public static Gaps read(Path file, Schedule schedule) throws IOException {
        LongBuffer numbers = ByteBuffer.wrap(Files.readAllBytes(file)).asLongBuffer();
        List<Gap> gaps = new ArrayList<>();
        while (numbers.hasRemaining()) {
            gaps.add(new Gap(numbers.get(), numbers.get(), numbers.get(), numbers.get()));
        }
        gaps.sort(Comparator.comparingLong(Gap::end));
        List<Long> due = new ArrayList<>();
        for (Schedule.Cursor next = schedule.cursor(); next.dueNanos() != Schedule.END; next.advance()) {
            due.add(next.dueNanos());
        }
        // The request that was read soonest after it was due shows when the window opened.
        long opening = gaps.stream()
                .filter(gap -> gap.request != GapServer.AT_WORK)
                .mapToLong(gap -> gap.end - due.get((int) gap.request))
                .min()
                .orElseThrow();
        long all = 0;
        long throttled = 0;
        long throttledFrom = Long.MAX_VALUE;
        for (int i = gaps.size() - 1; i > 0; i--) {
            Gap gap = gaps.get(i);
            long rise = gap.throttledSoFar - gaps.get(i - 1).throttledSoFar;
            throttledFrom = rise > 0 ? Math.min(throttledFrom, gap.end - opening - rise) : throttledFrom;
            long hadWorkFrom = gap.request == GapServer.AT_WORK ? 0 : due.get((int) gap.request);
            TimeSpan stalled = new TimeSpan(Math.max(gap.start - opening, hadWorkFrom), gap.end - opening);
            if (stalled.nanos() > GapServer.GAP_NANOS) {
                long inWindow = stalled.overlap(0, schedule.durationNanos());
                all += inWindow;
                throttled += stalled.endNanos() > throttledFrom ? inWindow : 0;
            }
        }
        return new Gaps(all, throttled);
    }
}
