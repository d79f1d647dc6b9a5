package dev.throttlelab.plan.parse;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.LabKeys;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.keys.ReplayParser;
import dev.throttlelab.plan.parse.keys.ResourceKeys;
import dev.throttlelab.plan.parse.keys.TargetKeys;
import dev.throttlelab.plan.parse.keys.TargetUrl;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import java.util.List;
import java.util.stream.Collectors;

/** Adds the defaults to the settings that a plan wrote for a cell. */
final class Defaults {
    /** Sections that may be off, and whose own text, when they are on, lists the values of their keys. */
    static final List<Key<Boolean>> SUMMARIZED = List.of(TargetKeys.NEIGHBOR, ResourceKeys.CONTENTION);

    private Defaults() {}

    static Settings complete(Settings written, TargetKind kind, ParseContext context) {
        Settings cell = written.copy();

        TargetUrl url = cell.find(TargetKeys.URL);
        boolean tls = isOn(cell, LoadKeys.TLS, url != null && url.isHttps());
        cell.fillFrom(
                Keys.PLAN.defaults(),
                name -> Key.isCellSetting(name)
                        && requireNonNull(Keys.PLAN.key(name)).kinds().contains(kind));
        LoadShapes.removeUnusedDefaults(cell);
        ReplayParser.fixPart(cell);
        GrpcSection.complete(cell);
        JourneySection.lengthenDefaultWarmup(cell);
        summarize(cell, isOn(written, TargetKeys.NEIGHBOR, false), TargetKeys.NEIGHBOR, List.of("threads", "nice"));
        summarize(
                cell,
                isOn(written, ResourceKeys.CONTENTION, false),
                ResourceKeys.CONTENTION,
                List.of("threads", "request"));
        if (tls) {
            SourceLocation origin = cell.origin(
                    LoadKeys.TLS, LoadKeys.TLS_CA, LoadKeys.TLS_CERT, LoadKeys.TLS_INSECURE, LoadKeys.TLS_SERVER_NAME);
            cell.put(LoadKeys.TLS.name(), new ParsedValue<>(true, "true", origin, false));
        } else {
            cell.removeUnder(LoadKeys.TLS.name());
        }
        if (kind == TargetKind.LAB) {
            LabKeys.resolve(cell, context);
        } else if (url == null
                && cell.value(LoadKeys.REQUESTS.name()) == null
                && !cell.isWritten(LoadKeys.JOURNEYS)
                && !cell.isWritten(LoadKeys.REPLAY)) {
            cell.putIfAbsent(LoadKeys.PATH.name(), new ParsedValue<>("/", "/", SourceLocation.DEFAULT, false));
        }
        K6Rules.removeUnusedDefaults(cell);
        return cell;
    }

    private static void summarize(Settings cell, boolean on, Key<Boolean> section, List<String> keys) {
        if (on) {
            String text = keys.stream()
                    .map(key -> key + ":" + cell.text(section.name() + "." + key))
                    .collect(Collectors.joining(" "));
            cell.put(section.name(), new ParsedValue<>(true, text, cell.origin(section), false));
        } else {
            cell.removeUnder(section.name());
        }
    }

    /** A section such as {@code load.tls} is on if it is set to true, or is not set itself but has a key set. */
    private static boolean isOn(Settings cell, Key<Boolean> section, boolean otherwise) {
        return cell.value(section.name()) != null
                ? cell.isOn(section)
                : otherwise || !cell.namesUnder(section.name()).isEmpty();
    }
}
