package dev.throttlelab.diagnostic;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How much a diagnostic matters. */
public enum Severity {
    /** A finding: something that the figures show. */
    INFO,
    /** The figures stand, but should be read with care. */
    WARNING,
    /** The reason why a trial or a cell has no usable figures. */
    ERROR;

    @JsonValue
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
