package dev.throttlelab.analysis.cell;

/** The settings of a Kubernetes {@code startupProbe} that allows twice the slowest start that was measured. */
public record StartupProbe(int periodSeconds, int failureThreshold) {
    private static final double ALLOWANCE = 2;
    private static final int MIN_FAILURES = 3;
    private static final int QUICK_START_SECONDS = 120;

    static StartupProbe forSlowest(double readyMs) {
        double seconds = ALLOWANCE * readyMs / 1000;
        int period = seconds <= QUICK_START_SECONDS ? 2 : 5;
        return new StartupProbe(period, Math.max(MIN_FAILURES, (int) Math.ceil(seconds / period)));
    }
}
