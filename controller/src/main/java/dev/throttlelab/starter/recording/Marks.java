package dev.throttlelab.starter.recording;

import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Stands for variables and captures inside recorded text, until that is written as a plan. The marks are Unicode
 * non-characters, so that braces and dollars in the recording stay text.
 */
public final class Marks {
    private static final char RAW = '\uFDD0';
    private static final char ESCAPED = '\uFDD1';
    private static final char CAPTURE = '\uFDD2';
    private static final char END = '\uFDD3';
    private static final Pattern MARK = Pattern.compile("([" + RAW + "-" + CAPTURE + "])(\\w+)" + END);
    private static final Pattern LITERAL = Pattern.compile(MARK + "|[^" + RAW + "-" + END + "]+");
    private static final Pattern NO_TEXT = Pattern.compile("[\\x00\\x{FFFD}" + RAW + "-" + END + "]");

    private Marks() {}

    /** @param escaped whether the driver must escape the value for its place, which it does for {@code load.values} */
    static String variable(String name, boolean escaped) {
        return (escaped ? ESCAPED : RAW) + name + END;
    }

    static String capture(String name) {
        return CAPTURE + name + END;
    }

    static boolean in(String text) {
        return text.indexOf(END) >= 0;
    }

    /** Whether recorded content can stand in a plan. */
    static boolean isText(String recorded) {
        return !NO_TEXT.matcher(recorded).find();
    }

    /** Changes what is between the marks. */
    static String mapLiterals(String text, UnaryOperator<String> change) {
        return LITERAL.matcher(text)
                .replaceAll(part ->
                        Matcher.quoteReplacement(part.group(1) == null ? change.apply(part.group()) : part.group()));
    }

    static String withVariablesEscaped(String text) {
        return text.replace(RAW, ESCAPED);
    }

    /** The variables that the plan must list under {@code load.values}. */
    public static Stream<String> escapedVariables(String text) {
        return MARK.matcher(text)
                .results()
                .filter(mark -> mark.group(1).charAt(0) == ESCAPED)
                .map(mark -> mark.group(2));
    }

    /** For names and messages. */
    static String shown(String text) {
        return MARK.matcher(text).replaceAll("{$2}");
    }

    /** As a plan's path, header or body must have it. */
    public static String planText(String text) {
        String placeholders = MARK.matcher(text.replace("{{", "{{{{"))
                .replaceAll(mark -> mark.group(1).charAt(0) == RAW ? "$0" : "{{$2}}");
        return MARK.matcher(placeholders.replace("${", "$${")).replaceAll("\\${$2}");
    }
}
