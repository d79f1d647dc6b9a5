package dev.throttlelab.search;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.stats.Moments;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The request and the limit that common rules would choose from the usage that was measured at the answer. */
final class SizingRules {
    private static final int MINUTE = 60;
    private static final double AUTOSCALER_PERCENTILE = 90;
    private static final double AUTOSCALER_MARGIN = 1.15;

    private SizingRules() {}

    static List<Answer.Rule> of(MeasuredValue chosen, Optional<CorrectedModel> model) {
        // A window's last second may be shorter than the others.
        double[] seconds = chosen.measured().stream()
                .flatMap(start -> start.probes().stream()
                        .flatMap(probe -> probe.seconds().stream().limit(start.windowNanos() / 1_000_000_000)))
                .mapToDouble(second -> second.usageNanos() / 1e9)
                .toArray();
        if (seconds.length == 0) {
            return List.of();
        }
        int length = Math.min(MINUTE, seconds.length);
        double[] minutes = IntStream.rangeClosed(0, seconds.length - length)
                .mapToDouble(from -> Arrays.stream(seconds, from, from + length).sum() / length)
                .sorted()
                .toArray();
        double high = minutes[(int) Latencies.rankOf(AUTOSCALER_PERCENTILE, minutes.length) - 1];
        return List.of(
                // It sets a request, and the model has no tenants against which a request would count.
                rule(Answer.Rule.AUTOSCALER, high * AUTOSCALER_MARGIN, Optional.empty()),
                rule("twice the mean usage", 2 * Moments.mean(seconds), model));
    }

    private static Answer.Rule rule(String name, double exact, Optional<CorrectedModel> model) {
        double cpus = Math.max(0.01, new BigDecimal(exact, new MathContext(2)).doubleValue());
        return model.map(fitted -> fitted.withRange(cpus))
                .map(expected -> new Answer.Rule(name, cpus, expected.value(), expected.low(), expected.high()))
                .orElseGet(() -> new Answer.Rule(name, cpus, null, null, null));
    }
}
