package dev.throttlelab.api.protocol;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The progress of the warm-up or the window: {@code done} once every request has ended. */
public record LoadProgress(boolean done, @Nullable Long p99Micros) {
    /** Of loops or drivers together. The p99 is the worst one's: it is for the display, and is never stored. */
    public static LoadProgress of(List<LoadProgress> parts) {
        Stream<Long> p99s = parts.stream().flatMap(part -> Stream.ofNullable(part.p99Micros));
        return new LoadProgress(
                parts.stream().allMatch(LoadProgress::done),
                p99s.max(Long::compare).orElse(null));
    }
}
