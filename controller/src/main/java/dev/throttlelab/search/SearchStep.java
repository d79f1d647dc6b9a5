package dev.throttlelab.search;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.store.result.Trial;

/** A trial that a search asks for. */
public record SearchStep(Cell cell, int repetition, Trial.Purpose purpose) {}
