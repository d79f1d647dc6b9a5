package dev.throttlelab.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites lists of requests for readers. A run stores them as {@code [{method=GET, name=home, path=/}]}, a form that
 * cannot change because comparisons match settings by their text.
 */
public final class RequestLists {
    /** One request, with the bracket or comma before it. Its keys are sorted. */
    private static final Pattern REQUEST = Pattern.compile(
            "(?<start>\\[|, )\\{(?<before>.*?)(?:, )?method=(?<method>[A-Z]+)(?<between>.*?), path=(?<path>\\S*?)"
                    + "(?<after>(?:, [a-z].*?)?)\\}(?:\\]|(?=, \\{))");

    private RequestLists() {}

    /** The text with each stored request in it written as {@code GET / (name=home)}. */
    public static String readable(String text) {
        Matcher request = REQUEST.matcher(text);
        return request.replaceAll(match -> {
            String options = request.group("before") + request.group("between") + request.group("after");
            return Matcher.quoteReplacement((request.group("start").equals("[") ? "" : "; ")
                    + request.group("method") + " " + request.group("path")
                    + (options.isEmpty() ? "" : " (" + options.replaceFirst("^, ", "") + ")"));
        });
    }
}
