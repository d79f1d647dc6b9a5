package dev.throttlelab.cli;

import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.ShellWords;
import dev.throttlelab.runtime.ImageConfig;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.docker.DockerRuntime;
import dev.throttlelab.runtime.docker.ImageInspector;
import dev.throttlelab.starter.StarterPlan;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "init",
        description =
                "Writes a commented starter plan for an image, a command, a Compose service or a Kubernetes workload.")
final class InitCommand extends Verb {
    private static final Path DEFAULT_FILE = Path.of("throttlelab.yaml");

    @Parameters(
            paramLabel = "SOURCE",
            description =
                    "An image; a command in quotes; or Compose files or Kubernetes manifests, with - for standard input. Without one, the plan is for the built-in target.")
    private List<String> sources = new ArrayList<>();

    @Option(
            names = "--service",
            paramLabel = "NAME",
            description =
                    "Which of the files' services to measure: a Compose service, a workload, or WORKLOAD/CONTAINER.")
    private @Nullable String service;

    @Option(
            names = "--out",
            paramLabel = "FILE",
            description = "Where to write it: throttlelab.yaml by default, or - for standard output.")
    private Path out = DEFAULT_FILE;

    /** Opened when the first image is looked up; empty if no engine answers. */
    private Optional<DockerRuntime> docker = Optional.empty();

    private boolean triedDocker;

    @Override
    public Integer call() {
        boolean toStdout = out.toString().equals("-");
        StarterPlan plan;
        try (Session session = newSession()) {
            try {
                plan = plan(session, toStdout ? DEFAULT_FILE : out);
            } finally {
                docker.ifPresent(DockerRuntime::close);
            }
        }
        if (toStdout) {
            stdout().print(plan.text());
        } else {
            write(plan.text());
            console().say("Wrote " + out + ". Look it over, then: throttlelab run " + ShellWords.quote(out.toString()));
        }
        if (!plan.todo().isEmpty()) {
            console().say("Left to do first:");
            plan.todo().forEach(item -> console().say("  " + item));
        }
        return ExitCode.OK;
    }

    private StarterPlan plan(Session session, Path file) {
        StarterPlan.Surroundings here = new StarterPlan.Surroundings(
                file, System.getenv(), Host.describe().cpus().size(), image -> localImage(session, image));
        if (!sources.isEmpty() && isFile(sources.get(0))) {
            return StarterPlan.ofFiles(
                    sources.stream()
                            .map(name -> Path.of(name.equals("-") ? "/dev/stdin" : name))
                            .toList(),
                    service,
                    here);
        }
        if (service != null) {
            throw new BadPlanException("--service chooses from a Compose file or a manifest; name that file too");
        }
        if (sources.isEmpty()) {
            return StarterPlan.builtIn();
        }
        String source = sources.get(0);
        if (sources.size() > 1 || source.matches("(?s)|[./~].*|.*\\s.*")) {
            return StarterPlan.ofCommand(sources, here);
        }
        docker = Optional.of(new RuntimeFactory().docker(session));
        return StarterPlan.ofImage(source, new ImageInspector(docker.get()).pulling(source), here);
    }

    /** A bare word stays an image even if a program or folder here has that name, since projects often name them alike. */
    private static boolean isFile(String source) {
        Path path = Path.of(source);
        if (Files.isDirectory(path) && source.matches("[./].*|.*/")) {
            throw new BadPlanException(source + " is a folder; name the Compose file or the manifests in it");
        }
        if (source.matches("(?i).*\\.(ya?ml|json)")) {
            return Files.exists(path) || !source.contains(" ");
        }
        return source.equals("-") || (Files.exists(path) && !Files.isExecutable(path));
    }

    /** A file is enough for a plan, so an engine that is missing or refuses the name only means that less is known. */
    private Optional<ImageConfig> localImage(Session session, String image) {
        try {
            if (!triedDocker) {
                triedDocker = true;
                docker = Optional.of(new RuntimeFactory().docker(session));
            }
            return docker.flatMap(engine -> new ImageInspector(engine).ifLocal(image));
        } catch (RuntimeFault e) {
            return Optional.empty();
        }
    }

    private void write(String plan) {
        try {
            Files.writeString(out, plan, StandardOpenOption.CREATE_NEW);
        } catch (FileAlreadyExistsException e) {
            throw new BadPlanException(out + " exists already; name another file with --out");
        } catch (IOException e) {
            throw new BadPlanException("cannot write " + out + ": "
                    + (e instanceof NoSuchFileException ? "its folder does not exist" : e));
        }
    }
}
