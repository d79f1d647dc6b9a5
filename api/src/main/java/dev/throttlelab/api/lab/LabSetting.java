package dev.throttlelab.api.lab;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One key under {@code lab}. The plan reader checks values against it, and a lab reads its value from canonical text.
 *
 * @param defaultText the default as a plan would write it, or null if the key may be absent
 * @param min the smallest canonical value, for all types but {@code CHOICE}
 * @param choices the words allowed, for {@code CHOICE}
 */
public record LabSetting(
        String name, Type type, @Nullable String defaultText, long min, long max, List<String> choices) {
    private static final int MAX_THREADS = 1024;

    public static final LabSetting DURATION = range(
            "duration", Type.DURATION, "3s", 100_000_000, Duration.ofMinutes(5).toNanos());
    public static final LabSetting PROCESSORS = range("processors", Type.INTEGER, null, 1, 256);
    public static final LabSetting SPIN_THREADS = range("threads", Type.THREADS, "4", 1, MAX_THREADS);
    public static final LabSetting FIXED_WORK_THREADS = range("threads", Type.THREADS, "2x", 1, MAX_THREADS);
    public static final LabSetting ROUNDS = range("rounds", Type.INTEGER, "50000", 100, 2_000_000);
    public static final LabSetting BETWEEN = choice("between", "threads", "processes", "virtual");
    public static final LabSetting WORKING_SET = range("working_set", Type.SIZE, "0", 0, 64L << 20);
    public static final LabSetting NICE = range("nice", Type.INTEGER, "10", 0, 19);
    public static final LabSetting SET = choice("set", "at-launch", "in-process");
    public static final LabSetting MODE = choice("mode", "unbuffered", "buffered", "writev");

    /** What a setting holds, and the canonical text in which a lab receives it. */
    public enum Type {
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

    private static LabSetting range(String name, Type type, @Nullable String defaultText, long min, long max) {
        return new LabSetting(name, type, defaultText, min, max, List.of());
    }

    /** The first word is the default. */
    private static LabSetting choice(String name, String... words) {
        return new LabSetting(name, Type.CHOICE, words[0], 0, 0, List.of(words));
    }

    public String text(Map<String, String> settings) {
        return requireNonNull(settings.get(name), () -> "lab." + name + " is not set");
    }

    public long number(Map<String, String> settings) {
        return Long.parseLong(text(settings));
    }

    public int threadCount(Map<String, String> settings, int cores) {
        String text = text(settings);
        long count = text.endsWith("x") ? Long.parseLong(text.replace("x", "")) * cores : Long.parseLong(text);
        if (count > MAX_THREADS) {
            throw new IllegalArgumentException("lab.%s: %s on %s CPUs is %s threads, and the most is %s"
                    .formatted(name, text, cores, count, MAX_THREADS));
        }
        return (int) count;
    }
}
