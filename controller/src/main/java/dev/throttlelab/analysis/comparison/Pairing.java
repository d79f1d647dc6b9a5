package dev.throttlelab.analysis.comparison;

/** How close in time the two sides of a comparison were measured. */
enum Pairing {
    /** In two runs, which share at most their arrivals. */
    SEPARATE,
    /** In one run, with the trials of a repetition one after the other. */
    ADJACENT,
    /** By a gate, in alternating slices. */
    SLICED
}
