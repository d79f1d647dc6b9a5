package dev.throttlelab.plan.parse.accesslog;

import org.jspecify.annotations.Nullable;

/**
 * The fields of one line, as its format found them.
 *
 * @param target null in a file of times only
 * @param unit of a duration that is a bare number, if the format has one
 * @param stamp what the time stands for, by the format's convention
 */
record LogEntry(
        TimestampParser.Timestamp time,
        String method,
        @Nullable String target,
        int status,
        @Nullable String duration,
        LogOptions.@Nullable Unit unit,
        LogOptions.Stamp stamp) {}
