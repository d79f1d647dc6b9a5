package dev.throttlelab.analysis.trial;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** The settings of a cell that choose its image. Cells that agree in them should run the same one. */
public record NamedImage(Map<String, String> settings) {
    /** A stack's files may give each cell another image. */
    private static final Pattern KEYS =
            Pattern.compile("target\\.(image|compose|manifests|service|profiles|env_files|variables\\..*)");

    public static NamedImage of(Map<String, String> cellSettings) {
        Map<String, String> naming = new HashMap<>(cellSettings);
        naming.keySet().removeIf(key -> !KEYS.matcher(key).matches());
        return new NamedImage(naming);
    }

    /** How a message calls it. */
    public String name() {
        return settings.getOrDefault("target.image", settings.isEmpty() ? "the agent's image" : "the stack's files");
    }
}
