package dev.throttlelab.plan;

import java.util.List;

/**
 * A long-running service or container of the user's own files.
 *
 * @param today the limits that the files give each replica
 * @param ports the TCP ports that the files say it listens on, inside its container
 * @param published those of them that are open to the outside
 */
public record StackService(String name, int replicas, Limits today, List<Integer> ports, List<Integer> published) {}
