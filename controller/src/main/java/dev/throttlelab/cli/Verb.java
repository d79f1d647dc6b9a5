package dev.throttlelab.cli;

import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.runtime.Session;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** What every verb has. {@link #call} returns an {@link ExitCode}. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class Verb implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @ParentCommand
    private Throttlelab program;

    /** Standard output, for results. */
    final PrintWriter stdout() {
        return spec.commandLine().getOut();
    }

    /** Standard error, for progress and warnings. */
    final Console console() {
        return program.console();
    }

    final Session newSession() {
        return new Session(line -> console().say(DiagnosticLog.withoutVariables(line)));
    }
}
