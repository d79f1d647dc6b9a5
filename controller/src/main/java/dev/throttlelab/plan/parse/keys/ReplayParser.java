package dev.throttlelab.plan.parse.keys;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.load.ReplayLog;
import dev.throttlelab.api.load.ReplayLogs;
import dev.throttlelab.input.accesslog.LogOptions;
import dev.throttlelab.input.replay.ReplayLogBuilder;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Replay;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.units.NumberParser;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads {@code load.replay}: a file's path, or a map that also says how to read and send it. */
public final class ReplayParser {
    private static final int MAX_METHODS = 16;

    private static final KeyTable TABLE = new KeyTable();
    private static final Key<String> FILE =
            TABLE.scope().key("file", ValueTypes.TEXT).help("An access log or CSV file, with or without gzip.");
    private static final Key<List<String>> METHODS = TABLE.scope()
            .key(
                    "methods",
                    RequestValueTypes.METHOD
                            .list()
                            .where(list -> !list.isEmpty() && list.size() <= MAX_METHODS, "1 to 16 methods"))
            .help("The methods to replay. Default: GET and HEAD.");
    /** Taken as written, since nginx's {@code ${name}} is no variable of the plan. */
    private static final ValueType<String> FORMAT_TEXT =
            new ValueType<>(ValueType.Form.SINGLE, ValueTypes.STRING, (name, node, context) -> {
                String text = ParseContext.scalar(node).text();
                return ParsedValue.of(text, text.strip().replaceAll("\\s+", " "), node);
            });

    private static final Key<String> FORMAT = TABLE.scope()
            .key("format", FORMAT_TEXT)
            .help("The log's format as the server's configuration has it, unless it is the server's default.");
    private static final Key<LogOptions.Unit> DURATION_UNIT = TABLE.scope()
            .key("duration_unit", ValueTypes.choice(LogOptions.Unit.class))
            .help("The unit of a logged duration whose format does not give one.");
    private static final Key<LogOptions.Stamp> STAMP = TABLE.scope()
            .key("stamp", ValueTypes.choice(LogOptions.Stamp.class))
            .help("Which moment of a request the log's time is. Default: by the log's format.");
    private static final Key<SecretText> HEADERS =
            TABLE.scope().key("headers.*", RequestValueTypes.HEADER_VALUE).help("A header to send with every request.");
    private static final ValueType<Settings> FIELDS = ValueTypes.fields(TABLE);

    static final ValueType<Replay> TYPE = new ValueType<>(
            ValueType.Form.SINGLE, ValueType.anyOf(List.of(ValueTypes.STRING, FIELDS.schema())), ReplayParser::read);

    static {
        TABLE.names("headers", RequestValueTypes.HEADER_NAME);
    }

    private ReplayParser() {}

    /**
     * Fixes the part of the log that the plan's duration and speed cover. A search changes the duration and the rate of a
     * cell, and its trials must all replay that same part.
     */
    public static void fixPart(Settings cell) {
        Replay replay = cell.find(LoadKeys.REPLAY);
        if (replay == null) {
            return;
        }
        Duration duration = cell.isWritten(LoadKeys.DURATION) ? cell.find(LoadKeys.DURATION) : null;
        long part = duration == null
                ? replay.log().header().spanMicros()
                : Math.max(1, Math.round(duration.toNanos() / 1e3 * cell.get(LoadKeys.SPEED)));
        String text = cell.text(Replay.KEY)
                + (duration == null ? "" : " first " + NumberParser.print(BigDecimal.valueOf(part, 6)) + "s");
        cell.put(
                Replay.KEY,
                new ParsedValue<>(
                        new Replay(replay.log(), part, replay.headers()), text, cell.origin(LoadKeys.REPLAY), false));
    }

    private static ParsedValue<Replay> read(String name, YamlNode node, ParseContext context) {
        Settings fields = new Settings();
        if (node instanceof YamlNode.Mapping) {
            fields = requireNonNull(FIELDS.reader().read(name, node, context).typed());
        } else {

            fields.put(FILE.name(), context.read(name, FILE.type(), node));
        }
        if (fields.texts().keySet().stream().anyMatch(fields::isInvalid)) {
            return ParsedValue.invalid(node.origin());
        }
        String file = fields.find(FILE);
        if (file == null) {
            throw new BadPlanException("names no file; add one, as in {file: access.log}");
        }
        List<String> methods = fields.isWritten(METHODS) ? fields.list(METHODS) : List.of("GET", "HEAD");
        ReplayLog log = ReplayLogBuilder.read(
                context.resolve(file),
                new LogOptions(fields.find(DURATION_UNIT), fields.find(STAMP), fields.find(FORMAT)),
                methods);
        ReplayLogs.add(log);
        Map<String, String> options = new TreeMap<>(fields.texts());
        options.remove(FILE.name());
        return ParsedValue.of(
                new Replay(log, null, fields.map(HEADERS)),
                fields.text(FILE.name()) + (options.isEmpty() ? "" : " " + options) + " crc:" + log.id(),
                node);
    }
}
