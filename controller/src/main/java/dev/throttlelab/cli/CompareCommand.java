package dev.throttlelab.cli;

import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.store.RunFolder;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The verb {@code compare}. */
@CommandLine.Command(
        name = "compare",
        description = "Gives each cell that two runs share a verdict; exits 1 on a regression.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CompareCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "BASE", description = "The earlier run's folder.")
    private Path base;

    @Parameters(index = "1", paramLabel = "NEW", description = "The later run's folder.")
    private Path candidate;

    @Mixin
    private ComparisonOptions judging;

    @Mixin
    private FormatOption printing;

    @Override
    public Integer call() {
        double share = judging.threshold();
        Comparison comparison = RunComparator.between(
                RunFolder.open(base).load(), RunFolder.open(candidate).load(), share);
        printing.print(format -> format.render(comparison));
        return ExitCodePolicy.of(comparison, judging.failsInconclusive());
    }
}
