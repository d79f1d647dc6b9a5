package dev.throttlelab.cli;

import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.TargetRuntime;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "clean",
        description =
                "Removes the containers, networks, volumes, cgroups, pods and namespaces that dead runs left, and nothing else.")
final class CleanCommand extends Verb {
    @Option(
            names = "--runtime",
            paramLabel = "NAME",
            description = "One of ${COMPLETION-CANDIDATES}; auto is Docker and local, where they work.")
    private RuntimeKind kind = RuntimeKind.AUTO;

    @Mixin
    private final RuntimeFactory runtimes = new RuntimeFactory();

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
                try (opened) {
                    removed.addAll(opened.removeOrphans());
                }
            }
        }

        removed.forEach(resource -> stdout().println("Removed " + resource));
        if (removed.isEmpty()) {
            stdout().println("No dead run has left anything.");
        }
        return ExitCode.OK;
    }
}
