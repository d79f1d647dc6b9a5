package dev.throttlelab.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.MustacheFactory;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
        try (InputStream in = Assets.class.getResourceAsStream("/" + resource)) {
            byte[] bytes =
                    requireNonNull(in, resource + " is not on the class path").readAllBytes();
            return new String(bytes, UTF_8).replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String hash(String text) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
            return "'sha256-" + Base64.getEncoder().encodeToString(digest) + "'";
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
