package dev.throttlelab.store.upgrade;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.diagnostic.ComparisonCode;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.store.result.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The first release stored sentences in place of codes, and the second gave the verdict's code other arguments. */
final class Sentences {
    private static final String DIAGNOSTICS = "diagnostics";
    private static final Pattern ROUNDED = Pattern.compile("the runtime rounded .* from ([\\d.]+) ms to ([\\d.]+) ms");
    private static final Pattern PARENT = Pattern.compile("a parent cgroup allows only ([\\d.,]+) CPUs.*");
    private static final Pattern VERDICT = Pattern.compile("((A|No) regression was found: .*)\\.");

    private Sentences() {}

    /** Two warnings need the plan, and become codes. Reports work out all others from the measurement. */
    static void ofTrial(ObjectNode trial) {
        if (trial.has(DIAGNOSTICS)
                && trial.get(DIAGNOSTICS).findValuesAsText("code").stream()
                        .noneMatch(code -> code.startsWith("stored_"))) {
            return;
        }
        List<Diagnostic> diagnostics = new ArrayList<>();
        trial.required("reasons").forEach(reason -> diagnostics.add(TrialCode.TRIAL_FAILED.with(reason.asText())));
        for (JsonNode warning : trial.required("warnings")) {
            Matcher rounded = ROUNDED.matcher(warning.asText());
            Matcher parent = PARENT.matcher(warning.asText());
            if (rounded.matches()) {
                diagnostics.add(TrialCode.QUOTA_ROUNDED.with(number(rounded, 1), number(rounded, 2)));
            } else if (parent.matches()) {
                diagnostics.add(TrialCode.PARENT_QUOTA.with(number(parent, 1)));
            }
        }
        trial.remove(List.of("reasons", "warnings"));
        trial.set(DIAGNOSTICS, Json.MAPPER.valueToTree(diagnostics));
    }

    /** What a release said of a comparison is kept in its own words. */
    static void ofComparison(ObjectNode comparison) {
        if (comparison.has(DIAGNOSTICS)) {
            if (comparison.at("/diagnostics/0/arguments/0/0/code").asText().equals("verdict_count")) {
                comparison
                        .withArrayProperty(DIAGNOSTICS)
                        .set(0, Json.MAPPER.<JsonNode>valueToTree(quote(comparison.at("/diagnostics/0/message"))));
            }
            return;
        }
        comparison.set(
                DIAGNOSTICS,
                quotes(comparison.required("findings").valueStream().toList()));
        for (JsonNode cell : comparison.required("cells")) {
            ((ObjectNode) cell).putArray("extra_cpu");
            ((ObjectNode) cell).set(DIAGNOSTICS, quotes(List.of(cell.required("explanation"))));
        }
    }

    private static JsonNode quotes(List<JsonNode> sentences) {
        return Json.MAPPER.valueToTree(sentences.stream()
                .filter(sentence -> !sentence.asText().isBlank())
                .map(Sentences::quote)
                .toList());
    }

    private static Diagnostic quote(JsonNode sentence) {
        Matcher verdict = VERDICT.matcher(sentence.asText());
        if (!verdict.matches()) {
            return ComparisonCode.QUOTED.with(sentence.asText());
        }
        return (verdict.group(2).equals("A") ? ComparisonCode.REGRESSION_FOUND : ComparisonCode.NO_REGRESSION_FOUND)
                .with(List.of(ComparisonCode.QUOTED.with(verdict.group(1))));
    }

    private static double number(Matcher found, int group) {
        return Double.parseDouble(found.group(group).replace(",", ""));
    }
}
