package dev.throttlelab.starter;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.throttlelab.runtime.ImageConfig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** What a Dockerfile says about an image that has not been built yet. Build arguments are not filled in. */
final class Dockerfile {
    private static final Pattern INSTRUCTION =
            Pattern.compile("(?im)^\\h*(FROM|EXPOSE|ENV|ENTRYPOINT|CMD)\\h+(.*?)\\h*$");
    private static final Pattern ASSIGNMENT = Pattern.compile("(?:^(\\w+)\\h+(.*)|(\\w+)=(\"[^\"]*\"|'[^']*'|\\S*))");

    private final List<String> bases = new ArrayList<>();
    private final List<Integer> ports = new ArrayList<>();
    private final Map<String, String> env = new LinkedHashMap<>();
    private List<String> entrypoint = List.of();
    private List<String> command = List.of();
    private String stage = "";

    private Dockerfile() {}

    /** Reads up to the end of the stage {@code target}, or with an empty one to the end. */
    static void read(Path file, String target, ContainerDraft into) {
        Dockerfile image = new Dockerfile();
        String text = ConfigNode.content(file).replaceAll("(?m)^\\h*#.*\\R", "").replaceAll("\\\\\\h*\\R", " ");
        for (MatchResult line : INSTRUCTION.matcher(text).results().toList()) {
            String instruction = line.group(1).toUpperCase(Locale.ROOT);
            if (instruction.equals("FROM") && !target.isEmpty() && target.equalsIgnoreCase(image.stage)) {
                break;
            }
            image.apply(instruction, line.group(2));
        }
        into.baseImages = image.bases;
        into.config = new ImageConfig(image.ports, image.entrypoint, image.command, image.env, "/", path -> "");
    }

    private void apply(String instruction, String rest) {
        switch (instruction) {
            case "FROM" -> startStage(rest.replaceFirst("--\\S+\\h+", "").split("\\h+", -1));
            case "EXPOSE" ->
                Stream.of(rest.split("\\h+", -1))
                        .filter(port -> port.matches("\\d{1,5}(/tcp)?"))
                        .forEach(port -> ports.add(Integer.valueOf(port.replace("/tcp", ""))));
            case "ENV" ->
                ASSIGNMENT.matcher(rest).results().forEach(found -> {
                    int name = found.group(1) == null ? 3 : 1;
                    env.put(found.group(name), StringUtils.strip(found.group(name + 1), "\"'"));
                });
            case "ENTRYPOINT" -> entrypoint = words(rest);
            default -> command = words(rest);
        }
    }

    private void startStage(String[] from) {
        if (!from[0].equalsIgnoreCase(stage)) {
            ports.clear();
            env.clear();
            entrypoint = List.of();
            command = List.of();
        }
        bases.add(0, from[0]);
        stage = from.length > 2 ? from[2] : "";
    }

    /** As in Docker, whatever is not a JSON array is a shell command. */
    private static List<String> words(String text) {
        try {
            return List.of(new ObjectMapper().readValue(text, String[].class));
        } catch (JsonProcessingException shellForm) {
            return List.of("/bin/sh", "-c", text);
        }
    }
}
