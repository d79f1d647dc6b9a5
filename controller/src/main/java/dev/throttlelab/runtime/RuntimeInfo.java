package dev.throttlelab.runtime;

import dev.throttlelab.api.cgroup.Machine;
import java.util.Map;

/**
 * What a run runs on.
 *
 * @param machine where targets run; on a cluster, one such node
 * @param runtime its name and version
 * @param images the digest of each image by name
 */
public record RuntimeInfo(Machine machine, String runtime, Map<String, String> images) {}
