package dev.throttlelab.plan.parse;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.load.LoadProfile;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.Keys.OfRequest;
import dev.throttlelab.plan.parse.keys.TargetUrl;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.VariableExpander;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names cells, and makes them from stored settings or from one another. */
public final class Cells {
    /** Keys whose stored text is a digest or a summary, from which the value cannot be rebuilt. */
    private static final Set<String> NOT_RESTORABLE = Stream.of(
                    Keys.SETUP, Keys.VALUES, Keys.MOUNTS, Keys.SERVICE_MOUNTS, Keys.TLS_CA, Keys.TLS_CERT, Keys.TLS_KEY)
            .map(Key::name)
            .collect(Collectors.toUnmodifiableSet());

    /** The end of one entry in the stored text of {@code load.requests}, whose keys are in alphabetical order. */
    private static final Pattern STORED_REQUEST =
            Pattern.compile("(?s)method=(\\S+), (?:name=(.*?), )?path=(.+?), weight=([^}]+)}");

    private static final Pattern PLAIN_NUMBER =
            Pattern.compile("0|-?[1-9][0-9]{0,17}|-?(0|[1-9][0-9]{0,8})\\.[0-9]{0,16}[1-9]");

    private Cells() {}

    /**
     * Rebuilds a cell without its plan's files or environment. Its schedules are those of the original. Its requests
     * have no headers or bodies, and it has no setup, values, mounts or secrets, so it cannot be run.
     */
    public static Cell restore(String id, Map<String, Object> params, Map<String, String> settings) {
        ParseContext context = ParseContext.ofStored();
        TargetKind kind = TargetKind.of(settings.keySet()).orElse(TargetKind.BUILT_IN);
        Cell cell = CellBuilder.cell(
                Defaults.complete(read(settings), kind, context),
                Map.of(),
                kind,
                context.folder(),
                new RequestBuilder(Map.of()));
        return new Cell(id, params, settings, cell.services(), cell.contention(), cell.load());
    }

    /** The shape of a stored cell's load. It is empty for a replay, so that a report does not depend on the log. */
    public static Optional<LoadProfile> profile(Map<String, String> settings) {
        Map<String, String> load = new HashMap<>(settings);
        load.keySet().removeIf(name -> !name.startsWith("load."));
        return load.containsKey(Keys.REPLAY.name()) ? Optional.empty() : Optional.of(LoadShapes.profile(read(load)));
    }

    /** The cell with one {@code limits} or {@code load} value changed, which also becomes one of its params. */
    public static Cell with(Cell cell, String key, String value) {
        Cell changed = withSetting(cell, key, value);
        Map<String, Object> params = new LinkedHashMap<>(cell.params());
        params.put(key, param(key, requireNonNull(changed.settings().get(key))));
        String id = id(
                shortNames(List.copyOf(params.keySet())),
                name -> changed.settings().getOrDefault(name, String.valueOf(params.get(name))));
        return changed.named(id, Collections.unmodifiableMap(params));
    }

    /** The cell with one {@code limits} or {@code load} value changed, under the same id and params. */
    public static Cell withSetting(Cell cell, String key, String value) {
        Key<?> known = Keys.PLAN.key(key);
        if (known == null || !known.takesAxis() || !key.matches("limits\\.\\w+|load\\.(?!tls|path)\\w+")) {
            throw new IllegalArgumentException(key + " is not a single value of limits or load");
        }
        Map<String, String> settings = new LinkedHashMap<>(cell.settings());
        settings.put(key, read(Map.of(key, value)).text(key));
        Settings values = read(settings);
        Load load = cell.load();
        boolean ofLimits = key.startsWith("limits.");
        return new Cell(
                cell.id(),
                cell.params(),
                Collections.unmodifiableMap(settings),
                (ofLimits ? cell.withLimits(Service.TARGET, CellBuilder.limits(values)) : cell).services(),
                cell.contention(),
                ofLimits ? load : CellBuilder.load(values, load.tls(), load.setup(), load.values(), load.requests()));
    }

