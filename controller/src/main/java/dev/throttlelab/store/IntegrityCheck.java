package dev.throttlelab.store;

import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.CpuSegments;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.PackedInts;
import dev.throttlelab.store.result.Profile;
import dev.throttlelab.store.result.Recording;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the damage that leaves a stored file well-formed JSON: a missing field, or a corrupt histogram or series. */
final class IntegrityCheck {
    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            return Stream.of(type.getRecordComponents())
                    .map(part -> new Field(
                            part.getAccessor(), part.getAnnotatedType().isAnnotationPresent(Nullable.class)))
                    .toList();
        }
    };

    private IntegrityCheck() {}

    private record Field(Method accessor, boolean nullable) {}

    /** Throws with the first fault found in a stored record, or in anything that it holds. */
    static void check(String name, @Nullable Object value) throws IOException {
        if (value == null) {
            throw new IOException("it lacks " + name);
        } else if (value instanceof Collection<?> items) {
            for (Object item : items) {
                check(name, item);
            }
        } else if (value instanceof Map<?, ?> map) {
            check(name, map.values());
        } else if (value instanceof Diagnostic diagnostic) {
            // Its arguments may be null.
            try {
                check(name, Arrays.asList(diagnostic.severity(), diagnostic.message()));
            } catch (RuntimeException e) {
                throw new IOException("a diagnostic in it lacks its code or an argument", e);
            }
        } else if (value instanceof Record record) {
            checkFields(record);
            checkEncoded(record);
        }
    }

    private static void checkFields(Record record) throws IOException {
        for (Field field : FIELDS.get(record.getClass())) {
            Object value;
            try {
                value = field.accessor.invoke(record);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("stored records are public", e);
            }
            if (value != null || !field.nullable) {
                check(field.accessor.getName(), value);
            }
        }
    }

    private static void checkEncoded(Record record) throws IOException {
        if (record instanceof Measurement measured && measured.services().isEmpty()) {
            throw new IOException("it lacks services");
        }
        try {
            if (record instanceof DriverResult driver) {
                Latencies.decode(List.of(driver.lag()), 0, 0);
            } else if (record instanceof DriverResult.Request request) {
                Latencies.decode(List.of(request.okLatency()), 0, 0);
            } else if (record instanceof DriverResult.Second second) {
                Latencies.decode(List.of(second.okLatency()), 0, 0);
            } else if (record instanceof CpuSegments segments) {
                Stream.of(segments.lengthMicros(), segments.usageMicros()).forEach(PackedInts::check);
                segments.served().forEach(served -> PackedInts.check(served.parts()));
            } else if (record instanceof Profile profile) {
                Stream.of(profile.parents(), profile.names(), profile.samples(), profile.seconds())
                        .forEach(PackedInts::check);
            } else if (record instanceof Profile.Part part) {
                PackedInts.check(part.blocks());
            } else if (record instanceof Recording recording) {
                Stream.of(
                                recording.gapMicros(),
                                recording.latencyMicros(),
                                recording.frozenMicros(),
                                recording.kinds(),
                                recording.usageMicros())
                        .forEach(PackedInts::check);
            }
        } catch (IllegalArgumentException e) {
            throw new IOException(
                    (record instanceof DriverResult || record.getClass().getEnclosingClass() == DriverResult.class
                                    ? "a histogram"
                                    : "a series")
                            + " in it cannot be decoded",
                    e);
        }
    }
}
