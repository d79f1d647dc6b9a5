package dev.throttlelab.report.section;

import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.report.document.Block;
import dev.throttlelab.report.document.Block.HtmlOnly;
import dev.throttlelab.report.document.Block.Section;
import dev.throttlelab.report.document.Block.Sentences;
import dev.throttlelab.report.document.Block.Tone;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The first screen of a run's report: the answer to what the run was asked, and the reasons to doubt it. */
final class Overview {
    private Overview() {}

    static List<Block> of(RunView run) {
        Summary summary = run.summary();
        List<Block> blocks = new ArrayList<>();
        if (summary.predicted()) {
            String banner = "Predicted, not measured. Every figure on this page comes from the model.";
            blocks.add(new HtmlOnly(() -> List.of(new Sentences(Tone.BANNER, banner))));
        }
        Block warnings = new Sentences(
                Tone.WARNING,
                Stream.concat(GoalOutcomes.uncertain(run).stream(), summary.warnings().stream())
                        .map(warning -> "Warning: " + warning)
                        .toList());
        Comparison comparison = summary.comparison();
        List<String> findings = new ArrayList<>(comparison == null ? List.of() : comparison.findings());
        findings.addAll(summary.findings());
        if (run.isSearch()) {
            blocks.add(warnings);
            blocks.addAll(AnswerSection.of(run));
            blocks.add(new Section("findings", "Findings", new Sentences(Tone.PLAIN, findings)));
        } else {
            // Each cell of a lab has a finding, and none outranks the others.
            int headlines = run.labs().size() > 1 ? 0 : Math.min(1, findings.size());
            blocks.add(new Sentences(Tone.HEADLINE, findings.subList(0, headlines)));
            blocks.add(GoalOutcomes.brief(run));
            blocks.add(warnings);
            blocks.add(new Sentences(Tone.PLAIN, findings.subList(headlines, findings.size())));
        }
        if (comparison != null) {
            blocks.add(ComparisonDocument.section(comparison));
        }
        return blocks;
    }
}
