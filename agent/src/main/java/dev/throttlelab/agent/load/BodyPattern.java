package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URLDecoder;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds a value in a body or a header by a plan's regular expression, with a bound on the work. Any thread may use it. */
final class BodyPattern {
    /** A pattern that reads more than this, and a hundred times the body, is backtracking without end. */
    private static final long SPARE_READS = 20_000_000;

    private static final Pattern LONE_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");
    private static final Pattern REFERENCE =
            Pattern.compile("&(?:#([0-9]{1,6})|#[xX]([0-9a-fA-F]{1,5})|(amp|lt|gt|quot|apos));");
    private static final Map<String, Character> NAMED =
            Map.of("amp", '&', "lt", '<', "gt", '>', "quot", '"', "apos", '\'');

    private final Pattern pattern;

    BodyPattern(String regex) {
        pattern = Pattern.compile(regex);
    }

    /** The first group of the first match, or all of it without a group. In HTML and XML, character references are decoded. */
    @Nullable
    String find(ReceivedResponse response) throws ReceivedResponse.UnreadableBody {
        String value = firstGroup(response.text());
        String type = String.join(",", response.headers("Content-Type")).toLowerCase(Locale.ROOT);
        return value != null && (type.contains("html") || type.contains("xml"))
                ? REFERENCE.matcher(value).replaceAll(BodyPattern::character)
                : value;
    }

    /** The same with percent-escapes decoded, as a page's script reads a cookie or a part of a link. */
    @Nullable
    String findInHeader(String header) throws ReceivedResponse.UnreadableBody {
        String value = firstGroup(header);
        return value == null
                ? null
                : URLDecoder.decode(
                        LONE_PERCENT.matcher(value).replaceAll("%25").replace("+", "%2B"), UTF_8);
    }

    private @Nullable String firstGroup(String text) throws ReceivedResponse.UnreadableBody {
        Matcher matcher = pattern.matcher(new BoundedText(text));
        try {
            return matcher.find() ? matcher.group(Math.min(1, matcher.groupCount())) : null;
        } catch (TooMuchWork | StackOverflowError e) {
            throw new ReceivedResponse.UnreadableBody("takes too long to search with this pattern");
        }
    }

    private static String character(MatchResult reference) {
        int code = reference.group(1) != null
                ? Integer.parseInt(reference.group(1))
                : reference.group(2) != null
                        ? Integer.parseInt(reference.group(2), 16)
                        : requireNonNull(NAMED.get(reference.group(3)));
        return Matcher.quoteReplacement(Character.toString(code));
    }

    private static final class TooMuchWork extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private static final class BoundedText implements CharSequence {
        private final String text;
        private long readsLeft;

        BoundedText(String text) {
            this.text = text;
            this.readsLeft = SPARE_READS + 100L * text.length();
        }

        @Override
        public char charAt(int index) {
            if (--readsLeft < 0) {
                throw new TooMuchWork();
            }
            return text.charAt(index);
        }

        @Override
        public int length() {
            return text.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return text.subSequence(start, end);
        }

        @Override
        public String toString() {
            return text;
        }
    }
}
