package dev.throttlelab.starter;

import dev.throttlelab.runtime.ImageConfig;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The image or the command of a plan, before it is printed. */
final class TargetDraft {
    final String name;

    /** Empty for a process on this machine. */
    final String image;

    /** For a process, what it inherits. */
    final ImageConfig config;

    final Map<String, String> env = new LinkedHashMap<>();
    List<String> entrypoint = List.of();
    List<String> command = List.of();
    String workdir = "";

    TargetDraft(String name, String image, ImageConfig config) {
        this.name = name;
        this.image = image;
        this.config = config;
    }

    /** The entrypoint and the command that will run, on a line each. */
    String commandLine() {
        return String.join(" ", effectiveEntrypoint()) + "\n" + String.join(" ", effectiveCommand());
    }

    /** The environment that the process gets. */
    Map<String, String> wholeEnv() {
        Map<String, String> whole = new LinkedHashMap<>(config.env());
        whole.putAll(env);
        return whole;
    }

    List<String> effectiveEntrypoint() {
        return entrypoint.isEmpty() ? config.entrypoint() : entrypoint;
    }

    /** Replacing an image's entrypoint discards its command too. */
    List<String> effectiveCommand() {
        return command.isEmpty() && entrypoint.isEmpty() ? config.command() : command;
    }
}
