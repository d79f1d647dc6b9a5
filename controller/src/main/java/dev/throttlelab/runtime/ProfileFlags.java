package dev.throttlelab.runtime;

import dev.throttlelab.api.protocol.ProfileOrder;
import dev.throttlelab.plan.Cell;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The flags with which a JVM and Node name their code. They follow what a service's variables hold, and replace none of it. */
public final class ProfileFlags {
    private ProfileFlags() {}

    /** The variables to give a service of the cell: its {@code own}, which hide those that it {@code inherits}, and any flags. */
    public static Map<String, String> environment(Cell cell, Map<String, String> own, Map<String, String> inherits) {
        Map<String, String> all = new LinkedHashMap<>(own);
        if (cell.isProfiled()) {
            ProfileOrder.ENVIRONMENT.forEach((name, flags) ->
                    all.put(name, after(own.getOrDefault(name, inherits.get(name)), flags)));
        }
        return all;
    }

    public static String after(@Nullable String value, String flags) {
        return StringUtils.isBlank(value) ? flags : value + " " + flags;
    }

    /** Whether logs show that Node ended for want of a place to list its code. */
    public static boolean stoppedNode(String logs) {
        return logs.contains("perf_output_handle_");
    }

    /** What is added, in words for a report. It holds no value of the user's. */
    public static String describe() {
        return new TreeMap<>(ProfileOrder.ENVIRONMENT)
                .entrySet().stream()
                        .map(variable -> variable.getValue() + " to " + variable.getKey())
                        .collect(Collectors.joining("; ", "", "; a writable /tmp to any read-only container"));
    }
}
