package dev.throttlelab.diagnostic;

/** How much a diagnostic matters. */
public enum Severity implements Worded {
    /** A finding: something that the figures show. */
    INFO,
    /** The figures stand, but should be read with care. */
    WARNING,
    /** The reason why a trial or a cell has no usable figures. */
    ERROR
}
