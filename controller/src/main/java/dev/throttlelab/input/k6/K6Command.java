package dev.throttlelab.input.k6;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.throttlelab.plan.Secrets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** How k6 is called, and how its errors are read. */
public final class K6Command {
    public static final String MISSING = "the command 'k6' does not work here; install k6 1.0 or later on the PATH:"
            + " https://grafana.com/docs/k6/latest/set-up/install-k6/";

    static final ObjectMapper JSON = new ObjectMapper();

    private static final int MAX_ERROR_CHARS = 400;

    /** Begins each line of a stack trace. */
    private static final String FRAME = "\tat ";

    /** JavaScript's own kinds of error, and that of k6's modules. */
    private static final Pattern KIND = Pattern.compile(
            "^(?:Uncaught \\(in promise\\) )?((?:Go|Type|Reference|Syntax|Range|URI|Eval|Aggregate)?Error)\\b");

    private static final Pattern PLACE =
            Pattern.compile("\n" + FRAME + ".*file://\\S*/([\\w.-]+\\.[cm]?[jt]s:\\d+:\\d+)");

    /** What k6 says when it gives up on a script. */
    private static final Pattern ENDING =
            Pattern.compile("^(?:(?:setup|teardown)\\(\\) execution timed out|test aborted)");

    private K6Command() {}

    /**
     * In the script's folder, with this process's variables but for k6's own, which would override the script's options.
     * k6 opens no API port, reports no usage, and downloads no build of itself.
     */
    public static ProcessBuilder of(Path script, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder("k6", "--address=", "--log-format=json", "--quiet");
        builder.command().addAll(List.of(arguments));
        builder.environment().keySet().removeIf(name -> name.startsWith("K6_"));
        builder.environment().putAll(Map.of("K6_NO_USAGE_REPORT", "true", "K6_AUTO_EXTENSION_RESOLUTION", "false"));
        return builder.directory(script.resolveSibling("").toFile());
    }

    /** The error in a line of k6's log, with the place in the script. What the script itself logs is not one. */
    public static Optional<String> error(String line) {
        try {
            JsonNode entry = JSON.readTree(line);
            if (!entry.path("level").asText().equals("error")
                    || entry.path("source").asText().equals("console")) {
                return Optional.empty();
            }
            return Optional.of(entry.path("msg").asText());
        } catch (JsonProcessingException notLogged) {
            return Optional.of(line);
        }
    }

    /**
     * The kind and place of an error of a running script. Its message is left out, since it may hold anything that the
     * script has read or been sent, and nothing tells which of that is secret.
     */
    public static String withoutMessage(String error) {
        Matcher ending = ENDING.matcher(error);
        Matcher kind = KIND.matcher(error);
        Matcher place = PLACE.matcher(error);
        return (ending.find() ? ending.group() : kind.find() ? kind.group(1) : "an error")
                + (place.find() ? " at " + place.group(1) : "") + "; run the script with k6 to see its message";
    }

    /** An error in reading a script, for the terminal: on one line, without variables' values or URLs' paths and queries. */
    static String shown(String error, Secrets variables) {
        String text = variables
                .redact(error)
                .replaceAll("(https?://)(?:[^/\\s]*@)?([^/\\s\"?]+)[^\\s\"]*", "$1$2")
                .replaceAll("file://\\S*/", "");
        String place = text.lines()
                .filter(line -> line.startsWith(FRAME) && !line.endsWith("(native)"))
                .findFirst()
                .orElse("");
        String message = StringUtils.abbreviate(StringUtils.substringBefore(text, "\n" + FRAME), MAX_ERROR_CHARS);
        return StringUtils.normalizeSpace(message + place);
    }
}
