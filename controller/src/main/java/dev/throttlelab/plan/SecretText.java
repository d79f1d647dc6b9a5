package dev.throttlelab.plan;

import java.util.LinkedHashMap;
import java.util.Map;

/** Text of a plan that may hold secrets. Only {@code shown}, which has placeholders, is stored or printed. */
public record SecretText(String shown, String value) {
    public static SecretText plain(String text) {
        return new SecretText(text, text);
    }

    /** The values by name, to hand to a process. */
    public static Map<String, String> values(Map<String, SecretText> texts) {
        Map<String, String> values = new LinkedHashMap<>();
        texts.forEach((name, text) -> values.put(name, text.value()));
        return values;
    }

    @Override
    public String toString() {
        return shown;
    }
}
