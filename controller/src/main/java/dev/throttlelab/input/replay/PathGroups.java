package dev.throttlelab.input.replay;

import dev.throttlelab.api.load.ReplayLog;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/**
 * Names requests after the pattern of their path, such as {@code /items/{n}}. Names are stored in the run, so they have
 * no query string, and no part of a path that is rare in the log or looks like a key or a token.
 */
public final class PathGroups {
    /** A request, as the segments of its path. */
    public record Sample(String method, List<String> path) {
        public static Sample of(String method, String target) {
            return new Sample(method, segments(target));
        }
    }

    private static final int MAX_NAMES = 30;
    private static final int MAX_DEPTH = 10;

    /** More different words than this at one place in a path are values, such as user names, and not routes. */
    private static final int MAX_WORDS = 20;

    /** Unless a few common words have most of the requests: the others are then strays, as scanners send. */
    private static final double COMMON_SHARE = 0.01;

    private static final double MIN_COVERED_SHARE = 0.8;

    /** A word is rare if it has under this share of the requests, which is held between the two counts below. */
    private static final double RARE_SHARE = 0.05;

    private static final int MIN_RARE_COUNT = 5;
    private static final int MAX_RARE_COUNT = 20;
    private static final String DEEPER = "...";
    private static final int MAX_WORD_LENGTH = 32;
    private static final int MAX_WORD_DIGITS = 2;
    private static final int MIN_TOKEN_LENGTH = 16;
    private static final String ANY = "{name}";
    private static final Set<String> EXTENSIONS = Set.of(
            ".avif .css .gif .htm .html .ico .jpeg .jpg .js .json .map .mp4 .pdf .php .png .svg .txt .webp .woff2 .xml"
                    .split(" ", -1));

    /** The paths that share a pattern so far. */
    private static final class Node {
        final String method;
        final String pattern;
        final Map<String, Node> children = new HashMap<>();

        /** How many of the samples end here. */
        int samples;

        int group = -1;

        Node(String method, String pattern) {
            this.method = method;
            this.pattern = pattern;
        }
    }

    /** A segment, at its place in a path. */
    private record Word(int depth, String text) {}

    private final Map<Word, Integer> counts = new HashMap<>();
    private final double rareBelow;
    private final Map<String, Node> roots = new HashMap<>();
    private final Map<String, Integer> others = new HashMap<>();
    private final List<ReplayLog.Group> groups = new ArrayList<>();

    /** Gives names to the commonest patterns of the sample. */
    public PathGroups(List<Sample> sample) {
        for (Sample request : sample) {
            for (int depth = 0; depth < request.path.size(); depth++) {
                counts.merge(new Word(depth, request.path.get(depth)), 1, Integer::sum);
            }
        }
        rareBelow = Math.max(MIN_RARE_COUNT, Math.min(MAX_RARE_COUNT, RARE_SHARE * sample.size()));
        List<Node> nodes = new ArrayList<>();
        sample.stream()
                .collect(Collectors.groupingBy(Sample::method, Collectors.mapping(Sample::path, Collectors.toList())))
                .forEach((method, paths) -> roots.put(method, grow(new Node(method, ""), paths, 0, nodes)));
        nodes.stream()
                .filter(node -> node.samples > 0)
                .sorted(Comparator.comparingInt((Node node) -> -node.samples)
                        .thenComparing(node -> node.pattern)
                        .thenComparing(node -> node.method))
                .limit(MAX_NAMES)
                .forEach(node -> node.group = add(node.method, node.pattern));
    }

    /** The position of a request's group. One of no named pattern goes to its method's {@code other}. */
    public int groupOf(String method, String target) {
        Node node = roots.get(method);
        for (String segment : segments(target)) {
            if (node != null) {
                Node next = node.children.get(segment);
                node = next != null || segment.startsWith("{") ? next : node.children.get(ANY + extension(segment));
            }
        }
        return node != null && node.group >= 0 ? node.group : others.computeIfAbsent(method, key -> add(key, "other"));
    }

