package dev.throttlelab.search;

import dev.throttlelab.analysis.Answer;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.store.result.Trial;

/** What a search asks for next. */
public sealed interface SearchStep {
    /** One more trial. */
    record Measure(Cell cell, int repetition, Trial.Purpose purpose) implements SearchStep {}

    /** The search has ended. */
    record Done(Answer answer) implements SearchStep {}
}
