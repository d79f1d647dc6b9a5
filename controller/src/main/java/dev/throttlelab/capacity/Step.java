package dev.throttlelab.capacity;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.result.Trial;

/** What a search asks for next. */
public sealed interface Step {
    /** One more trial. */
    record Measure(Cell cell, int repetition, Trial.Purpose purpose) implements Step {}

    /** The search has ended. */
    record Done(Answer answer) implements Step {}
}