    public List<ReplayLog.Group> groups() {
        return List.copyOf(groups);
    }

    private int add(String method, String pattern) {
        groups.add(new ReplayLog.Group(method.equals("GET") ? pattern : method + " " + pattern, method));
        return groups.size() - 1;
    }

    private Node grow(Node node, List<List<String>> paths, int depth, List<Node> all) {
        all.add(node);
        List<List<String>> longer =
                paths.stream().filter(path -> path.size() > depth).toList();
        node.samples = paths.size() - longer.size();
        Set<String> routes = routes(longer.stream().map(path -> path.get(depth)).toList(), depth);
        longer.stream()
                .collect(Collectors.groupingBy(path -> {
                    String segment = path.get(depth);
                    return (routes.contains(segment) && !isRare(depth, segment)) || segment.startsWith("{")
                            ? segment
                            : ANY + extension(segment);
                }))
                .forEach((segment, below) -> node.children.put(
                        segment, grow(new Node(node.method, node.pattern + "/" + segment), below, depth + 1, all)));
        return node;
    }

    /** Nothing tells a rare route from a user's name or a one-time link. */
    private boolean isRare(int depth, String segment) {
        return !segment.isEmpty()
                && !segment.equals(DEEPER)
                && counts.getOrDefault(new Word(depth, segment), 0) < rareBelow;
    }

    /** The words at one place in a path that are kept as they are. A path's first word is usually a route. */
    private static Set<String> routes(List<String> segments, int depth) {
        Map<String, Long> words = segments.stream()
                .filter(segment -> !segment.startsWith("{"))
                .collect(Collectors.groupingBy(word -> word, Collectors.counting()));
        if (words.size() <= MAX_WORDS) {
            return words.keySet();
        }
        long all = words.values().stream().mapToLong(Long::longValue).sum();
        words.values().removeIf(count -> count < Math.max(2, COMMON_SHARE * all));
        long covered = words.values().stream().mapToLong(Long::longValue).sum();
        boolean few = words.size() <= (depth == 0 ? MAX_NAMES : MAX_WORDS);
        return few && (depth == 0 || covered >= MIN_COVERED_SHARE * all) ? words.keySet() : Set.of();
    }

    /** The segments of a target's path, with placeholders for numbers and keys. Deep paths end in {@code ...}. */
    private static List<String> segments(String target) {
        // The path ends where the query, the fragment or parameters such as ;jsessionid= begin.
        int end = StringUtils.indexOfAny(target, "?#;");
        String[] parts = (end < 0 ? target : target.substring(0, end)).split("/", MAX_DEPTH + 2);
        return IntStream.range(1, parts.length)
                .mapToObj(depth -> depth > MAX_DEPTH ? DEEPER : pattern(parts[depth]))
                .toList();
    }

    private static String pattern(String segment) {
        String extension = extension(segment);
        int length = segment.length() - extension.length();
        int digits = 0;
        int capitals = 0;
        boolean word = length <= MAX_WORD_LENGTH;
        for (int i = 0; i < length; i++) {
            char c = segment.charAt(i);
            if (c >= '0' && c <= '9') {
                digits++;
            } else if (c >= 'A' && c <= 'Z') {
                capitals++;
            } else {
                word &= (c >= 'a' && c <= 'z') || "-_.~:".indexOf(c) >= 0;
            }
        }
        if (digits > 0 && digits == length) {
            return "{n}" + extension;
        }
        boolean token = length >= MIN_TOKEN_LENGTH && (digits > 1 || 4 * capitals > length);
        return word && !token && digits <= MAX_WORD_DIGITS ? segment : "{id}" + extension;
    }

    private static String extension(String segment) {
        int dot = segment.lastIndexOf('.');
        return dot > 0 && EXTENSIONS.contains(segment.substring(dot)) ? segment.substring(dot) : "";
    }
}
