package dev.throttlelab.plan.parse.schema;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.parse.yaml.SourceLocation;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Values by full key: those of one cell, of a whole plan, or of one entry in a list. */
public final class Settings {
    private final Map<String, ParsedValue<?>> values = new LinkedHashMap<>();
    private SourceLocation origin = SourceLocation.DEFAULT;

    public Settings copy() {
        Settings copy = new Settings();
        copy.putAll(this);
        copy.origin = origin;
        return copy;
    }

    /** Sets the location to report for a key that was not written. */
    public void setOrigin(SourceLocation origin) {
        this.origin = origin;
    }

    public void put(String name, ParsedValue<?> value) {
        values.put(name, value);
    }

    public void putAll(Settings other) {
        values.putAll(other.values);
    }

    public void putIfAbsent(String name, ParsedValue<?> value) {
        values.putIfAbsent(name, value);
    }

    /** Adds the defaults whose names pass the test and are not yet set. */
    public void fillFrom(Settings defaults, Predicate<String> wanted) {
        defaults.values.forEach((name, value) -> {
            if (wanted.test(name)) {
                values.putIfAbsent(name, value);
            }
        });
    }

    /** Removes a key unless it was written. */
    public void removeDefault(Key<?> key) {
        if (!isWritten(key)) {
            values.remove(key.name());
        }
    }

    public void removeUnder(String section) {
        String prefix = section + ".";
        values.keySet().removeIf(name -> name.startsWith(prefix));
    }

    public @Nullable ParsedValue<?> value(String name) {
        return values.get(name);
    }

    @SuppressWarnings("unchecked") // A value is always read by the type of its key.
    public <T> @Nullable T find(Key<T> key) {
        ParsedValue<?> value = values.get(key.name());
        return value == null ? null : (T) value.typed();
    }

    /** The value, or else the key's default. A key without a default must be known to be set. */
    public <T> T get(Key<T> key) {
        T value = find(key);
        return value != null
                ? value
                : requireNonNull(key.type()
                        .parse(requireNonNull(key.defaultText(), key.name()))
                        .typed());
    }

    public boolean isOn(Key<Boolean> key) {
        return Boolean.TRUE.equals(find(key));
    }

    public <T> List<T> list(Key<List<T>> key) {
        return requireNonNullElse(find(key), List.of());
    }

    /** For a key that ends in {@code *}, the readable values by the names that the user chose. */
    public <T> Map<String, T> map(Key<T> key) {
        Map<String, T> map = new LinkedHashMap<>();
        for (String name : namesUnder(key.name().substring(0, key.name().length() - 2))) {
            T value = find(key.named(name));
            if (value != null) {
                map.put(name, value);
            }
        }
        return Collections.unmodifiableMap(map);
    }

    /** The names within a section, without the section's prefix. */
    public List<String> namesUnder(String section) {
        String prefix = section + ".";
        return values.keySet().stream()
                .filter(name -> name.startsWith(prefix))
                .map(name -> name.substring(prefix.length()))
                .toList();
    }

    public boolean isWritten(Key<?> key) {
        ParsedValue<?> value = values.get(key.name());
        return value != null && !value.origin().equals(SourceLocation.DEFAULT);
    }

    /** The names of the keys that were written. */
    public List<String> written() {
        return values.entrySet().stream()
                .filter(entry -> !entry.getValue().origin().equals(SourceLocation.DEFAULT))
                .map(Map.Entry::getKey)
                .toList();
    }

    public boolean isInvalid(Key<?> key) {
        return isInvalid(key.name());
    }

    public boolean isInvalid(String name) {
        ParsedValue<?> value = values.get(name);
        return value != null && value.isInvalid();
    }

    /** The location of a problem among these keys: a {@code --set} if there is one, else the first that was written. */
    public SourceLocation origin(Key<?>... keys) {
        return Stream.of(keys)
                .filter(this::isWritten)
                .map(key -> requireNonNull(values.get(key.name())).origin())
                .min(Comparator.comparing(written -> written.line() > 0))
                .orElse(origin);
    }

    /** A key's canonical text; {@code none} when it is absent. */
    public String text(String name) {
        ParsedValue<?> value = values.get(name);
        return value == null ? "none" : value.text();
    }

    public Map<String, String> texts() {
        Map<String, String> texts = new LinkedHashMap<>();
        values.forEach((name, value) -> texts.put(name, value.text()));
        return Collections.unmodifiableMap(texts);
    }
}
