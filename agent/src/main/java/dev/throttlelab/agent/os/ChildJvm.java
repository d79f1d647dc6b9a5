package dev.throttlelab.agent.os;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts programs where there may be none but the JVM itself, as in the agent's image. */
public final class ChildJvm {
    private ChildJvm() {}

    /** The command line of another JVM, on this JVM's own {@code java} and class path. */
    public static List<String> command(List<String> jvmOptions, Class<?> main, String... args) {
        List<String> command = new ArrayList<>();
        command.add(java());
        command.add("--enable-native-access=ALL-UNNAMED");
        // Whatever told this JVM where it may write, and where JNA's library is, holds for the child too.
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.startsWith("-Djna.") || option.startsWith("-Djava.io.tmpdir="))
                .forEach(command::add);
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(List.of(args));
        return List.copyOf(command);
    }

    /** The path of this JVM's own {@code java}. */
    public static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }
}
