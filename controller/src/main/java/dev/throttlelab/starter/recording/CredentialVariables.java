package dev.throttlelab.starter.recording;

import dev.throttlelab.starter.recording.Fields.Field;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** The environment variables that take the place of credentials, one for each value. */
final class CredentialVariables {
    /** Keeps a field named pwd or token from picking up what the environment has under that name. */
    private static final String PREFIX = "LOAD_";

    private final Map<String, String> nameByValue = new HashMap<>();
    private final Map<String, String> meanings = new LinkedHashMap<>();

    /** @param step the number of the request that sends it */
    String mark(Field field, int step) {
        String name = nameByValue.computeIfAbsent(field.value(), value -> {
            String meaning = field.name().equalsIgnoreCase("Authorization")
                    ? "the Authorization of request " + step
                            + ", after any word such as Bearer; for Basic, user:password in Base64"
                    : "the " + name(field.name()) + " of request " + step;
            return unique(
                    PREFIX + name(field.name()).toUpperCase(Locale.ROOT),
                    free -> meanings.putIfAbsent(free, meaning) == null);
        });
        return Marks.variable(name, field.escaped());
    }

    /** What to put in each. */
    Map<String, String> meanings() {
        return meanings;
    }

    /** A field's name as that of a variable or capture. A name that looks like a value is not repeated. */
    static String name(String field) {
        String words = Credentials.words(field).replaceFirst("^x_", "");
        return words.matches("[a-z][a-z_]{0,39}\\d?") ? words : "value";
    }

    static String unique(String wanted, Predicate<String> take) {
        String name = wanted;
        for (int copy = 2; !take.test(name); copy++) {
            name = wanted + "_" + copy;
        }
        return name;
    }
}
