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
final class CompareCommand extends Verb {
    @Parameters(index = "0", paramLabel = "BASE", description = "The earlier run's folder.")
    private Path base;

    @Parameters(index = "1", paramLabel = "NEW", description = "The later run's folder.")
    private Path candidate;

    @Mixin
    private ComparisonOptions comparisonOptions;

    @Mixin
    private FormatOption output;

    @Override
    public Integer call() {
        double share = comparisonOptions.threshold();
        Comparison comparison = RunComparator.between(
                RunFolder.open(base).load(), RunFolder.open(candidate).load(), share);
        output.print(format -> format.render(comparison));
        return ExitCodePolicy.of(comparison, comparisonOptions.failsInconclusive());
    }
}
