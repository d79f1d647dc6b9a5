package dev.throttlelab.evidence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Counters;
import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.ProbeReport;
import dev.throttlelab.api.protocol.Samples;
import dev.throttlelab.api.protocol.Stall;
import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.plan.Service;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.timeline.TracedRequest;
import dev.throttlelab.timeline.WindowRequests;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Made-up windows in which every value is noisy, since that is what compresses worst. */
class TrialEvidenceTest {
    private static final long MS = 1_000_000;
    private static final long SECOND = 1000 * MS;
    private static final String SIDECAR = "shop/proxy";

    private final SplittableRandom random = new SplittableRandom(1);

    @Test
    void aMinuteAtAHundredASecondTakesUnderAMegabyte() {
        Map<String, byte[]> files = new TrialEvidence(
                        requests(6000, 6000, 60), Map.of(Service.TARGET, List.of(samples(60, 0))))
                .attachments();

        assertThat(files).containsOnlyKeys("requests.json.gz", "samples.target.1.jsonl.gz");
        assertThat(files.values().stream().mapToInt(file -> file.length).sum()).isLessThan(1_000_000);
    }

    @Test
    void eachServicesTailComesOutEqualFromWhatWasStored() throws IOException {
        Map<String, List<ReplicaSamples>> services = new LinkedHashMap<>();
        services.put(Service.TARGET, List.of(samples(10, 0)));
        services.put(SIDECAR, List.of(samples(10, 40)));
        TrialEvidence live = new TrialEvidence(requests(1000, 1000, 10), services);

        TrialEvidence stored = TrialEvidence.read(live.attachments(), List.of(Service.TARGET, SIDECAR));

        for (String service : List.of(Service.TARGET, SIDECAR)) {
            assertThat(stored.tail(service)).isEqualTo(live.tail(service));
            assertThat(stored.delay(service)).isNotNull().isEqualTo(live.delay(service));
            assertThat(stored.segments(service)).isNotNull().isEqualTo(live.segments(service));
            assertThat(stored.replicas(service).get(0).seconds())
                    .hasSize(10)
                    .isEqualTo(live.replicas(service).get(0).seconds());
        }
        assertThat(stored.recording(Service.TARGET)).isNotNull().isEqualTo(live.recording(Service.TARGET));
        assertThat(frozenShare(stored.tail(Service.TARGET))).isZero();
        assertThat(frozenShare(stored.tail(SIDECAR))).isBetween(0.3, 0.5);
        assertThat(live.attachments().keySet()).noneMatch(name -> name.contains("/"));
    }

    @Test
    void aFastWindowKeepsItsFirstRequestsAndASampleOfItsSlowest() throws IOException {
        TrialEvidence live = new TrialEvidence(requests(3_000_000, LoadReport.MAX_TRACED, 60), Map.of());
        Map<String, byte[]> files = live.attachments();

        assertThat(files.get("requests.json.gz").length).isLessThan(3_500_000);
        assertThat(TrialEvidence.read(files, List.of()).tail(Service.TARGET))
                .isEqualTo(live.tail(Service.TARGET))
                .matches(tail ->
                        tail.bands().stream().mapToLong(Tail.Band::requests).sum() == 150_000);
    }

    @Test
    void aLongWindowIsMeasuredWholeAndKeptInPart() {
        ReplicaSamples samples = samples(1500, 40);
        Map<String, byte[]> files = new TrialEvidence(null, Map.of(Service.TARGET, List.of(samples))).attachments();

        assertThat(samples.frozen().totalNanos()).isCloseTo(600 * SECOND, withinPercentage(5));
        assertThat(samples.bytes().length).isBetween(ReplicaSamples.MAX_BYTES, ReplicaSamples.MAX_BYTES + 100_000);
        assertThatThrownBy(() -> TrialEvidence.read(files, List.of(Service.TARGET)))
                .hasMessageContaining("too long");
    }

