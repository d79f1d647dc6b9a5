package dev.throttlelab.cli;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.text.TerminalText;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --threshold}, for every verb that judges a change. */
final class ThresholdOption {
    private static final Pattern PERCENT = Pattern.compile("([0-9]{1,6}(?:[.,][0-9]{1,2})?) ?%|0");

    @Option(
            names = "--threshold",
            paramLabel = "PERCENT",
            description = "The change that matters; 10%% unless a plan gives one.")
    private @Nullable String threshold;

    boolean isGiven() {
        return threshold != null;
    }

    /** As a share. Unlike a share of requests or periods, a change may be more than 100%. */
    double orElse(double otherwise) {
        if (threshold == null) {
            return otherwise;
        }
        Matcher percent = PERCENT.matcher(threshold.strip());
        if (!percent.matches()) {
            throw new BadPlanException(
                    "--threshold takes a percentage such as 10%, not '" + TerminalText.line(threshold) + "'");
        }
        return new BigDecimal(requireNonNullElse(percent.group(1), "0").replace(',', '.'))
                .movePointLeft(2)
                .doubleValue();
    }
}
