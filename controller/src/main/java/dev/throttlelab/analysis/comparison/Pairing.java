package dev.throttlelab.analysis.comparison;

/** How close in time the two sides of a comparison were measured. */
enum Pairing {
    /** In two runs, which share at most their arrivals. */
    SEPARATE,
    /** In one run, with the trials of a repetition one after the other. */
    ADJACENT,
    /** By a gate that took turns between the sides, in slices. Stored runs keep the verdicts of that design. */
    SLICED,
    /** By a gate, in one window in which each request goes to both sides. */
    SIMULTANEOUS;

    /** A gate judges after every pair, and stops when it can. */
    boolean isGate() {
        return this == SLICED || this == SIMULTANEOUS;
    }
}
