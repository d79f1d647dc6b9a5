package dev.throttlelab.api.load;

/** How requests are spaced in time. */
public enum Arrivals {
    CONSTANT,
    POISSON
}
