package dev.throttlelab.cli;

import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.run.progress.Console;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The verb {@code clean}. */
@CommandLine.Command(
        name = "clean",
        description = "Removes the containers, networks, cgroups and pods that dead runs left, and nothing else.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CleanCommand implements Callable<Integer> {
    @CommandLine.Spec
    private CommandLine.Model.CommandSpec spec;

    @Option(
            names = "--runtime",
            paramLabel = "NAME",
            description = "One of ${COMPLETION-CANDIDATES}; auto is Docker and local, where they work.")
    private RuntimeFactory.Kind kind = RuntimeFactory.Kind.AUTO;

    @Mixin
    private RuntimeOptions where;

    @Override
    public Integer call() {
        Console console = Terminal.console(spec);
        boolean auto = kind == RuntimeFactory.Kind.AUTO;
        List<String> removed = new ArrayList<>();
        try (Session session = new Session(console::say)) {
            for (RuntimeFactory.Kind each :
                    auto ? List.of(RuntimeFactory.Kind.DOCKER, RuntimeFactory.Kind.LOCAL) : List.of(kind)) {
                TargetRuntime opened;
                try {
                    opened = where.runtimes(session).open(each, ClusterSettings.DEFAULT);
                } catch (RuntimeFault e) {
                    if (!auto) {
                        throw e;
                    }
                    console.say("Skipped " + e.reason());
                    continue;
                }
                try (TargetRuntime runtime = opened) {
                    removed.addAll(runtime.removeOrphans());
                }
            }
        }
        PrintWriter out = spec.commandLine().getOut();
        removed.forEach(thing -> out.println("Removed " + thing));
        if (removed.isEmpty()) {
            out.println("No dead run has left anything.");
        }
        return ExitCode.OK;
    }
}
