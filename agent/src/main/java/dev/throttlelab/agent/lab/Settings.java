package dev.throttlelab.agent.lab;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a lab's settings from their canonical text. */
final class Settings {
    static final int MAX_THREADS = 1024;

    static final LabSetting DURATION = new LabSetting(
            "duration",
            LabSetting.Type.DURATION,
            "3s",
            Duration.ofMillis(100).toNanos(),
            Duration.ofMinutes(5).toNanos(),
            List.of(),
            "how long to spin");

    private Settings() {}

    static LabSetting threads(String fallback) {
        return new LabSetting(
                "threads",
                LabSetting.Type.THREADS,
                fallback,
                1,
                MAX_THREADS,
                List.of(),
                "busy threads, as a number or a multiple of the CPUs in the cpuset, such as 2x");
    }

    static LabSetting integer(String name, @Nullable String fallback, long min, long max, String help) {
        return new LabSetting(name, LabSetting.Type.INTEGER, fallback, min, max, List.of(), help);
    }

    /** A choice among an enum's constants, of which the first is the default. */
    static LabSetting choice(String name, Class<? extends Enum<?>> type, String help) {
        List<String> words =
                Arrays.stream(type.getEnumConstants()).map(Settings::word).toList();
        return new LabSetting(name, LabSetting.Type.CHOICE, words.get(0), 0, 0, words, help);
    }

    static long number(Map<String, String> settings, LabSetting setting) {
        return Long.parseLong(text(settings, setting));
    }

    static <E extends Enum<E>> E chosen(Map<String, String> settings, LabSetting setting, Class<E> type) {
        return Enum.valueOf(
                type, text(settings, setting).toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    static int threadCount(Map<String, String> settings, LabSetting setting, int cores) {
        String text = text(settings, setting);
        long count = text.endsWith("x") ? Long.parseLong(text.replace("x", "")) * cores : Long.parseLong(text);
        if (count > MAX_THREADS) {
            throw new IllegalArgumentException("lab.%s: %s on %s CPUs is %s threads, and the most is %s"
                    .formatted(setting.name(), text, cores, count, MAX_THREADS));
        }
        return (int) count;
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static String text(Map<String, String> settings, LabSetting setting) {
        return requireNonNull(settings.get(setting.name()), () -> "lab." + setting.name() + " is not set");
    }
}
