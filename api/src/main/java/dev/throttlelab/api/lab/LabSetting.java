package dev.throttlelab.api.lab;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One key under {@code lab}, for the plan reader to check.
 *
 * @param fallback the default as a plan would write it, or null when the key may be absent
 * @param min the least canonical value, for all types but {@code CHOICE}
 * @param choices the words allowed, for {@code CHOICE}
 */
public record LabSetting(
        String name, Type type, @Nullable String fallback, long min, long max, List<String> choices, String help) {
    /** What a setting holds, and the canonical text in which a lab receives it. */
    public enum Type {
        /** A whole number. */
        INTEGER,
        /** A whole number, or a multiple of the cores such as {@code 2x}. */
        THREADS,
        /** Received as whole nanoseconds. */
        DURATION,
        /** Received as whole bytes. */
        SIZE,
        /** One of the choices, in lower case. */
        CHOICE
    }
}
