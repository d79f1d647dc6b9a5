package dev.throttlelab.diagnostic;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One finding, warning or error. Its JSON has the message too, for other programs; that is never read back.
 *
 * @param arguments numbers, text, booleans, nulls and other diagnostics, in the order that the code's template numbers
 *     them; or lists of these, which print with semicolons between them
 */
@JsonPropertyOrder({"code", "severity", "message", "arguments"})
public record Diagnostic(Code code, Severity severity, List<@Nullable Object> arguments) {
    private static final ObjectMapper NESTED = new ObjectMapper();

    /** An argument that is itself a diagnostic arrives from JSON as a map. */
    @JsonCreator
    static Diagnostic read(
            @JsonProperty("code") String code,
            @JsonProperty("severity") Severity severity,
            @JsonProperty("arguments") List<@Nullable Object> arguments) {
        arguments.replaceAll(Diagnostic::nested);
        return new Diagnostic(Code.of(code), severity, arguments);
    }

    private static @Nullable Object nested(@Nullable Object argument) {
        if (argument instanceof List<?> items) {
            return items.stream().map(Diagnostic::nested).toList();
        }
        return argument instanceof Map<?, ?> map && map.containsKey("code")
                ? NESTED.convertValue(map, Diagnostic.class)
                : argument;
    }

    /** The lowest and highest of the numbers that merged diagnostics had for one argument. */
    record Range(double low, double high) {}

    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public String message() {
        return MessageTemplate.fill(code.template(), arguments);
    }

    public static List<String> messages(List<Diagnostic> diagnostics) {
        return diagnostics.stream().map(Diagnostic::message).toList();
    }

    /** The messages of those with one severity. */
    public static List<String> messages(List<Diagnostic> diagnostics, Severity severity) {
        return diagnostics.stream()
                .filter(diagnostic -> diagnostic.severity == severity)
                .map(Diagnostic::message)
                .toList();
    }

    /** Equal for diagnostics that differ only in their numbers. */
    public Diagnostic withoutNumbers() {
        List<@Nullable Object> rest = new ArrayList<>(arguments);
        rest.replaceAll(argument -> argument instanceof Number || argument instanceof Range ? 0 : argument);
        return new Diagnostic(code, severity, rest);
    }

    /** Merges those that differ only in their numbers into one, which has a range in place of each such number. */
    public static List<Diagnostic> merge(List<Diagnostic> diagnostics) {
        Map<Diagnostic, Diagnostic> merged = new LinkedHashMap<>();
        diagnostics.forEach(each -> merged.merge(each.withoutNumbers(), each, Diagnostic::widen));
        return List.copyOf(merged.values());
    }

    private Diagnostic widen(Diagnostic other) {
        List<@Nullable Object> both = new ArrayList<>(arguments);
        for (int i = 0; i < both.size(); i++) {
            Range mine = rangeOf(arguments.get(i));
            Range theirs = rangeOf(other.arguments.get(i));
            if (mine != null && theirs != null && !mine.equals(theirs)) {
                both.set(i, new Range(Math.min(mine.low, theirs.low), Math.max(mine.high, theirs.high)));
            }
        }
        return new Diagnostic(code, severity, both);
    }

    static @Nullable Range rangeOf(@Nullable Object argument) {
        if (argument instanceof Number number) {
            return new Range(number.doubleValue(), number.doubleValue());
        }
        return argument instanceof Range range ? range : null;
    }
}
