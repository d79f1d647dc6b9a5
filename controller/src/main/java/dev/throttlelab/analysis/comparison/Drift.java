package dev.throttlelab.analysis.comparison;

import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.diagnostic.ComparisonCode;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.ProfileCode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A cell that regressed against its reference, a run from before the baseline.
 *
 * @param folder the name of the reference's folder
 * @param run the reference's plan, time and labels
 */
public record Drift(String folder, String run, CellVerdict cell) {
    /** What a run hands on to the next: by cell, the name of its reference's folder. */
    public record References(Map<String, String> cells) {
        public static final String FILE = "references.json";
    }

    /** The comparison with the baseline, with each drift in place of a verdict that missed it. */
    public static Comparison addTo(Comparison comparison, List<Drift> drifts) {
        Map<String, CellVerdict> cells = new LinkedHashMap<>();
        comparison.cells().forEach(cell -> cells.put(cell.id(), cell));
        Map<Diagnostic, List<String>> drifted = new LinkedHashMap<>();
        for (Drift drift : drifts) {
            CellVerdict direct = cells.get(drift.cell.id());
            if (direct == null || direct.verdict() != Verdict.REGRESSED) {
                cells.put(drift.cell.id(), drift.explained());
                drifted.computeIfAbsent(drift.reference(), each -> new ArrayList<>())
                        .add(drift.cell.id());
            }
        }
        if (drifted.isEmpty()) {
            return comparison;
        }
        List<CellVerdict> verdicts = List.copyOf(cells.values());
        List<Diagnostic> findings = new ArrayList<>(List.of(VerdictExplainer.ofRun(verdicts)));
        drifted.forEach((reference, ids) -> findings.add(ComparisonCode.DRIFT_FOUND.with(ids.size(), reference)));
        ComparedProfiles.finding(verdicts).ifPresent(findings::add);
        comparison.diagnostics().stream()
                .skip(1)
                .filter(each -> !(each.code() instanceof ProfileCode))
                .forEach(findings::add);
        return new Comparison(
                comparison.base(),
                comparison.candidate(),
                comparison.threshold(),
                verdicts,
                findings,
                comparison.differences(),
                comparison.onlyInBase(),
                comparison.onlyInNew().stream()
                        .filter(id -> !cells.containsKey(id))
                        .toList(),
                comparison.unmeasured());
    }

    private Diagnostic reference() {
        return ComparisonCode.DRIFT_REFERENCE.with(folder, run);
    }

    private CellVerdict explained() {
        List<Diagnostic> reasons = new ArrayList<>(cell.diagnostics());
        reasons.add(0, ComparisonCode.CELL_DRIFTED.with(reference()));
        return cell.with(cell.id(), reasons);
    }
}
