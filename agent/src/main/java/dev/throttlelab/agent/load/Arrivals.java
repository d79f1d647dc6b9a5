package dev.throttlelab.agent.load;

/** How requests are spaced in time. */
public enum Arrivals {
    CONSTANT,
    POISSON
}
