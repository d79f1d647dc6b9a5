package dev.throttlelab.plan;

/**
 * One named part of a cell.
 *
 * @param limits those of each replica
 * @param today the limits that a stack's own files give it; for any other target, those of the plan
 */
public record Service(String name, Target source, int replicas, Limits limits, Limits today) {
    /** The name of the service that takes the load, unless it is part of a stack. There it is a name like any other. */
    public static final String TARGET = "target";

    /** One that has no files of its own. */
    public Service(String name, Target source, int replicas, Limits limits) {
        this(name, source, replicas, limits, limits);
    }

    public Service withLimits(Limits other) {
        return new Service(name, source, replicas, other, today);
    }
}
