package dev.throttlelab.agent.profile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.protocol.ProfileOrder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Reads the variables that a profile's flags go in, and no others, from a cgroup's first process. */
public final class FlagVariables {
    private FlagVariables() {}

    public static ProfileOrder.Variables of(CgroupLocator locator) {
        long pid = Cgroup.of(locator).processes().stream()
                .min(Long::compare)
                .orElseThrow(() -> new IllegalStateException("the container has no process"));
        Map<String, String> values = new HashMap<>();
        try {
            byte[] environment = Files.readAllBytes(Path.of("/proc", Long.toString(pid), "environ"));
            for (String entry : new String(environment, UTF_8).split("\0", -1)) {
                String[] parts = entry.split("=", 2);
                if (parts.length == 2 && ProfileOrder.ENVIRONMENT.containsKey(parts[0])) {
                    values.put(parts[0], parts[1]);
                }
            }
        } catch (IOException e) {
            throw new IllegalStateException("the environment of process " + pid + " cannot be read: " + e, e);
        }
        return new ProfileOrder.Variables(values);
    }
}
