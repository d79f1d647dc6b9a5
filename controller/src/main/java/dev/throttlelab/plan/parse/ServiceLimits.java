package dev.throttlelab.plan.parse;

import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.parse.keys.LimitKeys;
import dev.throttlelab.plan.parse.keys.ResourceKeys;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Settles, in a cell's settings, which limits each service has. Those of the one that takes the load are the plain keys. */
final class ServiceLimits {
    private ServiceLimits() {}

    /** {@code names} starts with the service that takes the load, whose keys by name are copied to the plain ones. */
    static void bind(Settings cell, List<String> names, ProblemList problems) {
        List<String> known = names.stream().map(LimitKeys::keyName).toList();
        for (String name : named(cell)) {
            if (!known.contains(name)) {
                problems.add(
                        cell.origin(LimitKeys.of(name).all().toArray(Key<?>[]::new)),
                        LimitKeys.SERVICES + "." + name + " names no service that keeps running; "
                                + Spelling.suggest(name, known));
            }
        }
        List<Key<?>> named = LimitKeys.of(names.get(0)).all();
        for (int i = 0; i < named.size(); i++) {
            Key<?> plain = ResourceKeys.LIMITS.all().get(i);
            ParsedValue<?> value = cell.value(named.get(i).name());
            if (value != null && cell.isWritten(plain)) {
                problems.add(
                        cell.origin(named.get(i), plain),
                        plain.name() + " and " + named.get(i).name()
                                + " both limit the service that takes the load; keep one");
            } else if (value != null) {
                cell.put(plain.name(), value);
            }
        }
    }

    /** The services that have keys under {@code limits.services}. */
    static List<String> named(Settings cell) {
        return cell.namesUnder(LimitKeys.SERVICES).stream()
                .map(rest -> rest.substring(0, rest.lastIndexOf('.')))
                .distinct()
                .toList();
    }

    /** Makes what a service's own files give it the default of its keys. */
    static void defaultTo(Settings cell, LimitKeys keys, Limits today) {
        defaultTo(cell, keys.cpus(), today.cpus(), Objects::toString);
        defaultTo(cell, keys.cpuset(), today.cpuset(), Objects::toString);
        defaultTo(cell, keys.memory(), today.memoryBytes(), Units::size);
        defaultTo(cell, keys.request(), today.request(), Objects::toString);
        if (!today.period().equals(Limits.DEFAULT_PERIOD)) {
            defaultTo(cell, keys.period(), today.period(), Units::duration);
        }
    }

    private static <T> void defaultTo(Settings cell, Key<T> key, @Nullable T value, Function<T, String> print) {
        if (value != null && !cell.isWritten(key)) {
            cell.put(key.name(), new ParsedValue<>(value, print.apply(value), SourceLocation.DEFAULT, false));
        }
    }
}