    /** Each axis with the shortest ending of its key that no other axis shares. */
    static Map<String, String> shortNames(List<String> axes) {
        Map<String, String> names = new LinkedHashMap<>();
        for (String axis : axes) {
            // A variable's name may hold dots, and is kept whole.
            int env = axis.indexOf(".env.");
            int cut = env < 0 ? axis.lastIndexOf('.') : env + ".env".length();
            while (cut > 0 && isShared(axis.substring(cut), axes)) {
                cut = axis.lastIndexOf('.', cut - 1);
            }
            names.put(axis, axis.substring(cut + 1));
        }
        return names;
    }

    static String id(Map<String, String> shortNames, UnaryOperator<String> textOf) {
        StringJoiner id = new StringJoiner(",").setEmptyValue("all");
        shortNames.forEach((axis, name) -> id.add(name + "=" + textOf.apply(axis)));
        return id.toString();
    }

    /** A number gets the type that it has when read back from JSON. A cpuset stays text even if it is one digit. */
    static Object param(String key, String text) {
        if (key.equals(Keys.CPUSET.name()) || !PLAIN_NUMBER.matcher(text).matches()) {
            return text;
        }
        if (text.contains(".")) {
            return Double.valueOf(text);
        }
        long number = Long.parseLong(text);
        return number == (int) number ? (Object) (int) number : number;
    }

    private static boolean isShared(String ending, List<String> axes) {
        return axes.stream().filter(axis -> axis.endsWith(ending)).count() > 1;
    }

    private static Settings read(Map<String, String> texts) {
        ParseContext context = ParseContext.ofStored();
        Settings settings = new Settings();
        texts.forEach((name, text) -> {
            // A setting that only a later version knows has no key, and is skipped.
            Key<?> key = Keys.PLAN.find(name);
            YamlNode node = new YamlNode.Scalar(text, false, false, new SourceLocation("settings", 0));
            if (name.equals(Keys.LAB_KIND.name())) {
                settings.put(name, ParsedValue.of(text, text, node));
            } else if (Defaults.SUMMARIZED.stream()
                    .anyMatch(section -> section.name().equals(name))) {
                settings.put(name, ParsedValue.of(!text.equals("none"), text, node));
            } else if (name.equals(Keys.REQUESTS.name())) {
                settings.put(name, ParsedValue.of(storedRequests(text), text, node));
            } else if (key != null && !NOT_RESTORABLE.contains(key.name())) {
                settings.put(
                        name,
                        VariableExpander.holdsVariable(text) && !name.equals(Keys.REPLAY.name())
                                ? unexpanded(key, text)
                                : context.read(name, key.type(), node));
            }
        });
        if (!context.problems().isEmpty()) {
            throw context.problems().refusal();
        }
        return settings;
    }

    /** Stored text that may have a variable. That need not have the form which its key asks for, and then stands for itself. */
    private static ParsedValue<?> unexpanded(Key<?> key, String text) {
        try {
            return key.type().parse(text);
        } catch (BadPlanException e) {
            if (!VariableExpander.holdsVariable(text)) {
                throw e;
            }
            Object typed = key.name().equals(Keys.URL.name())
                    ? TargetUrl.unexpanded(text)
                    : key.type().form() == ValueType.Form.LIST ? List.of(text) : text;
            return new ParsedValue<>(typed, text, SourceLocation.DEFAULT, false);
        }
    }

    private static List<Settings> storedRequests(String text) {
        List<Key<?>> groups = List.of(OfRequest.METHOD, OfRequest.NAME, OfRequest.PATH, OfRequest.WEIGHT);
        return STORED_REQUEST
                .matcher(text)
                .results()
                .map(match -> {
                    Settings request = new Settings();
                    for (int i = 0; i < groups.size(); i++) {
                        if (match.group(i + 1) != null) {
                            request.put(groups.get(i).name(), unexpanded(groups.get(i), match.group(i + 1)));
                        }
                    }
                    return request;
                })
                .toList();
    }
}
