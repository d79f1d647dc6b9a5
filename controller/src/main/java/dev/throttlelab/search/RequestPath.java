package dev.throttlelab.search;

import dev.throttlelab.store.result.CpuSegments;
import dev.throttlelab.store.result.Delay;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.PackedInts;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;

/** Tells the services that work for the requests from those that work beside them, such as a batch job. */
final class RequestPath {
    /** Standard errors. Chance hardly ever gives this many, and a service on the path usually shows over ten. */
    private static final double FOLLOWS = 4;

    private RequestPath() {}

    /**
     * Whether windows in which the first service's use of the CPU rose and fell with the requests all failed to show
     * that of this one. Requests that come too evenly show it of neither. One whose freezes held up requests is on their path.
     */
    static boolean isBeside(String service, List<Measurement> windows) {
        if (ServiceNeed.ofService(service, windows).stream()
                .map(own -> own.service().delay())
                .anyMatch(delay -> delay != null && delay.verdict() == Delay.Verdict.DELAYS)) {
            return false;
        }
        double[] scores = windows.stream()
                .filter(window -> score(window).orElse(0) >= FOLLOWS)
                .flatMap(window -> ServiceNeed.ofService(service, List.of(window)).stream())
                .flatMapToDouble(own -> score(own).stream())
                .toArray();
        return scores.length > 0 && Arrays.stream(scores).allMatch(score -> score < FOLLOWS);
    }

    /** The correlation of CPU time with requests over short segments, beyond what their length explains, in standard errors. */
    private static OptionalDouble score(Measurement measured) {
        CpuSegments segments = measured.segments();
        if (segments == null) {
            return OptionalDouble.empty();
        }
        int[] lengths = PackedInts.decode(segments.lengthMicros());
        int[] served = new int[lengths.length];
        double[] usage = surplus(PackedInts.decode(segments.usageMicros()), lengths);
        double best = 0;
        // A service may serve only one kind of request.
        for (CpuSegments.Served named : segments.served()) {
            int[] parts = PackedInts.decode(named.parts());
            Arrays.setAll(served, i -> served[i] + parts[i]);
            best = Math.max(best, correlation(usage, surplus(parts, lengths)));
        }
        best = Math.max(best, correlation(usage, surplus(served, lengths)));
        return OptionalDouble.of(best * Math.sqrt(lengths.length));
    }

    /** What each segment has beyond its share of the whole. */
    private static double[] surplus(int[] amounts, int[] lengths) {
        double rate = Arrays.stream(amounts).asDoubleStream().sum()
                / Arrays.stream(lengths).asDoubleStream().sum();
        double[] surplus = new double[lengths.length];
        Arrays.setAll(surplus, i -> amounts[i] - rate * lengths[i]);
        return surplus;
    }

    private static double correlation(double[] one, double[] other) {
        double spread = Math.sqrt(dot(one, one) * dot(other, other));
        return spread > 0 ? dot(one, other) / spread : 0;
    }

    private static double dot(double[] one, double[] other) {
        double sum = 0;
        for (int i = 0; i < one.length; i++) {
            sum += one[i] * other[i];
        }
        return sum;
    }
}
