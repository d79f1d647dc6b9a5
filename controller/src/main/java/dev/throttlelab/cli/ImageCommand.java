package dev.throttlelab.cli;

import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.docker.DockerRuntime;
import picocli.CommandLine.Command;

@Command(name = "image", description = "Builds the agent image and prints its name, to push or load.")
final class ImageCommand extends Verb {
    @Override
    public Integer call() {
        try (Session session = newSession();
                DockerRuntime docker = new RuntimeFactory().docker(session)) {
            stdout().println(docker.agentImage());
        }
        return ExitCode.OK;
    }
}
