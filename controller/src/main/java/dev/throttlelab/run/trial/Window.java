package dev.throttlelab.run.trial;

import dev.throttlelab.plan.Cell;

/**
 * One measured window: a cell's warm-up and load, under its limits. The windows of one trial share a target, so their
 * cells may differ only in their load and in the limits that {@code Deployment.setLimits} can change.
 *
 * @param repetition from 0; with the cell's seed it picks the arrivals
 */
public record Window(Cell cell, int repetition) {}