    @Test
    void samplesThatWereCutShortGiveNoConclusions() {
        byte[] whole = samples(10, 0).bytes();
        for (int length : List.of(0, whole.length / 3, whole.length - 20)) {
            Map<String, byte[]> files = Map.of("samples.target.1.jsonl.gz", Arrays.copyOf(whole, length));

            assertThatThrownBy(() -> TrialEvidence.read(files, List.of(Service.TARGET)))
                    .isInstanceOf(IOException.class);
        }
    }

    private static double frozenShare(Tail tail) {
        Tail.Band all = tail.bands().stream().reduce(Tail.Band::plus).orElseThrow();
        return (double) all.frozenNanos() / all.latencyNanos();
    }

    private WindowRequests requests(long count, int traced, int seconds) {
        List<TracedRequest> trace = new ArrayList<>();
        long gap = seconds * SECOND / count;
        for (int i = 0; i < traced; i++) {
            long due = i * gap + random.nextLong(gap);
            long end = due + 1000 * random.nextLong(1000, 90_000);
            trace.add(new TracedRequest(due, end, random.nextInt(2), 0, i % 100 > 0, 1000 * random.nextLong(500)));
        }
        String none = Histograms.encode(Histograms.empty());
        return new WindowRequests(
                List.of(new WindowRequests.Name("read", none), new WindowRequests.Name("write", none)),
                count,
                seconds * SECOND,
                SECOND,
                trace,
                trace.stream()
                        .limit(traced < count ? 10_000 : 0)
                        .map(request -> new WindowRequests.Weighted(request, 15))
                        .toList(),
                List.of(new Stall(SECOND, SECOND + 30 * MS, SECOND + 50 * MS)));
    }

    /** A sample about every 2 ms, reported every 5 s, of a replica that is frozen for the end of each 100 ms. */
    private ReplicaSamples samples(int seconds, int frozenMs) {
        ReplicaSamples samples = new ReplicaSamples();
        List<Counters> marks = new ArrayList<>(List.of(new Counters(Map.of(Counter.USAGE, 0L))));
        long[] row = new long[Samples.COLUMNS];
        for (int until = 5; until <= seconds; until += 5) {
            List<long[]> rows = new ArrayList<>();
            while (row[Samples.TIME] < until * 1_000_000L) {
                row[Samples.TIME] += random.nextInt(2000, 2400);
                if (row[Samples.TIME] / 100_000 > row[Samples.PERIODS]) {
                    row[Samples.PERIODS]++;
                    row[Samples.THROTTLED] += 1000L * frozenMs;
                }
                if (row[Samples.TIME] % 100_000 < 100_000 - 1000 * frozenMs) {
                    row[Samples.USAGE] += random.nextInt(500, 2000);
                    row[Samples.THREAD_READS]++;
                    for (int column = Samples.THREAD_CPU; column <= Samples.THREAD_RUNNABLE; column++) {
                        row[column] += random.nextInt(2000);
                    }
                }
                if (row[Samples.TIME] >= marks.size() * 1_000_000L) {
                    marks.add(new Counters(Map.of(Counter.USAGE, 1000 * row[Samples.USAGE])));
                }
                rows.add(row.clone());
            }
            List<TimeSpan> stolen = List.of(new TimeSpan(2 * SECOND, 2 * SECOND + 40 * MS));
            Counters last = marks.get(marks.size() - 1);
            samples.add(new ProbeReport(
                    new ProbeReport.Source(0, 1, "6.12", 4 * MS, true),
                    Samples.of(samples.received(), rows),
                    CgroupLimits.ofQuota(50_000L, 100_000, null),
                    null,
                    List.of(),
                    List.of(),
                    0,
                    until < seconds
                            ? null
                            : new ProbeReport.Window(
                                    seconds * SECOND, Slices.SECONDS, marks, last, null, null, stolen, 0, 0)));
        }
        return samples;
    }
}
