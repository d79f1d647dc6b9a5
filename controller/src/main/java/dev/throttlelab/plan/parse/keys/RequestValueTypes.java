package dev.throttlelab.plan.parse.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueType.Form;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.units.NumberParser;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.InputFile;
import dev.throttlelab.plan.parse.yaml.YamlNode;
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
final class RequestValueTypes {
    static final String TOKEN = "[\\w!#$%&'*+.^`|~-]+";

    private static final Pattern TO_ENCODE =
            Pattern.compile(Placeholders.PLACE.pattern() + "|%(?!\\p{XDigit}{2})|[^\\w%/?:@!$&'()*+,;=.~\\[\\]-]");
    private static final Pattern RANGE = Pattern.compile("([-+]?[0-9][0-9_,]*) *(?:\\.\\.\\.?) *([-+]?[0-9][0-9_,]*)");
    private static final long RANGE_BOUND = 1_000_000_000_000_000_000L;

    static final ValueType<String> PATH =
            ValueType.of(Form.SINGLE, ValueTypes.STRING, RequestValueTypes::path, path -> path);
    static final ValueType<String> METHOD = ValueType.<String>of(
                    Form.SINGLE, ValueTypes.STRING, method -> method.toUpperCase(Locale.ROOT), method -> method)
            .where(method -> method.matches(TOKEN) && !method.equals("CONNECT"), "a method such as GET or POST");
    static final ValueType<String> HTTP_VERSION =
            ValueType.of(Form.SINGLE, ValueTypes.NUMBER, RequestValueTypes::version, version -> version);
    static final ValueType<String> HEADER_NAME = ValueTypes.matching(
                    TOKEN, "a header's name, such as Content-Type, with no spaces or colon")
            .where(
                    name -> !name.matches("(?i)content-length|transfer-encoding"),
                    "no such header, since the driver frames the body itself");

    static final ValueType<SecretText> HEADER_VALUE =
            new ValueType<>(Form.SINGLE, ValueTypes.SCALAR, (name, node, reading) -> {
                SecretText text = reading.variables()
                        .secret(Placeholders.tidy(
                                ParseContext.scalar(node).text().strip()));
                if (!Placeholders.PLACE.matcher(text.value()).replaceAll("").matches("[\\t -~]*")) {
                    throw new BadPlanException(Spelling.quote(text.shown())
                            + " holds a line break or a character outside ASCII; remove or encode it");
                }
                return ParsedValue.of(text, text.shown(), node);
            });

    static final ValueType<String> AUTHORITIES =
            new ValueType<>(Form.SINGLE, ValueTypes.STRING, (name, node, reading) -> {
                String path = reading.text(node);
                InputFile file = reading.file(path);
                String pem = file.text(path);
                if (!holdsCertificate(pem)) {
                    throw new BadPlanException(
                            path
                                    + " holds no certificate that can be read; give a PEM file, with -----BEGIN CERTIFICATE-----");
                }
                return ParsedValue.of(pem, file.label(path), node);
            });

    static final ValueType<LoadOrder.Values> VALUES = new ValueType<>(
            Form.LIST,
            ValueType.anyOf(List.of(
                    ValueTypes.STRING,
                    ValueType.arrayOf(ValueTypes.SCALAR),
                    Map.of(
                            "type",
                            "object",
                            "properties",
                            Map.of("file", ValueTypes.STRING),
                            "additionalProperties",
                            false))),
            (name, node, reading) -> values(node, reading));

    private RequestValueTypes() {}

    /** A path as it goes on the wire, but for its {@code {{name}}} places. What is encoded already stays as it is. */
    static String path(String written) {
        if (!written.startsWith("/")) {
            throw new BadPlanException(
                    written.contains("://")
                            ? "takes a path, not a URL; write the part from the slash after the host"
                            : Spelling.quote(written) + " is not a path; start it with a slash");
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
                        Spelling.quote(text) + " is not a version that the driver speaks; write 1.1 or 2");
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

    private static ParsedValue<LoadOrder.Values> values(YamlNode node, ParseContext reading) {
        if (node instanceof YamlNode.Sequence list) {
            List<String> choices = list.items().stream()
                    .map(item ->
                            reading.variables().open(ParseContext.scalar(item).text()))
                    .toList();
            if (choices.size() == 1 && RANGE.matcher(choices.get(0)).matches()) {
                throw new BadPlanException(
                        "in a list " + choices.get(0) + " would be sent as it stands; write a range without brackets");
            }
            return choices(choices, choices.toString(), node);
        }
        if (node instanceof YamlNode.Mapping map) {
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
            long first = NumberParser.whole(range.group(1), -RANGE_BOUND, RANGE_BOUND);
            long last = NumberParser.whole(range.group(2), first, RANGE_BOUND);
            return ParsedValue.of(new LoadOrder.Values(first, last, List.of()), first + ".." + last, node);
        }
        if (!Files.exists(reading.resolve(text))) {
            throw new BadPlanException("there is no file " + reading.resolve(text)
                    + "; write a file's path, a range such as 1..100, or a list such as [a, b]");
        }
        return lines(text, node, reading);
    }

    private static ParsedValue<LoadOrder.Values> lines(String path, YamlNode node, ParseContext reading) {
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

    private static ParsedValue<LoadOrder.Values> choices(List<String> choices, String text, YamlNode node) {
        if (choices.isEmpty()) {
            throw new BadPlanException("has no values to draw from; give at least one");
        }
        return ParsedValue.of(new LoadOrder.Values(0, 0, choices), text, node);
    }
}
