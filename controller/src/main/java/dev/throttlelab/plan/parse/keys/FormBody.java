package dev.throttlelab.plan.parse.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.api.load.Placeholders;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.net.URLEncoder;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/** Writes a map as a browser posts a form. */
public final class FormBody {
    private static final Pattern TO_ENCODE = Pattern.compile(Placeholders.PATTERN.pattern() + "|\\W");

    private FormBody() {}

    /** Whether a request's {@code Content-Type} is that of a form. */
    public static boolean isAskedBy(Settings request) {
        return request.map(RequestKeys.HEADERS).entrySet().stream()
                .anyMatch(header -> header.getKey().equalsIgnoreCase("Content-Type")
                        && Strings.CI.startsWith(header.getValue().value(), "application/x-www-form-urlencoded"));
    }

    /** A list repeats its field. Null for what a form cannot hold. */
    static @Nullable SecretText of(YamlNode node, ParseContext context) {
        if (!(node instanceof YamlNode.Mapping map)) {
            return null;
        }
        StringJoiner shown = new StringJoiner("&");
        StringJoiner sent = new StringJoiner("&");
        for (YamlNode.Field field : context.problems().distinctFields(map, UnaryOperator.identity())) {
            for (YamlNode item :
                    field.value() instanceof YamlNode.Sequence list ? list.items() : List.of(field.value())) {
                if (!(item instanceof YamlNode.Scalar scalar)) {
                    return null;
                }
                SecretText name = context.variables().expandSecret(field.name());
                SecretText value = context.variables().expandSecret(scalar.isNull() ? "" : scalar.text());
                shown.add(name.shown() + "=" + value.shown());
                sent.add(encoded(name.value()) + "=" + encoded(value.value()));
            }
        }
        return new SecretText(shown.toString(), sent.toString());
    }

    /** A placeholder stays, since the driver encodes its value. */
    private static String encoded(String text) {
        return TO_ENCODE
                .matcher(text)
                .replaceAll(found -> found.group(1) != null
                        ? "{{$1}}"
                        : URLEncoder.encode(found.group().replace("{{{{", "{{"), UTF_8));
    }
}
