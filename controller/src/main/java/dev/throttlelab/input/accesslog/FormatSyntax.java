package dev.throttlelab.input.accesslog;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.input.accesslog.Field.Role;
import dev.throttlelab.input.accesslog.LogOptions.Stamp;
import dev.throttlelab.input.accesslog.LogOptions.Unit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** How each server writes a field in a format, and what its fields mean. */
enum FormatSyntax {
    ENVOY("%(?<name>[A-Z][A-Z_]{2,})(?:\\((?<argument>[^)]*)\\))?(?::\\d+)?%") {
        @Override
        Field field(Matcher variable) {
            String name = variable.group();
            String argument = requireNonNullElse(variable.group("argument"), "");
            String header = argument.toUpperCase(Locale.ROOT);
            return switch (variable.group("name")) {
                case "START_TIME", "START_TIME_LOCAL" -> Field.time(name, Stamp.ARRIVAL, 0, spacesIn(argument));
                case "DURATION" -> Field.duration(name, Unit.MS, 0);
                case "RESPONSE_CODE" -> Field.of(name, Role.STATUS);
                case "PATH" -> Field.of(name, Role.PATH);
                case "REQ_WITHOUT_QUERY" -> header.endsWith(":PATH") ? Field.of(name, Role.PATH) : Field.text(name);
                case "QUERY_PARAMS" -> Field.of(name, Role.QUERY);
                case "REQ", "REQUEST_HEADER" ->
                    header.endsWith(":METHOD")
                            ? Field.of(name, Role.METHOD)
                            : header.endsWith(":PATH") ? Field.of(name, Role.TARGET) : Field.text(name);
                default -> Field.of(name, Role.OTHER);
            };
        }
    },

    /** Its variables may also have any of the {@link FieldNames}, so it can describe the log of any program. */
    NGINX("\\$(?:\\{(?<braced>\\w+)}|(?<name>\\w+))") {
        @Override
        Field field(Matcher variable) {
            String name = requireNonNullElse(variable.group("name"), variable.group("braced"));
            if (name.equals("remote_user") || name.matches("(http|sent_http|cookie)_.*|request_body")) {
                return Field.text("$" + name);
            }
            return FieldNames.field(name).named("$" + name);
        }
    },

    /** {@code %t} and {@code %Tt} are not read: on a reused connection they start when the previous response ended. */
    HAPROXY("%(?:\\{(?<flags>[-+,A-Za-z]*)})?(?:(?<name>[A-Za-z]+)|\\[[^]]*])") {
        @Override
        Field field(Matcher variable) {
            String name = requireNonNullElse(variable.group("name"), "");
            String shown = "%" + name;
            return switch (name) {
                case "tr" -> Field.time(shown, Stamp.ARRIVAL, 0, 0);
                case "trg", "trl" -> Field.time(shown, Stamp.ARRIVAL, 1, 1);
                case "Ta" -> Field.duration(shown, Unit.MS, 0);
                case "r" -> Field.of(shown, Role.REQUEST);
                case "HM" -> Field.of(shown, Role.METHOD);
                case "HU" -> Field.of(shown, Role.TARGET);
                case "HP", "HPO" -> Field.of(shown, Role.PATH);
                case "HQ" -> Field.of(shown, Role.QUERY);
                case "ST" -> Field.of(shown, Role.STATUS);
                case "hr", "hs", "" -> Field.text(shown);
                default -> Field.of(shown, Role.OTHER);
            };
        }

        /** Captured headers are left out with their spaces where there are none, and a flag adds quotes. */
        @Override
        String spelledOut(String format) {
            return format.replace("%hr %hs ", "%hr").replaceAll("%\\{[^}]*\\+Q[^}]*}([A-Za-z]+|\\[[^]]*])", "\"%$1\"");
        }
    },

    APACHE("%[<>]?(?:!?\\d{3}(?:,\\d{3})*)?(?:\\{(?<argument>[^}]*)})?[<>]?(?<name>\\^t[io]|\\^FB|[A-Za-z])") {
        @Override
        Field field(Matcher variable) {
            String name = variable.group();
            String argument = requireNonNullElse(variable.group("argument"), "");
            return switch (variable.group("name")) {
                case "t" -> time(name, argument);
                case "D" -> Field.duration(name, Unit.US, 0);
                case "T" -> {
                    Unit unit = requireNonNullElse(LoggedDuration.unit(argument.toLowerCase(Locale.ROOT)), Unit.S);
                    yield Field.duration(name, unit, (int) unit.micros);
                }
                case "r" -> Field.of(name, Role.REQUEST);
                case "m" -> Field.of(name, Role.METHOD);
                case "U" -> Field.of(name, Role.PATH);
                case "q" -> Field.of(name, Role.QUERY);
                case "s" -> Field.of(name, Role.STATUS).ranked(name.contains(">") ? 0 : 1);
                case "u", "i", "o", "e", "n", "C" -> Field.text(name);
                default -> Field.of(name, Role.OTHER);
            };
        }

        private Field time(String name, String argument) {
            Stamp stamp = argument.startsWith("end:") ? Stamp.COMPLETION : Stamp.ARRIVAL;
            String pattern = argument.replaceFirst("^(begin|end):", "");
            if (pattern.matches("[mu]sec_frac|%z")) {
                return Field.of(name, Role.OTHER);
            }
            boolean precise = pattern.matches("[mu]sec|.*_frac.*");
            return Field.time(name, stamp, precise ? 0 : 1, pattern.isEmpty() ? 1 : spacesIn(pattern));
        }

        /** A plain time brings its own brackets, and one that is written in pieces becomes one field. */
        @Override
        String spelledOut(String format) {
            return format.replace("%t", "[%t]")
                    .replaceAll("}t([.,])%\\{(?:begin:|end:)?([mu]sec_frac)}t", "$1$2}t")
                    .replaceAll("}t( ?)%\\{(?:begin:|end:)?%z}t", "$1%z}t");
        }
    };

    private static final Pattern ONLY_HAPROXY = Pattern.compile("%(ci|tr|ST|Ta|Tt|HM|HU)\\b|%\\{\\+Q}");

    @SuppressWarnings("ImmutableEnumChecker") // A pattern cannot be changed.
    final Pattern variable;

    FormatSyntax(String variable) {
        this.variable = Pattern.compile(variable);
    }

    /** The meaning of what {@link #variable} has just found. */
    abstract Field field(Matcher variable);

    /** The format with all that the server adds to a line, or leaves out of it, written in. */
    String spelledOut(String format) {
        return format;
    }

    static FormatSyntax of(String format) {
        // First, since its %HPO%HQ has the form of a variable of Envoy's.
        if (ONLY_HAPROXY.matcher(format).find()) {
            return HAPROXY;
        }
        if (ENVOY.variable.matcher(format).find()) {
            return ENVOY;
        }
        return NGINX.variable.matcher(format).find() ? NGINX : APACHE;
    }

    private static int spacesIn(String pattern) {
        return StringUtils.countMatches(pattern, ' ');
    }
}
