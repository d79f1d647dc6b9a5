package dev.throttlelab.cli;

import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "clean",
        description = "Removes the containers, networks, cgroups and pods that dead runs left, and nothing else.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CleanCommand extends Verb {
    @Option(
            names = "--runtime",
            paramLabel = "NAME",
            description = "One of ${COMPLETION-CANDIDATES}; auto is Docker and local, where they work.")
    private RuntimeKind kind = RuntimeKind.AUTO;

    @Mixin
    private RuntimeFactory runtimes;

    @Override
    public Integer call() {
        boolean auto = kind == RuntimeKind.AUTO;
        List<String> removed = new ArrayList<>();
        try (Session session = newSession()) {
            for (RuntimeKind each : auto ? List.of(RuntimeKind.DOCKER, RuntimeKind.LOCAL) : List.of(kind)) {
                TargetRuntime opened;
                try {
                    opened = runtimes.open(session, each, ClusterSettings.DEFAULT);
                } catch (RuntimeFault e) {
                    if (!auto) {
                        throw e;
                    }
                    console().say("Skipped " + e.reason());
                    continue;
                }
                try (TargetRuntime runtime = opened) {
                    removed.addAll(runtime.removeOrphans());
                }
            }
        }
        PrintWriter out = stdout();
        removed.forEach(thing -> out.println("Removed " + thing));
        if (removed.isEmpty()) {
            out.println("No dead run has left anything.");
        }
        return ExitCode.OK;
    }
}
