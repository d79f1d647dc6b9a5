package dev.throttlelab.plan.parse.keys;

import static dev.throttlelab.plan.parse.schema.ValueTypes.TEXT;
import static dev.throttlelab.plan.parse.schema.ValueTypes.fields;

import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.Settings;
import java.util.List;

/** The keys of an entry in {@code load.journeys}. */
public final class JourneyKeys {
    public static final KeyTable TABLE = new KeyTable();

    public static final Key<String> NAME =
            TABLE.scope().key("name", TEXT).help("Names its figures. Default: journey 1, journey 2, and so on.");
    public static final Key<Double> WEIGHT = TABLE.add(RequestKeys.WEIGHT);
    public static final Key<List<Settings>> STEPS = TABLE.scope()
            .key("steps", fields(RequestKeys.STEP).list())
            .help("Its requests in order, with any pause between two of them as {think: 200ms}.");

    static {
        RequestKeys.STEP.keys().forEach(key -> TABLE.advise(key.name(), "write it in one of the journey's steps"));
    }

    private JourneyKeys() {}
}
