package dev.throttlelab.cli;

import java.util.Locale;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say when a comparison fails. */
final class ComparisonOptions {

    /** What fails the comparison; a regression always does. */
    enum FailOn {
        REGRESSED,
        INCONCLUSIVE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Mixin
    final ThresholdOption threshold = new ThresholdOption();

    @Option(names = "--fail-on", paramLabel = "VERDICT", description = "With inconclusive, that verdict exits 1 too.")
    private FailOn failOn = FailOn.REGRESSED;

    boolean failsInconclusive() {
        return failOn == FailOn.INCONCLUSIVE;
    }
}
