package dev.throttlelab.analysis.cell;

import dev.throttlelab.analysis.trial.Measurements;
import dev.throttlelab.diagnostic.Code;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.Severity;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Whether a cell has a valid trial for every planned repetition, and if not, why. */
public record CellStatus(Status status, List<Diagnostic> reasons) {

    /** Takes the number of repetitions planned, or 0 when there is no planned number, as in a search. */
    public static CellStatus of(List<Trial> trials, int planned) {
        Map<Integer, List<Trial>> byRepetition =
                trials.stream().collect(Collectors.groupingBy(Trial::repetition, TreeMap::new, Collectors.toList()));
        List<Trial> exhausted = new ArrayList<>();
        List<Trial> awaitingRetry = new ArrayList<>();
        int valid = 0;
        for (List<Trial> attempts : byRepetition.values()) {
            Trial last = Collections.max(attempts, Comparator.comparingInt(Trial::attempt));
            if (!Measurements.valid(attempts).isEmpty()) {
                valid++;
            } else if (planned == 0 || last.settles()) {
                exhausted.add(last);
            } else {
                awaitingRetry.add(last);
            }
        }
        if (!exhausted.isEmpty()) {
            boolean failed = exhausted.stream().anyMatch(trial -> trial.status() == Status.FAILED);
            return new CellStatus(
                    failed ? Status.FAILED : Status.INVALID,
                    reasonsOf(exhausted).toList());
        }
        if (valid < Math.max(1, planned)) {
            Diagnostic missing = Code.TRIALS_MISSING.with(valid, Math.max(1, planned));
            return new CellStatus(
                    Status.INCOMPLETE,
                    Stream.concat(Stream.of(missing), reasonsOf(awaitingRetry)).toList());
        }
        return new CellStatus(Status.VALID, List.of());
    }

    private static Stream<Diagnostic> reasonsOf(List<Trial> trials) {
        return trials.stream()
                .flatMap(trial -> trial.diagnostics().stream())
                .filter(each -> each.severity() == Severity.ERROR)
                .distinct();
    }
}
