package dev.throttlelab.store.result;

import dev.throttlelab.diagnostic.Worded;

/** Whether a trial's or a cell's figures can be used. Only a cell is ever {@code INCOMPLETE}. */
public enum Status implements Worded {
    VALID,
    INVALID,
    FAILED,
    INCOMPLETE
}
