package dev.throttlelab.runtime;

import dev.throttlelab.api.cgroup.Machine;
import java.util.List;
import java.util.Map;

/**
 * What a run runs on.
 *
 * @param machine where targets run; on a cluster, one such node
 * @param runtime its name and version
 * @param images the digest of each image by name
 * @param departures how a stack runs otherwise than its files say, as clauses that each complete "The stack ran"
 * @param seeds a digest of the data that each seeded volume starts from
 */
public record RuntimeInfo(
        Machine machine,
        String runtime,
        Map<String, String> images,
        List<String> departures,
        Map<String, String> seeds) {
    public RuntimeInfo(Machine machine, String runtime, Map<String, String> images, List<String> departures) {
        this(machine, runtime, images, departures, Map.of());
    }

    public RuntimeInfo(Machine machine, String runtime, Map<String, String> images) {
        this(machine, runtime, images, List.of());
    }
}
