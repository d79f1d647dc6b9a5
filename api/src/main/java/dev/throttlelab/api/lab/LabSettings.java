package dev.throttlelab.api.lab;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Declares every lab's settings, and reads their values from canonical text. */
public final class LabSettings {
    static final int MAX_THREADS = 1024;

    public static final LabSetting DURATION = new LabSetting(
            "duration",
            LabSetting.Type.DURATION,
            "3s",
            Duration.ofMillis(100).toNanos(),
            Duration.ofMinutes(5).toNanos(),
            List.of(),
            "how long to spin");

    public static final LabSetting PROCESSORS =
            integer("processors", null, 1, 256, "overrides the count, with -XX:ActiveProcessorCount");
    public static final LabSetting SPIN_THREADS = threads("4");
    public static final LabSetting FIXED_WORK_THREADS = threads("2x");
    public static final LabSetting ROUNDS = integer("rounds", "50000", 100, 2_000_000, "round trips to time");
    public static final LabSetting BETWEEN =
            choice("between", "what the two sides are", "threads", "processes", "virtual");
    public static final LabSetting WORKING_SET = new LabSetting(
            "working_set",
            LabSetting.Type.SIZE,
            "0",
            0,
            64L << 20,
            List.of(),
            "the memory that a side touches each turn");
    public static final LabSetting NICE = integer("nice", "10", 0, 19, "how much nicer one process is than the other");
    public static final LabSetting SET = choice("set", "when the nice value is set", "at-launch", "in-process");
    public static final LabSetting MODE =
            choice("mode", "how lines reach the file", "unbuffered", "buffered", "writev");

    private LabSettings() {}

    private static LabSetting threads(String fallback) {
        return new LabSetting(
                "threads",
                LabSetting.Type.THREADS,
                fallback,
                1,
                MAX_THREADS,
                List.of(),
                "busy threads, as a number or a multiple of the CPUs in the cpuset, such as 2x");
    }

    private static LabSetting integer(String name, @Nullable String fallback, long min, long max, String help) {
        return new LabSetting(name, LabSetting.Type.INTEGER, fallback, min, max, List.of(), help);
    }

    /** The first word is the default. */
    private static LabSetting choice(String name, String help, String... words) {
        return new LabSetting(name, LabSetting.Type.CHOICE, words[0], 0, 0, List.of(words), help);
    }

    public static long number(Map<String, String> settings, LabSetting setting) {
        return Long.parseLong(text(settings, setting));
    }

    public static <E extends Enum<E>> E chosen(Map<String, String> settings, LabSetting setting, Class<E> type) {
        return Enum.valueOf(
                type, text(settings, setting).toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    public static int threadCount(Map<String, String> settings, LabSetting setting, int cores) {
        String text = text(settings, setting);
        long count = text.endsWith("x") ? Long.parseLong(text.replace("x", "")) * cores : Long.parseLong(text);
        if (count > MAX_THREADS) {
            throw new IllegalArgumentException("lab.%s: %s on %s CPUs is %s threads, and the most is %s"
                    .formatted(setting.name(), text, cores, count, MAX_THREADS));
        }
        return (int) count;
    }

    private static String text(Map<String, String> settings, LabSetting setting) {
        return requireNonNull(settings.get(setting.name()), () -> "lab." + setting.name() + " is not set");
    }
}
