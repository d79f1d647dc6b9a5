package dev.throttlelab.report.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.MustacheFactory;
import dev.throttlelab.report.document.Block;
import dev.throttlelab.report.document.Block.Chart;
import dev.throttlelab.report.document.Block.Code;
import dev.throttlelab.report.document.Block.Column;
import dev.throttlelab.report.document.Block.Columns;
import dev.throttlelab.report.document.Block.Fold;
import dev.throttlelab.report.document.Block.HtmlOnly;
import dev.throttlelab.report.document.Block.Pairs;
import dev.throttlelab.report.document.Block.Section;
import dev.throttlelab.report.document.Block.Sentences;
import dev.throttlelab.report.document.Block.Table;
import dev.throttlelab.report.document.Block.Tone;
import dev.throttlelab.report.document.Content;
import dev.throttlelab.report.document.Document;
import dev.throttlelab.report.document.Drawing;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;

/** Lays a document out as one self-contained page. Each kind of block has a template, which escapes its text. */
public final class HtmlLayout {
    private static final String HOME = "dev/throttlelab/report/html/";
    private static final String D3 = "META-INF/resources/webjars/d3/7.9.0/";
    private static final MustacheFactory TEMPLATES = new DefaultMustacheFactory(HOME + "templates");
    private static final String LIBRARY = read(D3 + "dist/d3.min.js");
    private static final String STYLES = join("styles/", ".css", "theme", "page", "tables", "charts");
    private static final String SCRIPTS = "\"use strict\";\n"
            + join(
                    "scripts/",
                    ".js",
                    "marks",
                    "axes",
                    "plot",
                    "rows",
                    "shares",
                    "episode",
                    "lanes",
                    "flame",
                    "tables",
                    "page");

    /** Warnings and problems beyond this many are collapsed. */
    private static final int MAX_REMARKS = 8;

    /** Those of the page that is being laid out. */
    private final List<FlamePage> flames = new ArrayList<>();

    public String render(Document document) {
        flames.clear();
        String content = all(document.blocks(), 2);
        Map<String, String> assets =
                Map.of("policy", policy(), "styles", STYLES, "library", LIBRARY, "scripts", SCRIPTS);
        return fill(
                "page",
                document,
                assets,
                Map.of("licence", read(D3 + "LICENSE"), "content", content, "flames", !flames.isEmpty()));
    }

    /** Allows exactly the page's code to run, and nothing to be fetched. The frames of flame graphs inherit it. */
    private String policy() {
        return "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src "
                + (flames.isEmpty() ? "" : "'unsafe-hashes' ")
                + hashes(Stream.concat(Stream.of(STYLES), flames.stream().flatMap(FlamePage::styles)))
                + "; script-src "
                + hashes(Stream.concat(
                        Stream.of(LIBRARY, SCRIPTS), flames.stream().flatMap(FlamePage::scripts)));
    }

    private String all(List<Block> blocks, int level) {
        return blocks.stream().map(block -> one(block, level)).collect(Collectors.joining());
    }

    /** {@code level} is that of the next heading: 2 for {@code h2}. */
    private String one(Block block, int level) {
        if (block instanceof Section section) {
            return container("section", section, level, all(section.blocks(), level + 1));
        } else if (block instanceof Fold fold) {
            return container("fold", fold, level, all(fold.blocks(), level));
        } else if (block instanceof Columns columns) {
            return container("columns", columns, level, all(columns.blocks(), level));
        } else if (block instanceof HtmlOnly detail) {
            Content content = new Content();
            detail.writer().accept(content);
            return all(content.blocks(), level);
        } else if (block instanceof Code code) {
            return fill("code", code);
        } else if (block instanceof Chart chart) {
            return fill("chart", chart, Map.of("json", ChartJson.of(chart.drawing())));
        } else if (block instanceof Block.Flame flame) {
            FlamePage page = FlamePage.of(flame);
            flames.add(page);
            return one(new Chart(flame.caption(), new Drawing.Framed(page.html(), page.height())), level);
        } else if (block instanceof Sentences sentences && !sentences.items().isEmpty()) {
            return sentences(sentences.tone(), sentences.items());
        } else if (block instanceof Pairs pairs && !pairs.measured().isEmpty()) {
            return fill("pairs", pairs);
        } else if (block instanceof Table table && table.columns().size() > 1) {
            List<Map<String, Object>> headers =
                    table.columns().stream().map(HtmlLayout::header).toList();
            return fill("table", table, Map.of("headers", headers));
        }
        return "";
    }

    private static String container(String template, Block block, int level, String content) {
        return content.isEmpty() ? "" : fill(template, block, Map.of("level", level, "content", content));
    }

    private static String sentences(Tone tone, List<String> items) {
        int count = tone == Tone.WARNING || tone == Tone.PROBLEM ? Math.min(items.size(), MAX_REMARKS) : items.size();
        List<String> more = items.subList(count, items.size());
        String style = tone.name().toLowerCase(Locale.ROOT);
        return fill("sentences", Map.of("style", style, "shown", items.subList(0, count), "more", more));
    }

    private static Map<String, Object> header(Column column) {
        String[] lines = column.header().split("\n", 2);
        return Map.of("name", lines[0], "unit", lines.length > 1 ? lines[1] : "", "numeric", column.numeric());
    }

    private static String fill(String template, Object... scopes) {
        return TEMPLATES
                .compile(template + ".mustache")
                .execute(new StringWriter(), scopes)
                .toString();
    }

    private static String join(String folder, String suffix, String... names) {
        return Stream.of(names).map(name -> read(HOME + folder + name + suffix)).collect(Collectors.joining("\n"));
    }

    /** A browser normalises line ends before it hashes a script, so a checkout's CRLF must not reach the page. */
    private static String read(String resource) {
        try {
            return IOUtils.resourceToString("/" + resource, UTF_8).replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String hashes(Stream<String> texts) {
        return texts.distinct()
                .map(text -> "'sha256-" + Base64.getEncoder().encodeToString(DigestUtils.sha256(text)) + "'")
                .collect(Collectors.joining(" "));
    }
}
