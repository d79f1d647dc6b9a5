package dev.throttlelab.starter.recording;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** How the plan differs from its recording. Nothing here may hold a recorded value. */
final class Notes {
    private final Map<String, Integer> leftOut = new LinkedHashMap<>();
    private final Set<String> sentences = new LinkedHashSet<>();

    /** Counts a request under a reason that reads well after a number. */
    void leaveOut(String reason) {
        leftOut.merge(reason, 1, Integer::sum);
    }

    void add(String sentence) {
        sentences.add(sentence);
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>(sentences);
        if (!leftOut.isEmpty()) {
            lines.add(
                    0,
                    leftOut.entrySet().stream()
                            .map(reason -> reason.getValue() + " " + reason.getKey())
                            .collect(Collectors.joining(", ", "Requests left out: ", ".")));
        }
        return lines;
    }
}
