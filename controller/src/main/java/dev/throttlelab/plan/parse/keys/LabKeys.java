package dev.throttlelab.plan.parse.keys;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.lab.LabKind;
import dev.throttlelab.api.lab.LabSetting;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.units.NumberParser;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the keys under {@code lab} by what each registered lab declares, so that a new lab needs nothing here. */
public final class LabKeys {
    private static final List<String> KINDS =
            Stream.of(LabKind.values()).map(LabKind::kind).toList();
    private static final List<String> SETTINGS =
            Stream.of(LabKind.values()).flatMap(lab -> names(lab).stream()).toList();

    static final ValueType<String> KIND = ValueType.ofWord(ValueTypes.STRING, kind -> ValueTypes.choose(kind, KINDS));

    /** Gives a setting's name its canonical spelling. */
    static final ValueType<String> NAME = ValueType.ofText(
            ValueTypes.STRING, name -> Spelling.match(name, SETTINGS).orElse(name));

    private static final Pattern MULTIPLE = Pattern.compile("(.*[0-9]) *[x×]");

    private LabKeys() {}

    /** Replaces a cell's unread lab settings with their values, and adds the lab's defaults. */
    public static void resolve(Settings cell, ParseContext context) {
        LabKind lab = LabKind.named(cell.text(Keys.LAB_KIND.name())).orElse(null);
        if (lab == null) {
            return;
        }
        List<String> known = names(lab);
        for (String name : cell.namesUnder("lab")) {
            if (!name.equals("kind") && !known.contains(name)) {
                context.report(
                        cell.origin(Keys.LAB_SETTING.named(name)),
                        "the " + lab.kind() + " lab has no setting " + Spelling.quote(name) + "; "
                                + (known.isEmpty() ? "remove it" : Spelling.suggest(name, known)));
            }
        }
        for (LabSetting setting : lab.settings()) {
            Key<YamlNode> key = Keys.LAB_SETTING.named(setting.name());
            YamlNode node = cell.find(key);
            if (node == null && setting.defaultText() != null) {
                node = YamlNode.Scalar.of(setting.defaultText(), SourceLocation.DEFAULT);
            }
            if (node != null) {
                cell.put(key.name(), context.read(key.name(), typeOf(setting), node));
            }
        }
    }

    /** The lab of a resolved cell.  */
    public static Target.Lab target(Settings cell) {
        Map<String, String> settings = new LinkedHashMap<>();
        for (String name : cell.namesUnder("lab")) {
            ParsedValue<?> value = requireNonNull(cell.value("lab." + name));
            if (!name.equals("kind") && value.typed() != null) {
                Object typed = value.typed() instanceof Duration time ? time.toNanos() : value.typed();
                settings.put(name, typed instanceof Long ? typed.toString() : value.text());
            }
        }
        return new Target.Lab(cell.text(Keys.LAB_KIND.name()), Collections.unmodifiableMap(settings));
    }

    /** The type of a full key, if it is a setting of this cell's lab. */
    public static Optional<ValueType<?>> type(Settings cell, String key) {
        return LabKind.named(cell.text(Keys.LAB_KIND.name())).stream()
                .flatMap(lab -> lab.settings().stream())
                .filter(setting -> key.equals("lab." + setting.name()))
                .findFirst()
                .map(LabKeys::typeOf);
    }

    private static List<String> names(LabKind lab) {
        return lab.settings().stream().map(LabSetting::name).toList();
    }

    private static ValueType<?> typeOf(LabSetting setting) {
        ValueType<?> type = switch (setting.type()) {
            case INTEGER -> ValueTypes.whole(setting.min(), setting.max());
            case THREADS -> ValueType.ofWord(ValueTypes.NUMBER, text -> threads(text, setting));
            case DURATION -> ValueTypes.duration(Duration.ofNanos(setting.min()), Duration.ofNanos(setting.max()));
            case SIZE -> ValueTypes.size(setting.min(), setting.max());
            case CHOICE -> ValueTypes.choice(setting.choices());
        };
        return setting.defaultText() == null ? type.or("none", "auto") : type;
    }

    private static String threads(String text, LabSetting setting) {
        Matcher multiple = MULTIPLE.matcher(Spelling.normalize(text));
        return multiple.matches()
                ? NumberParser.whole(multiple.group(1), 1, setting.max()) + "x"
                : Long.toString(NumberParser.whole(text, setting.min(), setting.max()));
    }
}
