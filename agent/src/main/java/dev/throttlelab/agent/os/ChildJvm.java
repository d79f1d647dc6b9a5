package dev.throttlelab.agent.os;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts a second JVM, which is the only program that the agent's image is sure to have. */
public final class ChildJvm {
    private ChildJvm() {}

    /** A builder for {@link #command}, whose errors go to this process's standard error. */
    public static ProcessBuilder builder(List<String> jvmOptions, Class<?> main, String... args) {
        return new ProcessBuilder(command(jvmOptions, main, args)).redirectError(ProcessBuilder.Redirect.INHERIT);
    }

    /** The command line of another JVM, on this JVM's own {@code java} and class path. */
    public static List<String> command(List<String> jvmOptions, Class<?> main, String... args) {
        List<String> command = new ArrayList<>();
        command.add(java());
        command.add("--enable-native-access=ALL-UNNAMED");
        // The child needs the same temporary folder and the same JNA library.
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
