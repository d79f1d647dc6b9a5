package dev.throttlelab.cli;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.ShellWords;
import dev.throttlelab.plan.parse.yaml.InputFile;
import dev.throttlelab.runtime.ImageConfig;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.docker.DockerRuntime;
import dev.throttlelab.runtime.docker.ImageInspector;
import dev.throttlelab.starter.StarterPlan;
import dev.throttlelab.starter.recording.RecordedRequests;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "init",
        description = "Writes a starter plan for an image, a command, a Compose project or Kubernetes manifests.")
final class InitCommand extends Verb {
    private static final Path DEFAULT_FILE = Path.of("throttlelab.yaml");

    private static final String SAVED = "throttlelab-input-";
    private static final int MAX_INPUT_BYTES = 16 << 20;

    @Parameters(
            paramLabel = "SOURCE",
            description =
                    "An image; a command in quotes; or Compose files or Kubernetes manifests, with - for standard input. Without one, the plan is for the built-in target.")
    private List<String> sources = new ArrayList<>();

    @Option(
            names = "--service",
            paramLabel = "NAME",
            description =
                    "Which service takes the load: a Compose service, a workload, or WORKLOAD/CONTAINER. By default, the one that takes outside traffic.")
    private @Nullable String service;

    @Option(
            names = "--requests",
            paramLabel = "FILE",
            description = "The load: a browser's HAR file, which becomes a journey, or a file of curl commands.")
    private @Nullable Path requests;

    @Option(
            names = "--host",
            paramLabel = "HOST",
            description = "Whose requests to take from that file. By default, the busiest host of the first site.")
    private @Nullable String host;

    @Option(
            names = "--out",
            paramLabel = "FILE",
            description = "Where to write it: throttlelab.yaml by default, or - for standard output.")
    private Path out = DEFAULT_FILE;

    /** Opened when the first image is looked up; empty if no engine answers. */
    private Optional<DockerRuntime> docker = Optional.empty();

    private final List<Path> saved = new ArrayList<>();

    @Override
    public Integer call() {
        try {
            writePlan();
        } catch (RuntimeException e) {
            saved.forEach(copy -> FileUtils.deleteQuietly(copy.toFile()));
            if (e instanceof BadPlanException && !saved.isEmpty()) {
                throw new BadPlanException(
                        String.valueOf(e.getMessage()).replaceAll("\\S*" + SAVED + "\\d+\\.yaml", "the input"));
            }
            throw e;
        }
        saved.forEach(copy -> console()
                .say("Saved the input as " + copy + ", which the plan runs. If it holds secrets, do not commit it."));
        return ExitCode.OK;
    }

    private void writePlan() {
        boolean toStdout = out.toString().equals("-");
        if (requests == null && host != null) {
            throw new BadPlanException("--host chooses from a file of requests; name that with --requests");
        }
        if (requests != null && sources.isEmpty()) {
            throw new BadPlanException("name the service that takes these requests: an image, a command, a Compose file"
                    + " or manifests, as in: throttlelab init compose.yaml --requests "
                    + ShellWords.quote(requests.toString()));
        }
        RecordedRequests recording = requests == null ? null : RecordedRequests.read(requests, host);
        StarterPlan plan;
        try (Session session = newSession()) {
            try {
                plan = plan(session, toStdout ? DEFAULT_FILE : out, recording);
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
        if (recording != null) {
            console()
                    .say("Requests taken from " + requests + ": "
                            + recording.steps().size() + ".");
            recording.notes().forEach(note -> console().say(note));
        }
        if (!plan.todo().isEmpty()) {
            console().say("Left to do first:");
            plan.todo().forEach(item -> console().say("  " + item));
        }
    }

    private StarterPlan plan(Session session, Path file, @Nullable RecordedRequests recording) {
        StarterPlan.Surroundings here =
                new StarterPlan.Surroundings(file, System.getenv(), image -> localImage(session, image), recording);
        if (!sources.isEmpty() && isFile(sources.get(0))) {
            return StarterPlan.ofFiles(sources.stream().map(this::lasting).toList(), service, here);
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
        return StarterPlan.ofImage(source, image -> inspector(session).pulling(image), here);
    }

    private ImageInspector inspector(Session session) {
        docker = Optional.of(docker.orElseGet(() -> new RuntimeFactory().docker(session)));
        return new ImageInspector(docker.get());
    }

    /** A plan points at its files, so what comes through a pipe is saved, for its owner's eyes only. */
    private Path lasting(String source) {
        Path path = Path.of(source.equals("-") ? "/dev/stdin" : source);
        if (!path.toString().matches("/dev/(stdin|fd/.*)")
                && (Files.isRegularFile(path) || Files.isDirectory(path) || !Files.exists(path))) {
            return path;
        }
        byte[] input = InputFile.read(path, MAX_INPUT_BYTES).bytes();
        try {
            Path copy = Files.createTempFile(Path.of(""), SAVED, ".yaml");
            saved.add(copy);
            return Files.write(copy, input);
        } catch (IOException e) {
            throw new BadPlanException("cannot save the input in this folder: " + e);
        }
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
            return inspector(session).ifLocal(image);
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
