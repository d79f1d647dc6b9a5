package dev.throttlelab.runtime;

import dev.throttlelab.api.lab.LabKind;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.plan.Target;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** How each role of the agent is started, the same on every runtime. */
public record AgentLaunch(List<String> jvmOptions, String role, List<String> order) {
    /** The port of every agent that has a network of its own. */
    public static final int PORT = 7171;

    private static final List<String> COMMON =
            List.of("-XX:-UsePerfData", "-XX:+ExitOnOutOfMemoryError", "-Dfile.encoding=UTF-8");

    /** A driver and probe. The young generation is small and fixed, so pauses are short and memory is flat. */
    public static AgentLaunch control() {
        return new AgentLaunch(
                List.of("-XX:+UseSerialGC", "-Xms48m", "-Xmn24m", "-Xmx768m", "-XX:-ShrinkHeapInSteps"),
                "control",
                List.of());
    }

    /** The built-in target or a lab; empty for a target that is the user's. */
    public static Optional<AgentLaunch> of(Target target) {
        if (target instanceof Target.BuiltIn builtIn) {
            // The second compiler would spend the quota for minutes, and the collector would vary with the limit.
            List<String> options = new ArrayList<>(List.of(
                    "-XX:+UseSerialGC",
                    "-XX:TieredStopAtLevel=1",
                    "-XX:MaxRAMPercentage=50",
                    "-XX:NewSize=16m",
                    "-XX:MaxNewSize=16m"));
            if (builtIn.processors() != null) {
                options.add("-XX:ActiveProcessorCount=" + builtIn.processors());
            }
            return Optional.of(new AgentLaunch(options, "serve", List.of(Protocol.write(builtIn.serve()))));
        }
        if (target instanceof Target.Lab lab) {
            return LabKind.named(lab.kind())
                    .map(kind -> new AgentLaunch(kind.jvmOptions(lab.settings()), "lab", List.of()));
        }
        return Optional.empty();
    }

    /** What follows {@code java} inside the agent's image. */
    public List<String> inImage() {
        return inImage(PORT);
    }

    /** The same on another port, for an agent that shares its network. */
    public List<String> inImage(int port) {
        return arguments("/agent.jar", "0.0.0.0", port);
    }

    /** What follows {@code java}. */
    public List<String> arguments(String jar, String host, int port) {
        return Stream.of(COMMON, jvmOptions, List.of("-jar", jar, role, host, Integer.toString(port)), order)
                .flatMap(List::stream)
                .toList();
    }

    /** The agent's jar: beside the controller's own, or beside its classes in a build. */
    public static Path jar() {
        try {
            Path jar = Path.of(AgentLaunch.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .resolveSibling("agent.jar");
            if (!Files.isRegularFile(jar)) {
                throw new RuntimeFault(jar + " is missing; build it with: mvn package");
            }
            return jar;
        } catch (URISyntaxException e) {
            throw new RuntimeFault("cannot find the folder that throttlelab runs from", e);
        }
    }
}
