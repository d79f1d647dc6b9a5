package dev.throttlelab.plan;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.agent.lab.Lab;
import dev.throttlelab.agent.lab.LabSetting;
import dev.throttlelab.agent.lab.Labs;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the keys under {@code lab} by what each registered lab declares, so that a new lab needs nothing here. */
final class LabSettings {
    static final Shape<String> KIND = Shape.of(
            Shape.Form.SINGLE,
            Shapes.STRING,
            kind -> Shapes.choose(kind, Labs.all().stream().map(Lab::kind).toList()),
            kind -> kind);

    /** Gives a setting's name the spelling that its lab has for it. */
    static final Shape<String> NAME = Shape.of(
            Shape.Form.SINGLE,
            Shapes.STRING,
            name -> Spelling.among(
                            name,
                            Labs.all().stream()
                                    .flatMap(lab -> names(lab).stream())
                                    .toList())
                    .orElse(name),
            name -> name);

    private static final Pattern MULTIPLE = Pattern.compile("(.*[0-9]) *[x×]");

    private LabSettings() {}

    /** Replaces a cell's unread lab settings with their values, and adds the lab's defaults. */
    static void resolve(Settings cell, Reading reading) {
        Lab lab = Labs.named(cell.text(Keys.LAB_KIND.name())).orElse(null);
        if (lab == null) {
            return;
        }
        List<String> known = names(lab);
        for (String name : cell.namesUnder("lab")) {
            if (!name.equals("kind") && !known.contains(name)) {
                reading.problems()
                        .add(
                                cell.origin(Keys.LAB_SETTING.named(name)),
                                "the " + lab.kind() + " lab has no setting " + Problems.quote(name) + "; "
                                        + (known.isEmpty() ? "remove it" : Spelling.advice(name, known)));
            }
        }
        for (LabSetting setting : lab.settings()) {
            Key<Node> key = Keys.LAB_SETTING.named(setting.name());
            Node node = cell.find(key);
            if (node == null && setting.fallback() != null) {
                node = Node.Scalar.of(setting.fallback(), Origin.DEFAULT);
            }
            if (node != null) {
                cell.put(key.name(), reading.read(key.name(), shapeOf(setting), node));
            }
        }
    }

    /** The lab of a resolved cell. Settings that no lab of this version declares keep their text. */
    static Target.Lab target(Settings cell) {
        Map<String, String> settings = new LinkedHashMap<>();
        for (String name : cell.namesUnder("lab")) {
            Value<?> value = requireNonNull(cell.value("lab." + name));
            if (!name.equals("kind") && value.typed() != null) {
                settings.put(
                        name,
                        value.typed() instanceof Duration time
                                ? Long.toString(time.toNanos())
                                : value.typed() instanceof Long number ? number.toString() : value.text());
            }
        }
        return new Target.Lab(cell.text(Keys.LAB_KIND.name()), Collections.unmodifiableMap(settings));
    }

    /** The shape of a full key, if it is a setting of this cell's lab. */
    static Optional<Shape<?>> shape(Settings cell, String key) {
        return Labs.named(cell.text(Keys.LAB_KIND.name())).stream()
                .flatMap(lab -> lab.settings().stream())
                .filter(setting -> key.equals("lab." + setting.name()))
                .findFirst()
                .map(LabSettings::shapeOf);
    }

    private static List<String> names(Lab lab) {
        return lab.settings().stream().map(LabSetting::name).toList();
    }

    private static Shape<?> shapeOf(LabSetting setting) {
        Shape<?> shape = switch (setting.type()) {
            case INTEGER -> Shapes.whole(setting.min(), setting.max());
            case THREADS ->
                Shape.<String>of(Shape.Form.SINGLE, Shapes.NUMBER, text -> threads(text, setting), text -> text);
            case DURATION -> Shapes.duration(Duration.ofNanos(setting.min()), Duration.ofNanos(setting.max()));
            case SIZE -> Shapes.size(setting.min(), setting.max());
            case CHOICE -> Shapes.choice(setting.choices());
        };
        return setting.fallback() == null ? shape.or("none", "auto") : shape;
    }

    private static String threads(String text, LabSetting setting) {
        Matcher multiple = MULTIPLE.matcher(Spelling.plain(text));
        return multiple.matches()
                ? Numbers.whole(multiple.group(1), 1, setting.max()) + "x"
                : Long.toString(Numbers.whole(text, setting.min(), setting.max()));
    }
}
