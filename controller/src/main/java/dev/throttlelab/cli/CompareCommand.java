package dev.throttlelab.cli;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.Comparison;
import dev.throttlelab.analysis.Comparisons;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Units;
import dev.throttlelab.report.Printable;
import dev.throttlelab.store.RunFolder;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The verb {@code compare}. */
@CommandLine.Command(
        name = "compare",
        description = "Gives each cell that two runs share a verdict; exits 1 on a regression.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CompareCommand implements Callable<Integer> {
    /** What fails the comparison; a regression always does. */
    enum FailOn {
        REGRESSED,
        INCONCLUSIVE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Parameters(index = "0", paramLabel = "BASE", description = "The earlier run's folder.")
    private Path base;

    @Parameters(index = "1", paramLabel = "NEW", description = "The later run's folder.")
    private Path candidate;

    @Option(names = "--threshold", paramLabel = "PERCENT", description = "The change that matters; 10%% by default.")
    private String threshold = Units.share(Comparisons.DEFAULT_THRESHOLD);

    @Option(names = "--fail-on", paramLabel = "VERDICT", description = "With inconclusive, that verdict exits 1 too.")
    private FailOn failOn = FailOn.REGRESSED;

    @Mixin
    private Printing printing;

    @Override
    public Integer call() {
        double share = share(threshold);
        Comparison comparison = Comparisons.between(
                RunFolder.open(base).load(), RunFolder.open(candidate).load(), share);
        printing.print(format -> format.render(comparison));
        return Outcomes.of(comparison, failOn == FailOn.INCONCLUSIVE);
    }

    /** Unlike a share of requests or periods, a change may be more than 100%. */
    private static double share(String text) {
        Matcher percent =
                Pattern.compile("([0-9]{1,6}(?:[.,][0-9]{1,2})?) ?%|0").matcher(text.strip());
        if (!percent.matches()) {
            throw new BadPlanException(
                    "--threshold takes a percentage such as 10%, not '" + Printable.line(text) + "'");
        }
        return new BigDecimal(requireNonNullElse(percent.group(1), "0").replace(',', '.'))
                .movePointLeft(2)
                .doubleValue();
    }
}
