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
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Records the outcomes of one event loop's requests in one schedule. Times count from the schedule's start. */
final class LatencyRecorder {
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
    private final JourneyRecorder journeys;
    private final StallRecorder stalls = new StallRecorder();
    private final Set<String> exhausted = new TreeSet<>();
    private long outstanding;
    private long okInWindow;
    private long resent;

    /** Finished slices are compressed on {@code encoder}, so that memory does not grow and the loop is not held up. */
    LatencyRecorder(LoadOrder order, Schedule schedule, int loops, Executor encoder) {
        this.order = order;
        this.schedule = schedule;
        this.slices = schedule.profile().slices();
        this.encoder = encoder;
        long maxMicros = order.timeoutNanos() / 1000;
        this.byRequest = order.requests().stream()
                .map(request -> new Outcomes(request.name(), order.timeoutNanos()))
                .toList();
        this.all = Histograms.upTo(maxMicros);
        this.lag = Histograms.upTo(maxMicros);
        this.slowest = new SlowestRequests(Math.round(schedule.count() * order.requestsPerArrival()));
        boolean plain = order.journeys().isEmpty();
        this.traceMicros = new int[plain ? (int) Math.min(schedule.count(), LoadReport.MAX_TRACED) : 0];
        this.lagMicros = new int[traceMicros.length];
        this.journeys = new JourneyRecorder(order, plain ? 0 : LoadReport.MAX_TRACED / order.drivers() / loops);
    }

    JourneyRecorder journeys() {
        return journeys;
    }

    void fellDue(long lagNanos) {
        outstanding++;
        lag.recordValue(lagNanos / 1000);
    }

    void traceLag(long index, long lagNanos) {
        if (index < lagMicros.length) {
            lagMicros[(int) index] = (int) Math.min(Integer.MAX_VALUE, lagNanos / 1000);
        }
    }

    /** Takes each turn of the loop, after the requests that fell due by then. */
    void woke(long plannedNanos, long nowNanos) {
        stalls.woke(plannedNanos, nowNanos, outstanding);
    }

    void ok(ScheduledRequest request, long endNanos) {
        byRequest.get(request.position).ok(endNanos - request.dueNanos);
        OpenSlice slice = ended(request, endNanos, true);
        if (slice.ok == null) {
            slice.ok = Histograms.upTo(order.timeoutNanos() / 1000);
        }
        slice.ok.recordValue(Outcomes.micros(endNanos - request.dueNanos));
        okInWindow += endNanos <= schedule.durationNanos() ? 1 : 0;
    }

    void failed(ScheduledRequest request, long endNanos, String kind) {
        byRequest.get(request.position).failed(kind);
        ended(request, endNanos, false);
    }

    void expired(ScheduledRequest request) {
        byRequest.get(request.position).expired(request.sends > 0);
        ended(request, request.dueNanos + order.timeoutNanos(), false);
    }

    /** A step will not be sent, since the one of its journey that was due at that time did not succeed. */
    void notSent(int position, long dueNanos) {
        byRequest.get(position).notSent();
        sliceAt(dueNanos).scheduled++;
    }

    void resent() {
        resent++;
    }

    void ranOutOf(String resource) {
        exhausted.add(resource);
    }

    /** Seals the slices before {@code oldestDueNanos}, the due time of the oldest request that has not ended. */
    boolean sealBefore(long oldestDueNanos) {
        int ended =
                oldestDueNanos == Schedule.END ? slices.count(schedule.durationNanos()) : sliceIndex(oldestDueNanos);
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
    LoadReport report(
            long connectionsOpened,
            long cpuNanos,
            String transport,
            boolean precise,
            Map<String, Long> failedRenewals) {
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
                precise,
                order.journeys().isEmpty() ? null : journeys.report(),
                failedRenewals);
    }

    private OpenSlice ended(ScheduledRequest request, long endNanos, boolean ok) {
        long rank = ok ? endNanos - request.dueNanos : order.timeoutNanos();
        all.recordValue(rank / 1000);
        outstanding--;

        long index = request.index();
        int replica = (int) (index % order.endpoints().size());
        int micros = (int) Math.max(1, Math.min(Integer.MAX_VALUE, Outcomes.micros(endNanos - request.dueNanos)));
        if (request.journey != null) {
            journeys.ended(request.journey.traceSlot, ok ? micros : -micros, request.position, replica);
            // The slowest are sampled by this, and the steps of a journey are to be drawn apart.
            index = index * byRequest.size() + request.position;
        } else if (index < traceMicros.length) {
            traceMicros[(int) index] = ok ? micros : -micros;
        }
        slowest.offer(index, rank, request.dueNanos, endNanos, ok, replica);
        OpenSlice slice = sliceAt(request.dueNanos);
        slice.scheduled++;
        return slice;
    }

    private OpenSlice sliceAt(long dueNanos) {
        int at = sliceIndex(dueNanos) - sealed.size();
        while (open.size() <= at) {
            open.add(new OpenSlice());
        }
        return open.get(at);
    }

    /** A step that falls due after the schedule's end counts in its last slice. */
    private int sliceIndex(long dueNanos) {
        return slices.indexAt(Math.min(dueNanos, schedule.durationNanos() - 1));
    }
}
