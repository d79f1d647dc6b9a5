package dev.throttlelab.cli;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.ShellWords;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.docker.DockerRuntime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "init",
        description = "Writes a commented starter plan for an image, or without one for the built-in target.")
final class InitCommand extends Verb {
    private static final int GUESSED_PORT = 8080;

    @Parameters(arity = "0..1", paramLabel = "IMAGE", description = "Your service's image; the plan takes its port.")
    private @Nullable String image;

    @Option(
            names = "--out",
            paramLabel = "FILE",
            description = "Where to write it: throttlelab.yaml by default, or - for standard output.")
    private Path out = Path.of("throttlelab.yaml");

    @Override
    public Integer call() {
        String plan = (image == null ? template("built-in") : forImage(image)) + template("load");
        if (out.toString().equals("-")) {
            stdout().print(plan);
            return ExitCode.OK;
        }
        try {
            Files.writeString(out, plan, StandardOpenOption.CREATE_NEW);
        } catch (FileAlreadyExistsException e) {
            throw new BadPlanException(out + " exists already; name another file with --out");
        } catch (IOException e) {
            throw new BadPlanException("cannot write " + out + ": "
                    + (e instanceof NoSuchFileException ? "its folder does not exist" : e));
        }
        console().say("Wrote " + out + ". Look it over, then: throttlelab run " + ShellWords.quote(out.toString()));
        return ExitCode.OK;
    }

    private String forImage(String image) {
        List<Integer> ports;
        try (Session session = newSession();
                DockerRuntime docker = new RuntimeFactory().docker(session)) {
            ports = docker.portsOf(image);
        }
        String port = ports.isEmpty()
                ? GUESSED_PORT + "    # a guess: the image exposes none"
                : ports.get(0) + "    # the image exposes " + StringUtils.join(ports, ", ");
        String name = image.replaceFirst("@.*", "").replaceFirst(".*/", "").replaceFirst(":.*", "");
        return template("image")
                .replace("<name>", name)
                .replace("<image>", image)
                .replace("<port>", port);
    }

    private static String template(String part) {
        try {
            return IOUtils.resourceToString("/dev/throttlelab/cli/starter-" + part + ".yaml", StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
