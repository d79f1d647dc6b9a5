package dev.throttlelab.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.log.CallLog;
import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.store.StoreException;
import dev.throttlelab.text.TerminalText;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.logging.LogManager;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** The entry point. */
@Command(
        name = "throttlelab",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Throttlelab.Version.class,
        description = "Measures what a CPU limit does to tail latency, and finds the limit that a service needs.",
        subcommands = {
            RunCommand.class,
            WatchCommand.class,
            ResumeCommand.class,
            CheckCommand.class,
            ReportCommand.class,
            CompareCommand.class,
            HistoryCommand.class,
            AcceptCommand.class,
            PredictCommand.class,
            InitCommand.class,
            ImageCommand.class,
            DoctorCommand.class,
            CleanCommand.class,
            CommandLine.HelpCommand.class,
        })
public final class Throttlelab {
    static final String VERSION =
            requireNonNullElse(Throttlelab.class.getPackage().getImplementationVersion(), "unpackaged");

    private static final Logger LOG = LoggerFactory.getLogger(Throttlelab.class);

    @Option(
            names = "--verbose",
            scope = CommandLine.ScopeType.INHERIT,
            description = "Prints the diagnostic log on standard error.")
    private boolean verbose;

    private final Console console;

    private Throttlelab(PrintWriter err) {
        // The launcher gives the width, since Java can tell only whether input and output are both terminals.
        console = new Console(err, Integer.getInteger("throttlelab.columns", 0), TerminalText::line);
    }

    public static void main(String[] args) {
        Locale.setDefault(Locale.ROOT);
        // Libraries that use java.util.logging would write among the progress lines.
        LogManager.getLogManager().reset();
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> LOG.warn("{} ended", thread, failure));
        PrintWriter out = new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true);
        PrintWriter err = new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true);
        SignalHandler.exitAfter(() -> execute(out, err, args));
    }

    /** Runs one command line and returns its exit code. */
    static int execute(PrintWriter out, PrintWriter err, String... args) {
        Throttlelab program = new Throttlelab(err);
        int code = new CommandLine(program)
                .addSubcommand("completion", new AutoComplete.GenerateCompletion())
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionStrategy(program::runVerb)
                .setExecutionExceptionHandler((failure, command, parsed) -> program.explain(failure, err))
                .execute(args);
        LOG.info("exit code {}", code);
        if (code == ExitCode.UNMEASURED) {
            DiagnosticLog.file().ifPresent(file -> program.console.print("Diagnostic log: " + file));
        }
        out.flush();
        err.flush();
        return code;
    }

    Console console() {
        return console;
    }

    private int runVerb(CommandLine.ParseResult parsed) {
        DiagnosticLog.start(verbose ? console::print : line -> {});
        CommandLine.ParseResult verb = requireNonNullElse(parsed.subcommand(), parsed);
        // Options are logged without their values, since --set may carry a secret.
        List<String> options =
                verb.matchedOptions().stream().map(OptionSpec::longestName).toList();
        LOG.info(
                "throttlelab {} on Java {}: {} {}",
                VERSION,
                Runtime.version(),
                verb.commandSpec().name(),
                options);
        return new CommandLine.RunLast().execute(parsed);
    }

    private int explain(Exception failure, PrintWriter err) {
        if (failure instanceof Interruption) {
            console.say("Interrupted.");
            return ExitCode.INTERRUPTED;
        }
        if (failure instanceof BadPlanException
                || failure instanceof StoreException
                || failure instanceof RuntimeFault) {
            LOG.error(DiagnosticLog.PRINTED, CallLog.causes(failure));
            err.println(DiagnosticLog.withoutVariables(String.valueOf(failure.getMessage())));
        } else {
            LOG.error(DiagnosticLog.PRINTED, "a bug", failure);
            err.println("throttlelab has a bug; please report this:");
            err.print(DiagnosticLog.withoutVariables(ExceptionUtils.getStackTrace(failure)));
        }
        if (failure instanceof RuntimeFault && !verbose && DiagnosticLog.file().isEmpty()) {
            err.println("Add --verbose to see the calls that failed.");
        }
        return failure instanceof BadPlanException ? ExitCode.REFUSED : ExitCode.UNMEASURED;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"throttlelab " + VERSION};
        }
    }
}
