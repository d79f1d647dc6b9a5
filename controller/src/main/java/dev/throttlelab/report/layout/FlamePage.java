package dev.throttlelab.report.layout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.analysis.profile.CountedStack;
import dev.throttlelab.report.document.Block;
import dev.throttlelab.stats.Aggregates;
import dev.throttlelab.text.TerminalText;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import one.convert.Arguments;
import one.convert.CallStack;
import one.convert.FlameGraph;
import one.convert.Frame;
import org.apache.commons.lang3.StringUtils;

/** A flame graph as a page of its own, written by async-profiler's converter. */
record FlamePage(String html) {
    static final int MAX_LENGTH = 150_000;

    /** Narrower frames, as a share of the width, are left out. This doubles until the page is short enough. */
    private static final double MIN_WIDTH = 0.002;

    private static final int MAX_NAME = 200;
    private static final String DATA = "const cpool = [";
    private static final Pattern SCRIPT = Pattern.compile("(?s)<script>(.*?)</script>");
    private static final Pattern STYLE = Pattern.compile("(?s)<style>(.*?)</style>");
    private static final Pattern STYLE_ATTRIBUTE = Pattern.compile("<[^<>]* style='([^']*)'");
    private static final Pattern HEIGHT = Pattern.compile("#canvas \\{[^}]*height: (\\d+)px");

    static FlamePage of(Block.Flame flame) {
        for (double width = MIN_WIDTH; ; width *= 2) {
            String page = write(flame, width);
            if (page.length() <= MAX_LENGTH) {
                return new FlamePage(page);
            }
        }
    }

    Stream<String> scripts() {
        return all(SCRIPT);
    }

    Stream<String> styles() {
        return Stream.concat(all(STYLE), all(STYLE_ATTRIBUTE));
    }

    /** Of the graph, in pixels. */
    int height() {
        return all(HEIGHT).mapToInt(Integer::parseInt).findFirst().orElseThrow();
    }

    private Stream<String> all(Pattern part) {
        return part.matcher(html).results().map(found -> found.group(1));
    }

    private static String write(Block.Flame flame, double minWidth) {
        Arguments arguments = new Arguments();
        arguments.title = "&nbsp;";
        arguments.inverted = true;
        arguments.highlight = flame.marked() == null ? null : exactly(shown(flame.marked()));
        Branch own = new Branch(new FlameGraph(arguments), flame.stacks());
        Branch base = new Branch(new FlameGraph(arguments), requireNonNullElse(flame.base(), List.of()));
        add(own, base, new CallStack(), 0, minWidth * own.samples());
        if (flame.base() != null) {
            own.graph.diff(base.graph);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        own.graph.dump(new PrintStream(bytes, true, UTF_8));
        String page = bytes.toString(UTF_8).replace("\r\n", "\n");
        // The converter puts names in a script's strings, where a "<" could end the script. Its own data has none
        // elsewhere.
        int from = page.indexOf(DATA);
        int to = page.lastIndexOf("</script>");
        return page.substring(0, from) + page.substring(from, to).replace("<", "\\x3c") + page.substring(to);
    }

    /** Stacks that agree before some depth, and the graph that they go into. */
    private record Branch(FlameGraph graph, List<CountedStack> stacks) {
        /** By their frame at that depth, or none where they end. */
        Map<List<String>, List<CountedStack>> split(int depth) {
            return Aggregates.groupBy(
                    stacks,
                    stack -> stack.frames()
                            .subList(depth, Math.min(depth + 1, stack.frames().size())));
        }

        long samples() {
            return Aggregates.sumOf(stacks, CountedStack::samples);
        }
    }

    /**
     * Counts narrow frames as their callers' own time, on both sides alike. The converter would leave them out too, but still
     * write their names.
     */
    private static void add(Branch own, Branch base, CallStack path, int depth, double minSamples) {
        Map<List<String>, List<CountedStack>> before = base.split(depth);
        long ownLeft = own.samples();
        long baseLeft = base.samples();
        for (Map.Entry<List<String>, List<CountedStack>> called :
                own.split(depth).entrySet()) {
            Branch next = new Branch(own.graph, called.getValue());
            if (!called.getKey().isEmpty() && next.samples() >= minSamples) {
                Branch nextBase = new Branch(base.graph, before.getOrDefault(called.getKey(), List.of()));
                path.push(shown(called.getKey().get(0)), Frame.TYPE_NATIVE);
                add(next, nextBase, path, depth + 1, minSamples);
                path.pop();
                ownLeft -= next.samples();
                baseLeft -= nextBase.samples();
            }
        }
        own.graph.addSample(path, ownLeft);
        if (baseLeft > 0) {
            base.graph.addSample(path, baseLeft);
        }
    }

    private static String shown(String name) {
        return TerminalText.line(StringUtils.abbreviate(StringUtils.defaultIfEmpty(name, " "), MAX_NAME));
    }

    /** A regular expression for the page's search. */
    private static String exactly(String name) {
        return name.chars()
                .mapToObj(letter -> String.format(Locale.ROOT, "\\u%04x", letter))
                .collect(Collectors.joining("", "^", "$"));
    }
}
