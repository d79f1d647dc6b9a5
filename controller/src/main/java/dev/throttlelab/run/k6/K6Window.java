package dev.throttlelab.run.k6;

import static dev.throttlelab.stats.Aggregates.groupBy;
import static dev.throttlelab.stats.Aggregates.maxOf;

import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.K6Code;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.store.SlicedSeconds;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.timeline.TracedRequest;
import dev.throttlelab.timeline.WindowRequests;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The part of k6's record that fell due in a window, in the forms that a window of our own driver has. */
public final class K6Window {
    private static final String UNFINISHED = "unfinished iteration";

    /** The most of the slowest requests that stand for a window too long to trace. */
    private static final int MAX_SLOWEST = 20_000;

    /**
     * The opening is by the wall clock. It comes from the first ticks, so on a busy machine it is a little late.
     *
     * @param warmedUp if not, all that came before the opening is the window's own, and counts as due then
     */
    record Bounds(long openingNanos, long lengthNanos, long timeoutNanos, boolean warmedUp) {
        boolean isWarmup(long wallNanos) {
            return warmedUp && wallNanos < openingNanos;
        }

        boolean hold(long wallNanos) {
            return !isWarmup(wallNanos) && wallNanos - openingNanos < lengthNanos;
        }
    }

    /** A request under its final name, with times from the opening. */
    private record Sent(String name, long dueNanos, long latencyNanos, String outcome) {
        boolean ok() {
            return outcome.equals(K6Request.OK);
        }
    }

    private final K6Record record;
    private final Bounds bounds;
    private final long cpuNanos;
    private final @Nullable String firstError;
    private final List<Sent> sent = new ArrayList<>();
    private final Map<String, List<Sent>> byName;

    /** What the last iterations sent after the window. It is traced, or the services would seem busy with nothing to do. */
    private final List<Sent> afterwards = new ArrayList<>();

    /** Throws {@link RuntimeFault} if the script sent the target nothing. */
    K6Window(K6Record record, Bounds bounds, Secrets variables, long cpuNanos, @Nullable String firstError) {
        this.record = record;
        this.bounds = bounds;
        this.cpuNanos = cpuNanos;
        this.firstError = firstError;
        K6Names names =
                new K6Names(record.requests.stream().map(K6Request::label).toList(), variables);
        for (K6Request request : record.requests) {
            if (!bounds.isWarmup(request.dueNanos())) {
                add(
                        names.of(request.label()),
                        request.dueNanos(),
                        request.endNanos() - request.dueNanos(),
                        request.outcome());
            }
        }
        within(record.cutOff()).forEach(cut -> add(UNFINISHED, cut.nanos(), bounds.timeoutNanos, K6Request.TIMED_OUT));
        addDropped(names);
        if (sent.isEmpty()) {
            throw new RuntimeFault("the script sent no request to BASE_URL in the window"
                    + (firstError != null
                            ? ": " + firstError
                            : record.elsewhere.isEmpty() ? "" : ", only to other addresses"));
        }
        within(record.threw).forEach(threw -> add(UNFINISHED, threw.nanos(), 0, "script error"));
        byName = new TreeMap<>(groupBy(sent, Sent::name));
    }

    public DriverResult result(Slices slices) {
        Map<Integer, List<Sent>> bySlice = groupBy(sent, each -> slices.indexAt(each.dueNanos));
        List<DriverResult.Second> parts = IntStream.range(0, slices.count(bounds.lengthNanos))
                .mapToObj(slice -> bySlice.getOrDefault(slice, List.of()))
                .map(due -> new DriverResult.Second(due.size(), count(due, K6Request.OK), okLatency(due)))
                .toList();
        return new DriverResult(
                null,
                new ClockSync(0, 0),
                byName.entrySet().stream()
                        .map(named -> request(named.getKey(), named.getValue()))
                        .toList(),
                SlicedSeconds.ofDriver(slices, parts),
                record.ticks().lag(bounds.openingNanos),
                sent.stream()
                        .filter(each -> each.ok() && each.dueNanos + each.latencyNanos <= bounds.lengthNanos)
                        .count(),
                0,
                within(record.connections).count(),
                cpuNanos,
                List.of(),
                1,
                DriverResult.K6,
                null,
                List.of());
    }

    /** When the last of the window's requests ended, from its opening. */
    public long lastEndNanos() {
        return maxOf(sent, each -> each.dueNanos + each.latencyNanos);
    }

