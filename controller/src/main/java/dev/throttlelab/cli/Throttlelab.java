package dev.throttlelab.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.store.StoreException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.logging.LogManager;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point. */
@Command(
        name = "throttlelab",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        versionProvider = Throttlelab.Version.class,
        description = "Measures what a CPU limit does to tail latency, and finds the limit that a service needs.",
        subcommands = {
            RunCommand.class,
            ResumeCommand.class,
            CheckCommand.class,
            ReportCommand.class,
            CompareCommand.class,
            HistoryCommand.class,
            PredictCommand.class,
            InitCommand.class,
            ImageCommand.class,
            DoctorCommand.class,
            CleanCommand.class,
            CommandLine.HelpCommand.class,
        })
public final class Throttlelab {
    private Throttlelab() {}

    public static void main(String[] args) {
        Locale.setDefault(Locale.ROOT);
        // Libraries would write their own notes among the progress lines.
        LogManager.getLogManager().reset();
        PrintWriter out = new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true);
        PrintWriter err = new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true);
        Terminal.exitAfter(() -> execute(out, err, args));
    }

    /** Runs one command line and returns its exit code. */
    static int execute(PrintWriter out, PrintWriter err, String... args) {
        int code = new CommandLine(new Throttlelab())
                .addSubcommand("completion", new AutoComplete.GenerateCompletion())
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> explain(failure, err))
                .execute(args);
        out.flush();
        err.flush();
        return code;
    }

    private static int explain(Exception failure, PrintWriter err) {
        if (failure instanceof BadPlanException) {
            err.println(failure.getMessage());
            return ExitCode.REFUSED;
        }
        if (failure instanceof Interruption) {
            err.println("Interrupted.");
            return ExitCode.INTERRUPTED;
        }
        if (failure instanceof StoreException || failure instanceof RuntimeFault) {
            err.println(failure.getMessage());
        } else {
            err.println("throttlelab has a bug; please report this:");
            failure.printStackTrace(err);
        }
        return ExitCode.UNMEASURED;
    }

    /** The version in the jar's manifest. */
    static final class Version implements CommandLine.IVersionProvider {
        static String number() {
            return requireNonNullElse(Throttlelab.class.getPackage().getImplementationVersion(), "unpackaged");
        }

        @Override
        public String[] getVersion() {
            return new String[] {"throttlelab " + number()};
        }
    }
}
