package dev.throttlelab.cli;

import dev.throttlelab.report.Format;
import picocli.CommandLine.Option;

/** A verb that prints a result in the format that {@code --format} names. */
abstract class ReportingVerb extends Verb {
    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "One of ${COMPLETION-CANDIDATES}; text by default.")
    Format format = Format.TEXT;

    final void print(String result) {
        stdout().print(result);
        stdout().flush();
    }
}