    public WindowRequests requests() {
        List<String> names = List.copyOf(byName.keySet());
        List<TracedRequest> all = Stream.concat(sent.stream(), afterwards.stream())
                .filter(each -> byName.containsKey(each.name))
                .sorted(Comparator.comparingLong(Sent::dueNanos))
                .map(each -> new TracedRequest(
                        each.dueNanos,
                        each.dueNanos + each.latencyNanos,
                        Collections.binarySearch(names, each.name),
                        0,
                        each.ok(),
                        0))
                .toList();
        boolean whole = all.size() <= LoadReport.MAX_TRACED;
        return WindowRequests.timed(
                byName.entrySet().stream()
                        .map(named -> new WindowRequests.Name(named.getKey(), okLatency(named.getValue())))
                        .toList(),
                all.size(),
                bounds.lengthNanos,
                bounds.timeoutNanos,
                all,
                whole ? Long.MAX_VALUE : all.get(LoadReport.MAX_TRACED).dueNanos(),
                whole ? List.of() : slowest(all),
                record.ticks().stalls(bounds.openingNanos));
    }

    public List<Diagnostic> warnings() {
        List<Diagnostic> warnings = new ArrayList<>();
        if (within(record.dropped).findAny().isPresent()) {
            warnings.add(K6Code.K6_DROPPED.with(within(record.dropped).count()));
        }
        if (within(record.threw).findAny().isPresent()) {
            warnings.add(K6Code.K6_THREW.with(within(record.threw).count(), firstError));
        }
        if (within(record.failedChecks).findAny().isPresent()) {
            warnings.add(
                    K6Code.K6_CHECKS_FAILED.with(within(record.failedChecks).count()));
        }
        if (within(record.elsewhere).findAny().isPresent()) {
            warnings.add(K6Code.K6_ELSEWHERE.with(within(record.elsewhere).count()));
        }
        return warnings;
    }

    /** A request has the plan's deadline, as with our driver, even if k6 waited longer. */
    private void add(String name, long wallNanos, long latencyNanos, String outcome) {
        boolean late = latencyNanos > bounds.timeoutNanos;
        List<Sent> part = bounds.hold(wallNanos) ? sent : afterwards;
        part.add(new Sent(
                name,
                Math.max(0, wallNanos - bounds.openingNanos),
                late ? bounds.timeoutNanos : latencyNanos,
                late ? K6Request.TIMED_OUT : outcome));
    }

    /** A dropped iteration stands for the requests that its scenario's other iterations sent on average, name by name. */
    private void addDropped(K6Names names) {
        groupBy(within(record.dropped).toList(), K6Record.Event::scenario).forEach((scenario, drops) -> {
            Map<String, Long> sentByName = record.requests.stream()
                    .filter(request -> request.scenario().equals(scenario))
                    .collect(Collectors.groupingBy(request -> names.of(request.label()), Collectors.counting()));
            double iterations = (double) Math.max(1, record.ended(scenario));
            Map<String, Double> perIteration = new HashMap<>();
            sentByName.forEach((name, count) -> perIteration.put(name, count / iterations));
            if (perIteration.isEmpty() && record.ended(scenario) == 0) {
                perIteration.put(UNFINISHED, 1.0);
            }
            perIteration.forEach((name, share) -> {
                long added = 0;
                for (int i = 0; i < drops.size(); i++) {
                    for (; added < Math.round((i + 1) * share); added++) {
                        add(name, drops.get(i).nanos(), bounds.timeoutNanos, K6Request.DROPPED);
                    }
                }
            });
        });
    }

    private List<WindowRequests.Weighted> slowest(List<TracedRequest> all) {
        List<TracedRequest> ranked = all.stream()
                .sorted(Comparator.comparingLong(each -> each.ok() ? -each.latencyNanos() : -bounds.timeoutNanos))
                .limit(LoadReport.slowestWanted(all.size()))
                .toList();
        int stride = 1 + ranked.size() / MAX_SLOWEST;
        return IntStream.iterate(0, i -> i < ranked.size(), i -> i + stride)
                .mapToObj(i -> new WindowRequests.Weighted(ranked.get(i), stride))
                .toList();
    }

    private Stream<K6Record.Event> within(List<K6Record.Event> events) {
        return events.stream().filter(event -> bounds.hold(event.nanos()));
    }

    private static DriverResult.Request request(String name, List<Sent> all) {
        Map<String, Long> failures =
                all.stream().collect(Collectors.groupingBy(Sent::outcome, TreeMap::new, Collectors.counting()));
        failures.keySet().removeAll(List.of(K6Request.OK, K6Request.TIMED_OUT, K6Request.DROPPED));
        long ok = count(all, K6Request.OK);
        long timedOut = count(all, K6Request.TIMED_OUT);
        long dropped = count(all, K6Request.DROPPED);
        return new DriverResult.Request(
                name,
                new RequestCounts(all.size(), ok, all.size() - ok - timedOut - dropped, timedOut, dropped),
                okLatency(all),
                failures);
    }

    private static long count(List<Sent> all, String outcome) {
        return all.stream().filter(each -> each.outcome.equals(outcome)).count();
    }

    private static String okLatency(List<Sent> all) {
        Histogram micros = Histograms.empty();
        all.stream().filter(Sent::ok).forEach(each -> micros.recordValue((each.latencyNanos + 500) / 1000));
        return Histograms.encode(micros);
    }
}
