package dev.throttlelab.run.k6;

import dev.throttlelab.input.replay.PathGroups;
import dev.throttlelab.plan.Secrets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Names a script's requests by their {@code name} tag. Without one, k6 puts the URL there, which may hold a secret and
 * differ each time. Such a request is named after the pattern of its path, as a replayed one is.
 */
final class K6Names {
    private static final String OTHER = "other";

    private static final int MAX_TAGS = 50;
    private static final int MAX_TAG_LENGTH = 100;
    private static final int MAX_SAMPLES = 20_000;

    /** A URL, or what {@code http.url} makes of one that begins with a variable. */
    private static final Pattern URL =
            Pattern.compile("(?:\\w+://(?:[^/]*@)?(?<host>[^/?#]*)|\\$\\{})(?<path>[^?#]*).*", Pattern.DOTALL);

    private static final int MIN_TOKEN_LENGTH = 16;
    private static final Pattern WORD = Pattern.compile("[\\w.+=~-]{" + MIN_TOKEN_LENGTH + ",}");

    /** A long run of letters and digits in which they alternate, or the end of a UUID. */
    private static final Pattern TOKEN = Pattern.compile(
            "(?=\\p{Alnum}{" + MIN_TOKEN_LENGTH + "})\\p{Alnum}*\\d\\p{Alpha}+\\d|-\\p{XDigit}{4}-\\p{XDigit}{12}");

    /**
     * What k6 calls a request.
     *
     * @param text a path if there is a method, and otherwise a name
     */
    record Label(@Nullable String method, String text) {
        static Label named(String name) {
            return new Label(null, name);
        }

        static Label of(String method, String tag) {
            Matcher url = URL.matcher(tag);
            if (url.matches()) {
                return new Label(method, StringUtils.defaultIfEmpty(url.group("path"), "/"));
            }
            String name = tag.startsWith("/") ? StringUtils.substringBefore(tag, '?') : tag;
            return named(WORD.matcher(name).replaceAll(Label::unlessToken));
        }

        /** A script may build a name from what it was sent. */
        private static String unlessToken(MatchResult word) {
            return TOKEN.matcher(word.group()).find() ? "{id}" : word.group();
        }
    }

    private final PathGroups paths;
    private final Set<String> commonTags;
    private final Secrets variables;
    private final Map<Integer, String> groupNames = new HashMap<>();
    private final Map<String, String> shown = new HashMap<>();

    /** Takes the label of every request. */
    K6Names(List<Label> labels, Secrets variables) {
        this.variables = variables;
        List<PathGroups.Sample> samples = new ArrayList<>();
        for (int i = 0; i < labels.size(); i += 1 + labels.size() / MAX_SAMPLES) {
            Label label = labels.get(i);
            if (label.method != null) {
                samples.add(PathGroups.Sample.of(label.method, label.text));
            }
        }
        this.paths = new PathGroups(samples);
        this.commonTags = labels.stream()
                .filter(label -> label.method == null)
                .collect(Collectors.groupingBy(Label::text, Collectors.counting()))
                .entrySet()
                .stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
                .limit(MAX_TAGS)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** The host and port in a name tag; null if it is no URL, or leaves them open. */
    static @Nullable String authority(String tag) {
        Matcher url = URL.matcher(tag);
        String host = url.matches() ? url.group("host") : null;
        return host == null || host.contains("${}") ? null : host;
    }

    String of(Label label) {
        String name = label.method != null
                ? groupNames.computeIfAbsent(
                        paths.groupOf(label.method, label.text),
                        group -> paths.groups().get(group).name())
                : commonTags.contains(label.text) ? label.text : OTHER;
        return shown.computeIfAbsent(name, key -> StringUtils.abbreviate(variables.redact(key), MAX_TAG_LENGTH));
    }
}
