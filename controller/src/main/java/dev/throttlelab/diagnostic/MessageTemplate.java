package dev.throttlelab.diagnostic;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.text.NumberFormats;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Fills in the templates of {@link Code}, which describes their syntax. */
final class MessageTemplate {
    private static final Pattern OPTIONAL = Pattern.compile("\\[([^]]*)]");
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\d+)(?:,([A-Za-z ]+))?}( CPUs)?");

    private MessageTemplate() {}

    static String fill(String template, List<@Nullable Object> arguments) {
        // A stored diagnostic lacks the arguments that its code has gained since.
        Function<MatchResult, @Nullable Object> argument = found -> {
            int index = Integer.parseInt(found.group(1));
            return index < arguments.size() ? arguments.get(index) : null;
        };
        String kept = OPTIONAL.matcher(template)
                .replaceAll(part ->
                        PLACEHOLDER.matcher(part.group(1)).results().allMatch(found -> isGiven(argument.apply(found)))
                                ? Matcher.quoteReplacement(part.group(1))
                                : "");
        return PLACEHOLDER
                .matcher(template.startsWith("[At ") ? StringUtils.capitalize(kept) : kept)
                .replaceAll(found -> {
                    String text = format(argument.apply(found), requireNonNullElse(found.group(2), "brief"));
                    return Matcher.quoteReplacement(found.group(3) == null ? text : NumberFormats.cpus(text));
                });
    }

    private static boolean isGiven(@Nullable Object argument) {
        return argument != null && !argument.equals(false);
    }

    private static String format(@Nullable Object argument, String style) {
        if (argument instanceof Diagnostic part) {
            return part.message().lines().findFirst().orElse("");
        } else if (argument instanceof List<?> items) {
            return items.stream().map(item -> format(item, style)).collect(Collectors.joining("; "));
        }
        Diagnostic.Range range = Diagnostic.rangeOf(argument);
        if (range == null) {
            return argument instanceof Boolean ? "" : Objects.toString(argument, "none");
        }
        String low = number(range.low(), style);
        String high = number(range.high(), style);
        String unit = StringUtils.stripStart(high, "0123456789.,-");
        if (low.equals(high)) {
            return low;
        }
        return (low.endsWith(unit) ? low.substring(0, low.length() - unit.length()) : low) + "–" + high;
    }

    private static String number(double value, String style) {
        return switch (style) {
            case "brief" -> NumberFormats.brief(value);
            case "plain" -> NumberFormats.plain(value);
            case "millis" -> NumberFormats.millis(value);
            case "percent" -> NumberFormats.percent(value);
            case "count" -> NumberFormats.count(Math.round(value));
            default -> NumberFormats.count(Math.round(value), style);
        };
    }
}
