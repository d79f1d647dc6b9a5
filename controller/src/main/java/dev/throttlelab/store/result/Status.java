package dev.throttlelab.store.result;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Whether a trial's or a cell's figures can be used. Only a cell is ever {@code INCOMPLETE}. */
public enum Status {
    VALID,
    INVALID,
    FAILED,
    INCOMPLETE;

    @JsonValue
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
