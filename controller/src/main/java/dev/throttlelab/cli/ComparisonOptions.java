package dev.throttlelab.cli;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.text.TerminalText;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/** The options that say when a comparison fails. */
final class ComparisonOptions {
    private static final Pattern PERCENT = Pattern.compile("([0-9]{1,6}(?:[.,][0-9]{1,2})?) ?%|0");

    /** What fails the comparison; a regression always does. */
    enum FailOn {
        REGRESSED,
        INCONCLUSIVE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Option(names = "--threshold", paramLabel = "PERCENT", description = "The change that matters; 10%% by default.")
    private String threshold = Units.share(RunComparator.DEFAULT_THRESHOLD);

    @Option(names = "--fail-on", paramLabel = "VERDICT", description = "With inconclusive, that verdict exits 1 too.")
    private FailOn failOn = FailOn.REGRESSED;

    /** As a share. Unlike a share of requests or periods, a change may be more than 100%. */
    double threshold() {
        Matcher percent = PERCENT.matcher(threshold.strip());
        if (!percent.matches()) {
            throw new BadPlanException(
                    "--threshold takes a percentage such as 10%, not '" + TerminalText.line(threshold) + "'");
        }
        return new BigDecimal(requireNonNullElse(percent.group(1), "0").replace(',', '.'))
                .movePointLeft(2)
                .doubleValue();
    }

    boolean failsInconclusive() {
        return failOn == FailOn.INCONCLUSIVE;
    }
}
