package dev.throttlelab.input.accesslog;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.input.accesslog.Field.Role;
import dev.throttlelab.input.accesslog.LogOptions.Stamp;
import dev.throttlelab.input.accesslog.LogOptions.Unit;
import dev.throttlelab.input.accesslog.TimestampParser.Timestamp;
import dev.throttlelab.plan.BadPlanException;
import java.util.Locale;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/** Makes a request of a line's fields, whatever its format, and keeps track of which fields that took. */
final class RequestAssembler {
    /** A longer duration is taken for another field, or for a number in the wrong unit. */
    private static final double MAX_DURATION_MICROS = 86_400e6;

    private final FieldsRead read = new FieldsRead();
    private final LogOptions options;
    private final boolean needsDurations;
    private final FieldValues values;
    private boolean subtracted;
    private boolean unitUnknown;
    private boolean anyDuration;
    private @Nullable Long firstBadDuration;

    RequestAssembler(LogOptions options, boolean needsDurations, FieldValues values) {
        this.options = options;
        this.needsDurations = needsDurations;
        this.values = values;
    }

    /**
     * Null if the fields make no request.
     *
     * @param needsMethod false if the file has no methods, so that its requests are GETs
     * @param needsTarget false if the file has only times
     * @throws BadPlanException if the duration is in doubt
     */
    @Nullable
    LoggedRequest request(long line, boolean needsMethod, boolean needsTarget) {
        // The request as it was sent is preferred to a path, which a server may have decoded or rewritten.
        LogFields.RequestLine whole = values.has(Role.METHOD) && values.has(Role.TARGET)
                ? null
                : LogFields.RequestLine.of(values.text(Role.REQUEST));
        Role path = whole != null
                ? Role.REQUEST
                : values.has(Role.TARGET) ? Role.TARGET : values.has(Role.PATH) ? Role.PATH : Role.REQUEST;
        String logged = whole != null ? whole.target() : values.text(path);
        boolean addsQuery = whole == null && values.has(Role.QUERY) && !logged.contains("?");
        String query = values.text(Role.QUERY);
        String target = LogFields.target(addsQuery ? logged + (query.startsWith("?") ? "" : "?") + query : logged);
        String method =
                LogFields.method(whole != null ? whole.method() : needsMethod ? values.text(Role.METHOD) : "GET");
        Field timeField = values.field(Role.TIME);
        Timestamp time = values.time(values.text(Role.TIME));
        if (timeField == null || time == null || method == null || (target == null && needsTarget)) {
            return null;
        }
        Stamp stamp = requireNonNullElse(options.stamp(), requireNonNullElse(timeField.stamp(), values.usualStamp));
        long duration = durationMicros(line, stamp);
        boolean subtract = stamp == Stamp.COMPLETION && duration != LoggedRequest.UNKNOWN;
        subtracted |= subtract;
        read.source(values.source);
        read.add(timeField, duration == LoggedRequest.UNKNOWN ? null : stamp);
        read.add(whole == null ? values.field(Role.METHOD) : null, null);
        read.add(values.field(path), null);
        read.add(addsQuery ? values.field(Role.QUERY) : null, null);
        read.add(values.field(Role.STATUS), null);
        return new LoggedRequest(
                time.micros() - (subtract ? duration : 0),
                time.wholeSecond(),
                duration,
                method,
                target,
                LogFields.status(values.text(Role.STATUS)));
    }

    /** The value or the field's definition gives the unit. Otherwise the user does, and failing that a convention. */
    private long durationMicros(long line, Stamp stamp) {
        Unit stated = options.durationUnit();
        if (!values.possibleDurations.isEmpty()) {
            if (needsDurations || stated != null || stamp == Stamp.COMPLETION || !values.onlyWholeNumbers) {
                throw severalDurations(line);
            }
            unitUnknown = true;
            return LoggedRequest.UNKNOWN;
        }
        Role role = values.has(Role.DURATION) ? Role.DURATION : Role.PHASE;
        Field field = values.field(role);
        LoggedDuration duration = LoggedDuration.of(values.text(role));
        if (field == null || duration == null) {
            // Servers log -1 for a request that did not end, and HAProxy a plus sign for one that has not yet.
            if (firstBadDuration == null
                    && values.has(Role.DURATION)
                    && !Strings.CS.startsWithAny(values.text(role), "-1", "+")) {
                firstBadDuration = line;
            }
            return LoggedRequest.UNKNOWN;
        }
        Unit defined = duration.unit() != null ? duration.unit() : field.unit();
        if (defined != null && stated != null && defined != stated) {
            throw new BadPlanException("has its duration in " + word(defined) + " at line " + line + ", read as "
                    + values.source + ", but the unit given is " + word(stated)
                    + "; leave out --duration-unit or duration_unit");
        }
        Unit unit = defined != null ? defined : stated != null ? stated : values.usualUnit;
        unitUnknown |= unit == null;
        if (unit == null || duration.number() * unit.micros > MAX_DURATION_MICROS) {
            return LoggedRequest.UNKNOWN;
        }
        anyDuration = true;
        read.add(field, unit);
        return Math.round(duration.number() * unit.micros);
    }

    private BadPlanException severalDurations(long line) {
        String fix = values.source.equals("CSV")
                ? "Rename or remove the columns that are not the whole duration"
                : values.source.endsWith("JSON")
                        ? "Name its key in a format such as {\"KEY\": \"$duration_ms\"}, with "
                                + LogOptions.FORMAT_SETTINGS
                        : "Give the format from the server's configuration, with " + LogOptions.FORMAT_SETTINGS;
        return new BadPlanException("has several fields that could be the duration, so it needs its format.\n  Line "
                + line + " has " + LogFields.printable(String.join(", ", values.possibleDurations)) + ". " + fix);
    }

    private static String word(Unit unit) {
        return unit.name().toLowerCase(Locale.ROOT);
    }

    /** Throws {@link BadPlanException} if durations are needed and there was none. */
    LogSummary summary(long unreadable, long firstUnreadable) {
        if (needsDurations && !anyDuration) {
            throw new BadPlanException(
                    unitUnknown
                            ? "has durations without a unit; give --log-format or --duration-unit"
                            : "has no durations that are known as such; give --log-format, or log them,"
                                    + " as nginx's $request_time or a CSV column named duration");
        }
        return new LogSummary(unreadable, firstUnreadable, subtracted, unitUnknown, firstBadDuration, read.describe());
    }
}
