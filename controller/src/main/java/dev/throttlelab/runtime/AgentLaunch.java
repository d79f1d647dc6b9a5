package dev.throttlelab.runtime;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.lab.LabKind;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.ProfileOrder;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Target;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** How each role of the agent is started, the same on every runtime. */
public record AgentLaunch(List<String> jvmOptions, String role, List<String> roleArguments) {
    /** The port of every agent that has a network of its own. */
    public static final int PORT = 7171;

    private static final List<String> COMMON_OPTIONS =
            List.of("-XX:-UsePerfData", "-XX:+ExitOnOutOfMemoryError", "-Dfile.encoding=UTF-8");

    /**
     * A driver and probe. The young generation is small and fixed, so pauses are short and memory is flat. Only a
     * {@code heavy} load needs the optimising compiler, which takes seconds of CPU time to finish.
     */
    public static AgentLaunch control(boolean heavy) {
        return new AgentLaunch(
                List.of(
                        "-XX:+UseSerialGC",
                        "-Xms48m",
                        "-Xmn24m",
                        "-Xmx768m",
                        "-XX:-ShrinkHeapInSteps",
                        "-XX:TieredStopAtLevel=" + (heavy ? 4 : 1)),
                "control",
                List.of());
    }

    /** The cell's built-in target or lab; empty for a target that is the user's. */
    public static Optional<AgentLaunch> of(Cell cell) {
        Target target = cell.target();
        if (target instanceof Target.BuiltIn builtIn) {
            // C2 would spend the quota for minutes, and the default collector would vary with the limit.
            List<String> options = new ArrayList<>(List.of(
                    "-XX:+UseSerialGC",
                    "-XX:TieredStopAtLevel=1",
                    "-XX:MaxRAMPercentage=50",
                    "-XX:NewSize=16m",
                    "-XX:MaxNewSize=16m"));
            if (builtIn.processors() != null) {
                options.add("-XX:ActiveProcessorCount=" + builtIn.processors());
            }
            if (cell.isProfiled()) {
                options.addAll(List.of(requireNonNull(ProfileOrder.ENVIRONMENT.get("JAVA_TOOL_OPTIONS"))
                        .split(" ", -1)));
            }
            return Optional.of(new AgentLaunch(options, "serve", List.of(Protocol.write(builtIn.serve()))));
        }
        if (target instanceof Target.Lab lab) {
            return LabKind.named(lab.kind())
                    .map(kind -> new AgentLaunch(kind.jvmOptions(lab.settings()), "lab", List.of()));
        }
        return Optional.empty();
    }

    /** The variables of a built-in target or a lab in a container, which exits when that driver is gone. */
    public static Map<String, String> targetEnvironment(String token, Endpoint driver) {
        return Map.of(Protocol.TOKEN_VARIABLE, token, Protocol.WATCHDOG_VARIABLE, driver.host() + ":" + driver.port());
    }

    /** The arguments of {@code java} inside the agent's image. */
    public List<String> inImage(int port) {
        return arguments("/agent.jar", "0.0.0.0", port);
    }

    /** The arguments of {@code java}. */
    public List<String> arguments(String jar, String host, int port) {
        return Stream.of(
                        COMMON_OPTIONS,
                        jvmOptions,
                        List.of("-jar", jar, role, host, Integer.toString(port)),
                        roleArguments)
                .flatMap(List::stream)
                .toList();
    }

    /** The agent's jar: beside the controller's own, or beside its classes in a build. */
    public static Path jar() {
        try {
            CodeSource controller = AgentLaunch.class.getProtectionDomain().getCodeSource();
            Path jar = Path.of(controller.getLocation().toURI()).resolveSibling("agent.jar");
            if (!Files.isRegularFile(jar)) {
                throw new RuntimeFault(jar + " is missing; build it with: mvn package");
            }
            return jar;
        } catch (URISyntaxException e) {
            throw new RuntimeFault("cannot find the folder that throttlelab runs from", e);
        }
    }
}
