package dev.throttlelab.cli;

import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.store.RunFolder;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "compare", description = "Gives each cell that two runs share a verdict; exits 1 on a regression.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CompareCommand extends ReportingVerb {
    @Parameters(index = "0", paramLabel = "BASE", description = "The earlier run's folder.")
    private Path base;

    @Parameters(index = "1", paramLabel = "NEW", description = "The later run's folder.")
    private Path candidate;

    @Mixin
    private final ComparisonOptions comparisonOptions = new ComparisonOptions();

    @Override
    public Integer call() {
        double threshold = comparisonOptions.threshold.orElse(RunComparator.DEFAULT_THRESHOLD);
        Comparison comparison = RunComparator.between(
                RunFolder.open(base).load(), RunFolder.open(candidate).load(), threshold);
        print(format.render(comparison));
        return ExitCode.of(comparison, comparisonOptions.failsInconclusive());
    }
}
