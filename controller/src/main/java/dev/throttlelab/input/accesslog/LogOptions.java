package dev.throttlelab.input.accesslog;

import org.jspecify.annotations.Nullable;

/**
 * What a log does not say about itself. Null leaves it to the conventions of the log's format.
 *
 * @param durationUnit of durations that are logged as a bare number
 * @param format the server's own setting, as it stands in its configuration
 */
public record LogOptions(
        @Nullable Unit durationUnit,
        @Nullable Stamp stamp,
        @Nullable String format) {

    /** Where the user gives a format, for messages. */
    static final String FORMAT_SETTINGS = "--log-format or load.replay.format";

    /** The moment of a request that its line's time stands for. */
    public enum Stamp {
        ARRIVAL,
        COMPLETION
    }

    /** A unit of duration, named by its suffix. */
    public enum Unit {
        NS(1e-3),
        US(1),
        MS(1e3),
        S(1e6);

        final double micros;

        Unit(double micros) {
            this.micros = micros;
        }
    }
}
