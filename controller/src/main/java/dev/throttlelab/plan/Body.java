package dev.throttlelab.plan;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a request sends: text, or in Base64 a file that is not text.
 *
 * @param isJson whether it was written as a map or list
 */
record Body(@Nullable Text text, @Nullable String binary, boolean isJson) {
    private static final Pattern JSON_NUMBER = Pattern.compile("-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?");

    static final Shape<Body> WRITTEN = new Shape<>(Shape.Form.LIST, Map.of(), (name, node, reading) -> {
        Text text = node instanceof Node.Scalar scalar
                ? reading.variables().secret(Templates.tidy(scalar.text()))
                : json(node, reading);
        return Value.of(new Body(text, null, !(node instanceof Node.Scalar)), text.shown(), node);
    });

    static final Shape<Body> FROM_FILE = new Shape<>(Shape.Form.SINGLE, Shapes.STRING, (name, node, reading) -> {
        String path = reading.text(node);
        InputFile file = reading.file(path);
        Body body = file.exactText()
                .map(text -> new Body(Text.plain(Templates.tidy(text)), null, false))
                .orElseGet(() -> new Body(null, file.base64(), false));
        return Value.of(body, file.label(path), node);
    });

    private static Text json(Node node, Reading reading) {
        if (node instanceof Node.Sequence list) {
            return join(list.items().stream().map(item -> json(item, reading)).toList(), "[", ",", "]");
        }
        if (node instanceof Node.Mapping map) {
            List<Text> members = Spelling.inForce(map, UnaryOperator.identity(), reading.problems()).stream()
                    .map(field ->
                            join(List.of(string(field.name(), reading), json(field.value(), reading)), "", ":", ""))
                    .toList();
            return join(members, "{", ",", "}");
        }
        Node.Scalar scalar = (Node.Scalar) node;
        if (scalar.isNull()) {
            return Text.plain("null");
        }
        if (scalar.plain() && scalar.text().matches("(?i)true|false")) {
            return Text.plain(scalar.text().toLowerCase(Locale.ROOT));
        }
        return scalar.plain() && JSON_NUMBER.matcher(scalar.text()).matches()
                ? Text.plain(scalar.text())
                : string(scalar.text(), reading);
    }

    private static Text string(String written, Reading reading) {
        Text text = reading.variables().secret(Templates.tidy(written));
        Text escaped = new Text(escape(text.shown()), escape(text.value()));
        if (!text.value().equals(text.shown()) && !escaped.value().equals(text.value())) {
            reading.variables().hide(escaped.value(), escaped.shown());
        }
        return join(List.of(escaped), "\"", "", "\"");
    }

    private static String escape(String text) {
        return new String(JsonStringEncoder.getInstance().quoteAsString(text));
    }

    private static Text join(List<Text> parts, String open, String between, String close) {
        return new Text(
                parts.stream().map(Text::shown).collect(Collectors.joining(between, open, close)),
                parts.stream().map(Text::value).collect(Collectors.joining(between, open, close)));
    }
}
