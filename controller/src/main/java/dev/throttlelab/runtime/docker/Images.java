package dev.throttlelab.runtime.docker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.dockerjava.api.command.InspectImageResponse;
import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.InternetProtocol;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Session;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;

/** The images of a run: the user's, pulled once if they are not local, and the agent's, built once and tagged by content. */
final class Images {
    private static final Duration BUILD_TIMEOUT = Duration.ofMinutes(15);

    private final DockerEngine engine;
    private final Session session;
    private final Map<String, InspectImageResponse> known = new ConcurrentHashMap<>();

    Images(DockerEngine engine, Session session) {
        this.engine = engine;
        this.session = session;
    }

    /** An image's id, which pins it for the whole run even if its tag moves. An image that would be emulated is refused. */
    String id(String name) {
        InspectImageResponse image = fetch(name);
        if (!Architectures.runsNatively(image.getArch(), engine.architecture())) {
            throw new BadPlanException(
                    "the image " + name + " is for " + image.getArch() + ", and the engine is " + engine.architecture()
                            + ", so an emulator would be measured; build or pull it with --platform linux/"
                            + engine.architecture());
        }
        return requireNonNull(image.getId());
    }

    /** The TCP ports that an image declares. */
    List<Integer> ports(String name) {
        var config = fetch(name).getConfig();
        return Stream.ofNullable(config == null ? null : config.getExposedPorts())
                .flatMap(Stream::of)
                .filter(port -> port.getProtocol() == InternetProtocol.TCP)
                .map(ExposedPort::getPort)
                .sorted()
                .toList();
    }

    /** The variables that an image sets. */
    Map<String, String> environment(String name) {
        var config = fetch(name).getConfig();
        Map<String, String> variables = new LinkedHashMap<>();
        for (String entry : ArrayUtils.nullToEmpty(config == null ? null : config.getEnv())) {
            variables.put(StringUtils.substringBefore(entry, "="), StringUtils.substringAfter(entry, "="));
        }
        return variables;
    }

    /** Builds the agent's image unless it exists, and returns its name. */
    String agent() {
        String own = "throttlelab-jre:" + digest(JreBase.identity().getBytes(UTF_8));
        String published = "eclipse-temurin:" + Runtime.version().feature() + "-jre";
        try (InputStream resource = requireNonNull(Images.class.getResourceAsStream("Dockerfile"))) {
            byte[] dockerfile = resource.readAllBytes();
            byte[] jar = Files.readAllBytes(AgentLaunch.jar());
            UnaryOperator<String> nameOn = base -> "throttlelab-agent:" + digest(base.getBytes(UTF_8), dockerfile, jar);
            Optional<String> built = Stream.of(own, published)
                    .map(nameOn)
                    .filter(name -> inspect(name).isPresent())
                    .findFirst();
            if (built.isPresent()) {
                return built.get();
            }
            if (JreBase.runsOn(engine.architecture())) {
                try {
                    return build(nameOn.apply(own), own, true, dockerfile);
                } catch (IOException | RuntimeFault e) {
                    session.notice("Warning: this JDK does not give a working image (" + e.getMessage() + "); using "
                            + published + ".");
                }
            }
            return build(nameOn.apply(published), published, false, dockerfile);
        } catch (IOException e) {
            throw new RuntimeFault("cannot build the agent image: " + e.getMessage(), e);
        }
    }

    private String build(String name, String base, boolean fromLocalJdk, byte[] dockerfile) throws IOException {
        session.notice("Building the agent image " + name + ", once.");
        Path scratch = Files.createTempDirectory("throttlelab-image");
        try {
            if (fromLocalJdk && inspect(base).isEmpty()) {
                // Not an import, which the client library sends as JSON in place of the archive.
                Path context = Files.createDirectory(scratch.resolve("base"));
                Files.move(JreBase.write(scratch), context.resolve("base.tar"));
                buildIn(context, "FROM scratch\nADD base.tar /\n".getBytes(UTF_8), base, Map.of());
            }
            fetch(base);
            Path context = Files.createDirectory(scratch.resolve("context"));
            Files.copy(AgentLaunch.jar(), context.resolve("agent.jar"));
            buildIn(context, dockerfile, name, Map.of("BASE", base));
            return name;
        } finally {
            PathUtils.deleteDirectory(scratch);
        }
    }

    private void buildIn(Path context, byte[] dockerfile, String name, Map<String, String> arguments)
            throws IOException {
        File file = Files.write(context.resolve("Dockerfile"), dockerfile).toFile();
        engine.await("build " + name, BUILD_TIMEOUT, () -> {
            var build = engine.client()
                    .buildImageCmd(file)
                    .withTags(Set.of(name))
                    .withNetworkMode("none")
                    .withForcerm(true);
            arguments.forEach(build::withBuildArg);
            return build.start().awaitImageId();
        });
    }

    InspectImageResponse fetch(String name) {
        return known.computeIfAbsent(
                name,
                key -> inspect(name)
                        .or(() -> {
                            ImagePull.of(name, engine, session::notice);
                            return inspect(name);
                        })
                        .orElseThrow(() -> new RuntimeFault("the image " + name + " is not there after its pull")));
    }

    Optional<InspectImageResponse> inspect(String name) {
        return engine.find("inspect the image " + name, docker -> docker.inspectImageCmd(name));
    }

    private static String digest(byte[]... parts) {
        return DigestUtils.sha256Hex(ArrayUtils.concat(parts)).substring(0, 12);
    }
}
