package dev.throttlelab.agent.load;

import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.LoadReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Records the outcomes of one event loop's requests in one schedule. Times count from the schedule's start. */
final class LatencyRecorder {
    /** The outcomes of one of the plan's requests. */
    private static final class Outcomes {
        final String name;
        final Histogram ok;
        final Map<String, Long> failures = new TreeMap<>();
        long timedOut;
        long dropped;

        Outcomes(String name, Histogram ok) {
            this.name = name;
            this.ok = ok;
        }

        LoadReport.Request report() {
            return new LoadReport.Request(
                    name, ok.getTotalCount(), failures, timedOut, dropped, 0, Histograms.encode(ok));
        }
    }

    /** A slice of which some requests may not have ended yet. */
    private static final class OpenSlice {
        @Nullable
        Histogram ok;

        long scheduled;
    }

    private final LoadOrder order;
    private final Schedule schedule;
    private final Slices slices;
    private final Executor encoder;
    private final List<Outcomes> byRequest;
    private final List<OpenSlice> open = new ArrayList<>();
    private final List<CompletableFuture<LoadReport.Second>> sealed = new ArrayList<>();
    private final Histogram all;
    private final Histogram lag;
    private final SlowestRequests slowest;
    private final int[] traceMicros;
    private final int[] lagMicros;
    private final StallRecorder stalls = new StallRecorder();
    private final Set<String> exhausted = new TreeSet<>();
    private long outstanding;
    private long okInWindow;
    private long resent;

    /** Finished slices are compressed on {@code encoder}, so that memory does not grow and the loop is not held up. */
    LatencyRecorder(LoadOrder order, Schedule schedule, Executor encoder) {
        this.order = order;
        this.schedule = schedule;
        this.slices = schedule.profile().slices();
        this.encoder = encoder;
        long maxMicros = order.timeoutNanos() / 1000;
        this.byRequest = order.requests().stream()
                .map(request -> new Outcomes(request.name(), Histograms.upTo(maxMicros)))
                .toList();
        this.all = Histograms.upTo(maxMicros);
        this.lag = Histograms.upTo(maxMicros);
        this.slowest = new SlowestRequests(schedule.count());
        this.traceMicros = new int[(int) Math.min(schedule.count(), LoadReport.MAX_TRACED)];
        this.lagMicros = new int[traceMicros.length];
    }

    void fellDue(long index, long lagNanos) {
        outstanding++;
        lag.recordValue(lagNanos / 1000);
        if (index < lagMicros.length) {
            lagMicros[(int) index] = (int) Math.min(Integer.MAX_VALUE, lagNanos / 1000);
        }
    }

    /** Takes each turn of the loop, after the requests that fell due by then. */
    void woke(long plannedNanos, long nowNanos) {
        stalls.woke(plannedNanos, nowNanos, outstanding);
    }

    void ok(ScheduledRequest request, long endNanos) {
        long micros = (endNanos - request.dueNanos + 500) / 1000;
        byRequest.get(request.position).ok.recordValue(micros);
        OpenSlice slice = ended(request, endNanos, true);
        if (slice.ok == null) {
            slice.ok = Histograms.upTo(order.timeoutNanos() / 1000);
        }
        slice.ok.recordValue(micros);
        okInWindow += endNanos <= schedule.durationNanos() ? 1 : 0;
    }

    void failed(ScheduledRequest request, long endNanos, String kind) {
        byRequest.get(request.position).failures.merge(kind, 1L, Long::sum);
        ended(request, endNanos, false);
    }

    /** The deadline passed: a request that was ever sent has timed out, and any other was dropped. */
    void expired(ScheduledRequest request) {
        Outcomes outcomes = byRequest.get(request.position);
        if (request.sends > 0) {
            outcomes.timedOut++;
        } else {
            outcomes.dropped++;
        }
        ended(request, request.dueNanos + order.timeoutNanos(), false);
    }

    void resent() {
        resent++;
    }

    void ranOutOf(String resource) {
        exhausted.add(resource);
    }

    /** Seals the slices before {@code oldestDueNanos}, the due time of the oldest request that has not ended. */
    boolean sealBefore(long oldestDueNanos) {
        int ended = oldestDueNanos == Schedule.END
                ? slices.count(schedule.durationNanos())
                : slices.indexAt(oldestDueNanos);
        boolean any = sealed.size() < ended;
        while (sealed.size() < ended) {
            OpenSlice slice = open.isEmpty() ? new OpenSlice() : open.remove(0);
            Histogram ok = slice.ok == null ? Histograms.empty() : slice.ok;
            sealed.add(CompletableFuture.supplyAsync(
                    () -> new LoadReport.Second(slice.scheduled, ok.getTotalCount(), Histograms.encode(ok)), encoder));
        }
        return any;
    }

    @Nullable
    Long p99Micros() {
        return all.getTotalCount() == 0 ? null : all.getValueAtPercentile(99);
    }

    /** Any thread may call this once every request has ended. */
    LoadReport report(long connectionsOpened, long cpuNanos, String transport) {
        return new LoadReport(
                byRequest.stream().map(Outcomes::report).toList(),
                sealed.stream().map(CompletableFuture::join).toList(),
                Histograms.encode(lag),
                stalls.stalls(),
                List.copyOf(slowest.kept()),
                slowest.stride(),
                traceMicros,
                lagMicros,
                okInWindow,
                resent,
                connectionsOpened,
                cpuNanos,
                exhausted,
                1,
                transport,
                null,
                Map.of());
    }

    private OpenSlice ended(ScheduledRequest request, long endNanos, boolean ok) {
        long rank = ok ? endNanos - request.dueNanos : order.timeoutNanos();
        all.recordValue(rank / 1000);
        outstanding--;

        if (request.index < traceMicros.length) {
            int micros = (int) Math.max(1, Math.min(Integer.MAX_VALUE, (endNanos - request.dueNanos + 500) / 1000));
            traceMicros[(int) request.index] = ok ? micros : -micros;
        }

        int replica = (int) (request.index % order.endpoints().size());
        slowest.offer(request.index, rank, request.dueNanos, endNanos, ok, replica);
        int at = slices.indexAt(request.dueNanos) - sealed.size();

        while (open.size() <= at) {
            open.add(new OpenSlice());
        }
        OpenSlice slice = open.get(at);
        slice.scheduled++;
        return slice;
    }
}
