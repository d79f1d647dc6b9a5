package dev.throttlelab.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.MustacheFactory;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;

/** The templates, styles and scripts that pages are made of, read once from the class path. */
final class Assets {
    private static final String HOME = "dev/throttlelab/report/html/";
    private static final String D3 = "META-INF/resources/webjars/d3/7.9.0/";
    private static final MustacheFactory TEMPLATES = new DefaultMustacheFactory(HOME + "templates");

    static final String LIBRARY = read(D3 + "dist/d3.min.js");
    static final String LICENCE = read(D3 + "LICENSE");
    static final String STYLES = join("styles/", ".css", "theme", "page", "tables", "charts");
    static final String SCRIPTS =
            "\"use strict\";\n" + join("scripts/", ".js", "marks", "axes", "plot", "rows", "episode", "sort", "page");

    /** Lets exactly the code above run, and lets nothing be fetched. */
    static final String POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src "
            + hash(STYLES) + "; script-src " + hash(LIBRARY) + " " + hash(SCRIPTS);

    private Assets() {}

    static String fill(String template, Object scope) {
        return TEMPLATES
                .compile(template + ".mustache")
                .execute(new StringWriter(), scope)
                .toString();
    }

    private static String join(String folder, String suffix, String... names) {
        return Stream.of(names).map(name -> read(HOME + folder + name + suffix)).collect(Collectors.joining("\n"));
    }

    /** A browser hashes a script after it has normalised line ends, so a checkout's own must not reach the page. */
    private static String read(String resource) {
        try {
            return IOUtils.resourceToString("/" + resource, UTF_8).replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String hash(String text) {
        return "'sha256-" + Base64.getEncoder().encodeToString(DigestUtils.sha256(text)) + "'";
    }
}
