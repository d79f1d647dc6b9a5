package dev.throttlelab.input.compose;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.plan.ComposeSource;
import dev.throttlelab.plan.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Finds the values of a project's variables, so that they can be kept out of what Compose and the containers say. */
final class ComposeSecrets {
    /** These say where the user is, and hiding them would garble every path. */
    private static final Set<String> PLACES =
            Set.of("PWD", "OLDPWD", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "COMPOSE_PROJECT_NAME");

    /** Hiding such a value would garble exit codes, ports and words of our own. */
    private static final Pattern COMMONPLACE = Pattern.compile("(?i).{0,2}|[0-9.]{1,5}|true|false|yes|off|none");

    private static final Pattern ASSIGNMENT = Pattern.compile("(?m)^(?:export )?\\s*([\\w.-]+)=(.*)$");

    private ComposeSecrets() {}

    /** {@code variables} is what {@code config --environment} printed: all that the files could have used. */
    static Secrets of(ComposeSource source, JsonNode model, String variables) {
        Set<String> texts = new HashSet<>();
        collectTexts(model, texts);
        Map<String, String> hidden = new HashMap<>();
        assignments(variables).forEach((name, value) -> {
            // A secret may name its variable, and has no value in the model.
            if (!PLACES.contains(name)
                    && (texts.contains(name) || texts.stream().anyMatch(text -> text.contains(value)))) {
                hide(hidden, name, value);
            }
        });
        for (JsonNode service : model.path("services")) {
            service.path("environment")
                    .forEachEntry(
                            (name, value) -> hide(hidden, name, value.asText("").replace("$$", "$")));
        }
        // A service's name is in every report anyway.
        model.path("services").fieldNames().forEachRemaining(hidden::remove);
        // The same project in another checkout is the same project.
        String name = model.path("name").asText();
        String portable = model.toString()
                .replace(source.folder().toString(), ".")
                .replace('"' + name + '_', "\"_")
                .replace("\"name\":\"" + name + '"', "");
        return new Secrets(hidden, Map.of("the Compose project", portable));
    }

    /** For a project that Compose cannot read, and so cannot say the variables of. */
    static String hideIn(String complaint, ComposeSource source) {
        Map<String, String> hidden = new HashMap<>();
        source.environment().forEach((name, value) -> {
            if (!PLACES.contains(name)) {
                hide(hidden, name, value);
            }
        });
        for (Path file : source.envFiles().isEmpty() ? List.of(source.folder().resolve(".env")) : source.envFiles()) {
            try {
                assignments(new String(Files.readAllBytes(file), UTF_8))
                        .forEach((name, value) -> hide(hidden, name, StringUtils.strip(value, "\"' ")));
            } catch (IOException unread) {
                // Compose has not read it either.
            }
        }
        // Of an env file that it cannot parse, Compose quotes the line.
        return new Secrets(hidden, Map.of())
                .redact(complaint.replaceAll(
                        "(line [0-9]+: )(?:unexpected character|unterminated quoted|key cannot).*",
                        "$1it is not NAME=value"));
    }

    private static void hide(Map<String, String> hidden, String name, String value) {
        if (!COMMONPLACE.matcher(value).matches()) {
            hidden.putIfAbsent(value, "${" + name + "}");
        }
    }

    private static Map<String, String> assignments(String lines) {
        Map<String, String> values = new HashMap<>();
        ASSIGNMENT.matcher(lines).results().forEach(found -> values.put(found.group(1), found.group(2)));
        return values;
    }

    private static void collectTexts(JsonNode node, Set<String> texts) {
        if (node.isTextual()) {
            texts.add(node.asText().replace("$$", "$"));
        }
        node.forEach(child -> collectTexts(child, texts));
    }
}
