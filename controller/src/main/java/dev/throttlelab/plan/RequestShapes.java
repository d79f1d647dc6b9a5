package dev.throttlelab.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.plan.Shape.Form;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The shapes of what goes into an HTTP request. */
final class RequestShapes {
    static final String TOKEN = "[\\w!#$%&'*+.^`|~-]+";

    private static final Pattern TO_ENCODE =
            Pattern.compile(Templates.PLACE.pattern() + "|%(?!\\p{XDigit}{2})|[^\\w%/?:@!$&'()*+,;=.~\\[\\]-]");
    private static final Pattern RANGE = Pattern.compile("([-+]?[0-9][0-9_,]*) *(?:\\.\\.\\.?) *([-+]?[0-9][0-9_,]*)");
    private static final long RANGE_BOUND = 1_000_000_000_000_000_000L;

    static final Shape<String> PATH = Shape.of(Form.SINGLE, Shapes.STRING, RequestShapes::path, path -> path);
    static final Shape<String> METHOD = Shape.<String>of(
                    Form.SINGLE, Shapes.STRING, method -> method.toUpperCase(Locale.ROOT), method -> method)
            .where(method -> method.matches(TOKEN) && !method.equals("CONNECT"), "a method such as GET or POST");
    static final Shape<String> HTTP_VERSION =
            Shape.of(Form.SINGLE, Shapes.NUMBER, RequestShapes::version, version -> version);
    static final Shape<String> HEADER_NAME = Shapes.matching(
                    TOKEN, "a header's name, such as Content-Type, with no spaces or colon")
            .where(
                    name -> !name.matches("(?i)content-length|transfer-encoding"),
                    "no such header, since the driver frames the body itself");

    static final Shape<Text> HEADER_VALUE = new Shape<>(Form.SINGLE, Shapes.SCALAR, (name, node, reading) -> {
        Text text = reading.variables()
                .secret(Templates.tidy(Reading.scalar(node).text().strip()));
        if (!Templates.PLACE.matcher(text.value()).replaceAll("").matches("[\\t -~]*")) {
            throw new BadPlanException(Problems.quote(text.shown())
                    + " holds a line break or a character outside ASCII; remove or encode it");
        }
        return Value.of(text, text.shown(), node);
    });

    static final Shape<String> AUTHORITIES = new Shape<>(Form.SINGLE, Shapes.STRING, (name, node, reading) -> {
        String path = reading.text(node);
        InputFile file = reading.file(path);
        String pem = file.text(path);
        if (!holdsCertificate(pem)) {
            throw new BadPlanException(
                    path + " holds no certificate that can be read; give a PEM file, with -----BEGIN CERTIFICATE-----");
        }
        return Value.of(pem, file.label(path), node);
    });

    static final Shape<Load.Values> VALUES = new Shape<>(
            Form.LIST,
            Shape.anyOf(List.of(
                    Shapes.STRING,
                    Shape.arrayOf(Shapes.SCALAR),
                    Map.of(
                            "type",
                            "object",
                            "properties",
                            Map.of("file", Shapes.STRING),
                            "additionalProperties",
                            false))),
            (name, node, reading) -> values(node, reading));

    private RequestShapes() {}

    /** A path as it goes on the wire, but for its {@code {{name}}} places. What is encoded already stays as it is. */
    static String path(String written) {
        if (!written.startsWith("/")) {
            throw new BadPlanException(
                    written.contains("://")
                            ? "takes a path, not a URL; write the part from the slash after the host"
                            : Problems.quote(written) + " is not a path; start it with a slash");
        }
        return TO_ENCODE
                .matcher(written)
                .replaceAll(found -> found.group(1) != null
                        ? "{{$1}}"
                        : HexFormat.of()
                                .withPrefix("%")
                                .withUpperCase()
                                .formatHex(found.group().getBytes(UTF_8)));
    }

    private static String version(String text) {
        return switch (Spelling.fold(text).replaceFirst("^h(ttp/?)?", "").replace(',', '.')) {
            case "1.1" -> "1.1";
            case "2", "2.0", "2c" -> "2";
            default ->
                throw new BadPlanException(
                        Problems.quote(text) + " is not a version that the driver speaks; write 1.1 or 2");
        };
    }

    private static boolean holdsCertificate(String pem) {
        int start = pem.indexOf("-----BEGIN CERTIFICATE-----");
        try {
            return start >= 0
                    && CertificateFactory.getInstance("X.509")
                                    .generateCertificate(new ByteArrayInputStream(
                                            pem.substring(start).getBytes(UTF_8)))
                            != null;
        } catch (CertificateException e) {
            return false;
        }
    }

    private static Value<Load.Values> values(Node node, Reading reading) {
        if (node instanceof Node.Sequence list) {
            List<String> choices = list.items().stream()
                    .map(item -> reading.variables().open(Reading.scalar(item).text()))
                    .toList();
            if (choices.size() == 1 && RANGE.matcher(choices.get(0)).matches()) {
                throw new BadPlanException(
                        "in a list " + choices.get(0) + " would be sent as it stands; write a range without brackets");
            }
            return choices(choices, choices.toString(), node);
        }
        if (node instanceof Node.Mapping map) {
            if (map.fields().size() != 1
                    || !Spelling.fold(map.fields().get(0).name()).equals("file")) {
                throw new BadPlanException(
                        "is not a source of values; write a range such as 1..100, a list, or {file: ids.txt}");
            }
            return lines(reading.text(map.fields().get(0).value()), node, reading);
        }
        String text = reading.text(node).strip();
        Matcher range = RANGE.matcher(Spelling.plain(text));
        if (range.matches()) {
            long first = Numbers.whole(range.group(1), -RANGE_BOUND, RANGE_BOUND);
            long last = Numbers.whole(range.group(2), first, RANGE_BOUND);
            return Value.of(new Load.Values(first, last, List.of()), first + ".." + last, node);
        }
        if (!Files.exists(reading.resolve(text))) {
            throw new BadPlanException("there is no file " + reading.resolve(text)
                    + "; write a file's path, a range such as 1..100, or a list such as [a, b]");
        }
        return lines(text, node, reading);
    }

    private static Value<Load.Values> lines(String path, Node node, Reading reading) {
        InputFile file = reading.file(path);
        return choices(
                file.text(path)
                        .lines()
                        .map(String::strip)
                        .filter(line -> !line.isEmpty())
                        .toList(),
                file.label(path),
                node);
    }

    private static Value<Load.Values> choices(List<String> choices, String text, Node node) {
        if (choices.isEmpty()) {
            throw new BadPlanException("has no values to draw from; give at least one");
        }
        return Value.of(new Load.Values(0, 0, choices), text, node);
    }
}
