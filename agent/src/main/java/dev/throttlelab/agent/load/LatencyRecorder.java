package dev.throttlelab.agent.load;

import dev.throttlelab.api.load.Schedule;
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
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** What became of one event loop's requests in one stretch. Times count from the stretch's start. For that loop alone. */
final class LatencyRecorder {
    private static final long SECOND = 1_000_000_000;

    /** The ends of one named request. */
    private static final class Ends {
        final Histogram ok;
        final Map<String, Long> failures = new TreeMap<>();
        long timedOut;
        long dropped;

        Ends(Histogram ok) {
            this.ok = ok;
        }
    }

    /** A second of which some requests may not have ended yet. */
    private static final class OpenSecond {
        @Nullable
        Histogram ok;

        long scheduled;
    }

    private final LoadOrder order;
    private final Schedule schedule;
    private final Executor encoder;
    private final List<Ends> ends;
    private final List<OpenSecond> open = new ArrayList<>();
    private final List<CompletableFuture<LoadReport.Second>> sealed = new ArrayList<>();
    private final Histogram all;
    private final Histogram lag;
    private final SlowestRequests slowest;
    private final int[] traceMicros;
    private final Set<String> exhausted = new TreeSet<>();
    private long okInWindow;
    private long resent;

    /** Finished seconds are compressed on {@code encoder}, so that memory does not grow and the loop is not held up. */
    LatencyRecorder(LoadOrder order, Schedule schedule, Executor encoder) {
        this.order = order;
        this.schedule = schedule;
        this.encoder = encoder;
        long maxMicros = order.timeoutNanos() / 1000;
        this.ends = order.requests().stream()
                .map(request -> new Ends(Histograms.upTo(maxMicros)))
                .toList();
        this.all = Histograms.upTo(maxMicros);
        this.lag = Histograms.upTo(maxMicros);
        this.slowest = new SlowestRequests(schedule.count());
        this.traceMicros = new int[(int) Math.min(schedule.count(), LoadReport.MAX_TRACED)];
    }

    void noticed(long lagNanos) {
        lag.recordValue(lagNanos / 1000);
    }

    void ok(ScheduledRequest exchange, long endNanos) {
        long micros = (endNanos - exchange.dueNanos + 500) / 1000;
        ends.get(exchange.kind).ok.recordValue(micros);
        OpenSecond second = ended(exchange, endNanos, true);
        if (second.ok == null) {
            second.ok = Histograms.upTo(order.timeoutNanos() / 1000);
        }
        second.ok.recordValue(micros);
        okInWindow += endNanos <= schedule.durationNanos() ? 1 : 0;
    }

    void failed(ScheduledRequest exchange, long endNanos, String kind) {
        ends.get(exchange.kind).failures.merge(kind, 1L, Long::sum);
        ended(exchange, endNanos, false);
    }

    /** The deadline passed: a request that was ever sent has timed out, and any other was dropped. */
    void expired(ScheduledRequest exchange) {
        Ends of = ends.get(exchange.kind);
        if (exchange.sends > 0) {
            of.timedOut++;
        } else {
            of.dropped++;
        }
        ended(exchange, exchange.dueNanos + order.timeoutNanos(), false);
    }

    void resent() {
        resent++;
    }

    void ranOutOf(String resource) {
        exhausted.add(resource);
    }

    /** Seals the seconds before {@code oldestDueNanos}, the due time of the oldest request that has not ended. */
    boolean sealBefore(long oldestDueNanos) {
        long seconds = Math.min(oldestDueNanos / SECOND, (schedule.durationNanos() + SECOND - 1) / SECOND);
        boolean any = sealed.size() < seconds;
        while (sealed.size() < seconds) {
            OpenSecond second = open.isEmpty() ? new OpenSecond() : open.remove(0);
            Histogram ok = second.ok == null ? Histograms.empty() : second.ok;
            sealed.add(CompletableFuture.supplyAsync(
                    () -> new LoadReport.Second(second.scheduled, ok.getTotalCount(), Histograms.encode(ok)), encoder));
        }
        return any;
    }

    @Nullable
    Long p99Micros() {
        return all.getTotalCount() == 0 ? null : all.getValueAtPercentile(99);
    }

    /** For any thread, once every request has ended. */
    LoadReport report(long connectionsOpened, long cpuNanos, String transport) {
        List<LoadReport.Request> requests = IntStream.range(0, ends.size())
                .mapToObj(i -> {
                    Ends of = ends.get(i);
                    return new LoadReport.Request(
                            order.requests().get(i).name(),
                            of.ok.getTotalCount(),
                            of.failures,
                            of.timedOut,
                            of.dropped,
                            Histograms.encode(of.ok));
                })
                .toList();
        return new LoadReport(
                requests,
                sealed.stream().map(CompletableFuture::join).toList(),
                Histograms.encode(lag),
                List.copyOf(slowest.kept()),
                SlowestRequests.stride(schedule.count()),
                traceMicros,
                okInWindow,
                resent,
                connectionsOpened,
                cpuNanos,
                exhausted,
                1,
                transport);
    }

    private OpenSecond ended(ScheduledRequest exchange, long endNanos, boolean ok) {
        long rank = ok ? endNanos - exchange.dueNanos : order.timeoutNanos();
        all.recordValue(rank / 1000);
        if (exchange.index < traceMicros.length) {
            int micros = (int) Math.max(1, Math.min(Integer.MAX_VALUE, (endNanos - exchange.dueNanos + 500) / 1000));
            traceMicros[(int) exchange.index] = ok ? micros : -micros;
        }
        slowest.offer(exchange.index, rank, exchange.dueNanos, endNanos, ok, (int)
                (exchange.index % order.endpoints().size()));
        int at = (int) (exchange.dueNanos / SECOND) - sealed.size();
        while (open.size() <= at) {
            open.add(new OpenSecond());
        }
        OpenSecond second = open.get(at);
        second.scheduled++;
        return second;
    }
}
