package dev.throttlelab.plan;

/**
 * One named part of a cell.
 *
 * @param limits those of each replica
 */
public record Service(String name, Target source, int replicas, Limits limits) {
    /** The name of the service that takes the load. */
    public static final String TARGET = "target";

    public Service withLimits(Limits other) {
        return new Service(name, source, replicas, other);
    }
}
