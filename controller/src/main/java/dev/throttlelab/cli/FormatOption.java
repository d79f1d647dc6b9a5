package dev.throttlelab.cli;

import dev.throttlelab.report.Format;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The option {@code --format}, and the printing of a result in it. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class FormatOption {
    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    private CommandLine.Model.CommandSpec verb;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "One of ${COMPLETION-CANDIDATES}; text by default.")
    private Format format = Format.TEXT;

    void print(Function<Format, String> result) {
        verb.commandLine().getOut().print(result.apply(format));
        verb.commandLine().getOut().flush();
    }
}
