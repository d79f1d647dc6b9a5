package dev.throttlelab.demand;

import dev.throttlelab.store.result.Recording;
import java.util.Arrays;

/**
 * Divides a recording's CPU time among its requests and the background. Each bin's usage goes to whatever was open then,
 * in proportion to what each is expected to use, and the expectations are then taken from the result. This is
 * expectation-maximization, with the probe's resolution as a blur.
 */
public final class UsageAttribution {
    private static final int ITERATIONS = 20;

    /** No cost starts below this share of the mean, since one of zero could never grow. */
    private static final double MIN_START = 0.02;

    /** For each request. */
    public final double[] requestMicros;

    /** For each bin. */
    public final double[] backgroundMicros;

    private final int[] usage;
    private final int[] kinds;
    private final int[] firstBins;
    private final int[] endBins;
    private final int blurBins;
    private final double[] kindMicros;
    private double backgroundPerBin;

    /** Starts from these costs, which matters where requests overlap too much for their times to tell them apart. */
    public UsageAttribution(RecordedTrace trace, CpuCosts costs) {
        Recording recording = trace.recording;
        usage = trace.usageMicros;
        kinds = trace.kinds;
        firstBins = new int[kinds.length];
        endBins = new int[kinds.length];
        for (int i = 0; i < kinds.length; i++) {
            firstBins[i] = (int) Math.min(usage.length - 1, trace.dueNanos[i] / recording.binNanos());
            endBins[i] = (int)
                    Math.min(usage.length, (trace.dueNanos[i] + trace.latencyNanos[i]) / recording.binNanos() + 1);
        }
        blurBins = (int) (recording.resolutionNanos() / recording.binNanos());
        requestMicros = new double[kinds.length];
        backgroundMicros = new double[usage.length];

        double total = 1 + Arrays.stream(usage).asDoubleStream().sum();
        kindMicros = recording.names().stream()
                .map(costs.requestMs()::get)
                .mapToDouble(cost -> cost == null ? total / kinds.length : 1000 * cost.value())
                .toArray();
        CpuCosts.Estimate background = costs.backgroundCpus();
        backgroundPerBin = Math.max(
                MIN_START * total / usage.length,
                background == null ? 0 : background.value() * recording.binNanos() / 1000);
        for (int i = 0; i < ITERATIONS; i++) {
            divide();
            estimate();
        }
    }

    private void divide() {
        double[] expected = new double[usage.length + 1];
        for (int i = 0; i < kinds.length; i++) {
            expected[firstBins[i]] += perBin(i);
            expected[endBins[i]] -= perBin(i);
        }
        double[] blurred = blur(Arrays.copyOfRange(totals(expected), 1, usage.length + 1));
        double[] ratios = new double[usage.length];
        for (int bin = 0; bin < usage.length; bin++) {
            ratios[bin] = usage[bin] / (Math.max(0, blurred[bin]) + backgroundPerBin);
            backgroundMicros[bin] = ratios[bin] * backgroundPerBin;
        }
        double[] ratioTotals = totals(blur(ratios));
        Arrays.setAll(requestMicros, i -> perBin(i) * (ratioTotals[endBins[i]] - ratioTotals[firstBins[i]]));
    }

    private void estimate() {
        int[] counts = new int[kindMicros.length];
        Arrays.fill(kindMicros, 0);
        for (int i = 0; i < kinds.length; i++) {
            kindMicros[kinds[i]] += (requestMicros[i] - kindMicros[kinds[i]]) / ++counts[kinds[i]];
        }
        // Usage far from any request must always have somewhere to go.
        backgroundPerBin =
                Math.max(1e-3, Arrays.stream(backgroundMicros).average().orElseThrow());
    }

    private double perBin(int request) {
        return kindMicros[kinds[request]] / (endBins[request] - firstBins[request]);
    }

    /** A moving average over the resolution to either side. */
    private double[] blur(double[] values) {
        double[] totals = totals(values);
        double[] blurred = new double[values.length];
        for (int bin = 0; bin < values.length; bin++) {
            double sum = totals[Math.min(values.length, bin + blurBins + 1)] - totals[Math.max(0, bin - blurBins)];
            blurred[bin] = sum / (2 * blurBins + 1);
        }
        return blurred;
    }

    /** The sum of the values before each index. */
    private static double[] totals(double[] values) {
        double[] totals = new double[values.length + 1];
        for (int i = 0; i < values.length; i++) {
            totals[i + 1] = totals[i] + values[i];
        }
        return totals;
    }
}
