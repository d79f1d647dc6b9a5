package dev.throttlelab.cli;

import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.docker.DockerRuntime;
import java.util.concurrent.Callable;
import picocli.CommandLine;

/** The verb {@code image}. */
@CommandLine.Command(name = "image", description = "Builds the agent image and prints its name, to push or load.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ImageCommand implements Callable<Integer> {
    @CommandLine.Spec
    private CommandLine.Model.CommandSpec spec;

    @Override
    public Integer call() {
        try (Session session = new Session(Terminal.console(spec)::say);
                DockerRuntime docker = new RuntimeFactory(session, null, null).docker()) {
            spec.commandLine().getOut().println(docker.agentImage());
        }
        return ExitCode.OK;
    }
}
