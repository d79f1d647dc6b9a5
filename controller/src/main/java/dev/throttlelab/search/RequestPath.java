package dev.throttlelab.search;

import static dev.throttlelab.stats.Aggregates.mapNotNull;

import dev.throttlelab.analysis.trial.TrialLatencies;
import dev.throttlelab.store.result.CpuSegments;
import dev.throttlelab.store.result.Delay;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.PackedInts;
import dev.throttlelab.store.result.Recording;
import dev.throttlelab.store.result.ServiceResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells the services that work for the requests from those that work beside them, such as a batch job. A job that is never
 * frozen, or that rests, shows in no tail, so this looks at whether its use of the CPU rises and falls with the requests.
 */
final class RequestPath {
    /** Standard errors of correlation. Chance hardly ever gives this many. */
    private static final double FOLLOWS = 4;

    /** Fewer say nothing unless the service that takes the load shows this many times more. Even arrivals show none. */
    private static final double CONTRAST = 2.5;

    /** Longer requests may have queued. Behind a queue, no service's work follows their arrival. */
    private static final double MAX_P90_MS = 300;

    private static final int STEP_MICROS = 20_000;

    /** Over the steps of a window, what each has beyond its share: CPU time, and all requests followed by those of each name. */
    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    private record Surplus(double[] usage, List<double[]> requests) {}

    private RequestPath() {}

    static boolean isBeside(String service, List<Measurement> windows) {
        if (delaysOf(service, windows).stream().anyMatch(delay -> delay.verdict() == Delay.Verdict.DELAYS)) {
            return false;
        }
        List<Measurement> prompt = windows.stream()
                .filter(window -> TrialLatencies.measured(List.of(window)).percentileMs(90) < MAX_P90_MS)
                .toList();
        boolean beside = delaysOf(service, prompt).stream()
                .anyMatch(delay -> delay.background() && delay.verdict() == Delay.Verdict.CLEARED);
        for (Function<ServiceResult, @Nullable Surplus> view :
                List.<Function<ServiceResult, @Nullable Surplus>>of(RequestPath::fine, RequestPath::coarse)) {
            List<Surplus> own = new ArrayList<>();
            List<Surplus> loaded = new ArrayList<>();
            for (Measurement window : prompt) {
                for (Measurement alone : ServiceNeed.ofService(service, List.of(window))) {
                    Surplus its = view.apply(alone.service());
                    Surplus first = view.apply(window.service());
                    if (its != null && first != null) {
                        own.add(its);
                        loaded.add(first);
                    }
                }
            }
            double score = score(own);
            if (score >= FOLLOWS) {
                return false;
            }
            beside |= score(loaded) >= CONTRAST * Math.max(score, FOLLOWS / 2);
        }
        return beside;
    }

    private static List<Delay> delaysOf(String service, List<Measurement> windows) {
        return mapNotNull(
                ServiceNeed.ofService(service, windows), own -> own.service().delay());
    }

    /** By when requests fell due, and how long those of a name usually take. Only a service that was hardly frozen has a recording. */
    private static @Nullable Surplus fine(ServiceResult service) {
        Recording recording = service.recording();
        // Behind the first service, a request is given to the replica that was busiest, which would pass for following.
        if (recording == null || service.replicas().size() > 1) {
            return null;
        }
        int steps = (int) (recording.nanos() / 1000 / STEP_MICROS);
        int[] usage = new int[steps];
        int[] bins = PackedInts.decode(recording.usageMicros());
        for (int bin = 0; bin < bins.length; bin++) {
            add(usage, bin * recording.binNanos() / 1000, bins[bin]);
        }
        int[][] named = new int[recording.names().size()][steps];
        int[] gaps = PackedInts.decode(recording.gapMicros());
        int[] kinds = PackedInts.decode(recording.kinds());
        int[] latencies = PackedInts.decode(recording.latencyMicros());
        // A request's own latency would not do: a job that competes for the CPUs lengthens it.
        long[] usual = new long[named.length];
        Arrays.setAll(usual, name -> {
            int[] own = IntStream.range(0, kinds.length)
                    .filter(i -> kinds[i] == name)
                    .map(i -> Math.abs(latencies[i]))
                    .sorted()
                    .toArray();
            return own.length == 0 ? 0 : own[own.length / 2];
        });
        long dueMicros = 0;
        for (int i = 0; i < gaps.length; i++) {
            dueMicros += gaps[i];
            for (long later = 0; later <= usual[kinds[i]] + STEP_MICROS; later += STEP_MICROS) {
                add(named[kinds[i]], dueMicros + later, 1);
            }
        }
        int[] lengths = new int[steps];
        Arrays.fill(lengths, STEP_MICROS);
        return surplus(usage, List.of(named), lengths);
    }

    private static void add(int[] steps, long micros, int amount) {
        if (micros / STEP_MICROS < steps.length) {
            steps[(int) (micros / STEP_MICROS)] += amount;
        }
    }

    private static @Nullable Surplus coarse(ServiceResult service) {
        CpuSegments segments = service.segments();
        return segments == null
                ? null
                : surplus(
                        PackedInts.decode(segments.usageMicros()),
                        segments.served().stream()
                                .map(named -> PackedInts.decode(named.parts()))
                                .toList(),
                        PackedInts.decode(segments.lengthMicros()));
    }

    private static Surplus surplus(int[] usage, List<int[]> named, int[] lengths) {
        int[] all = new int[lengths.length];
        Arrays.setAll(all, i -> named.stream().mapToInt(own -> own[i]).sum());
        List<double[]> requests = new ArrayList<>(List.of(surplus(all, lengths)));
        named.forEach(own -> requests.add(surplus(own, lengths)));
        return new Surplus(surplus(usage, lengths), requests);
    }

    private static double[] surplus(int[] amounts, int[] lengths) {
        double rate = Arrays.stream(amounts).asDoubleStream().sum()
                / Arrays.stream(lengths).asDoubleStream().sum();
        double[] surplus = new double[lengths.length];
        Arrays.setAll(surplus, i -> amounts[i] - rate * lengths[i]);
        return surplus;
    }

    /**
     * The highest for any name, since a service may serve only one. The error is taken from the products themselves, so one
     * burst that happens to meet one rare request counts as one standard error.
     */
    private static double score(List<Surplus> windows) {
        Map<Integer, double[]> sums = new HashMap<>();
        for (Surplus window : windows) {
            for (int name = 0; name < window.requests.size(); name++) {
                double[] sum = sums.computeIfAbsent(name, any -> new double[2]);
                for (int i = 0; i < window.usage.length; i++) {
                    double product = window.usage[i] * window.requests.get(name)[i];
                    sum[0] += product;
                    sum[1] += product * product;
                }
            }
        }
        return sums.values().stream()
                .mapToDouble(sum -> sum[1] > 0 ? sum[0] / Math.sqrt(sum[1]) : 0)
                .max()
                .orElse(0);
    }
}
