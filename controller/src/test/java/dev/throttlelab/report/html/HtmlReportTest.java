package dev.throttlelab.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.store.result.StoredRun;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HtmlReportTest {
    private static final String SWEEP = ExamplePages.sweep("api");

    @Test
    void aValidCellShowsPlainFiguresAndItsGoals() {
        assertThat(row(SWEEP, "cpus=1,rate=10"))
                .contains("met, not established", "65")
                .doesNotContain("†", "≥");
        assertThat(row(SWEEP, "cpus=0.5,rate=10")).contains("missed", "340").anyMatch(entry -> entry.endsWith("34%"));
    }

    @Test
    void aPercentileThatLandsOnAFailureIsALowerBound() {
        assertThat(row(SWEEP, "cpus=0.5,rate=20"))
                .contains("8", "≥1,000", "13%")
                .doesNotContain("1,000");
        assertThat(SWEEP).contains("\"y\":1000,", "\"tag\":\"≥\"", "Failed: status 503", "Latency of successes alone");
    }

    @Test
    void everyFigureOfAnIncompleteCellIsMarked() {
        List<String> row = row(SWEEP, "cpus=1,rate=20");

        assertThat(row).contains("incomplete", "120 †");
        assertThat(row.subList(2, row.size()))
                .filteredOn(entry -> entry.matches(".*\\d.*"))
                .hasSizeGreaterThan(5)
                .allMatch(entry -> entry.endsWith("†"));
        assertThat(SWEEP).contains("\"tag\":\"†\"", "rests on only 1 valid trial");
    }

    @Test
    void whatWasNotMeasuredIsADash() {
        List<String> failed = row(SWEEP, "cpus=none,rate=20");

        assertThat(failed.get(1)).isEqualTo("failed");
        assertThat(failed.subList(2, failed.size())).containsOnly("-", "");
        assertThat(row(SWEEP, "cpus=none,rate=10")).containsOnlyOnce("-");
    }

    @Test
    void aCellShowsWhatAServiceAndAClusterAdd() {
        assertThat(SWEEP)
                .contains(
                        "By request",
                        "By replica",
                        "Time to ready",
                        "64 MiB",
                        "CPU by thread",
                        "Involuntary switches",
                        "Nodes");
    }

    @Test
    void onlyTwoNumericAxesMakeAHeatMap() {
        assertThat(SWEEP).contains("<table class=\"heat\">", ">failed<wbr></a>");
        assertThat(ExamplePages.lab("x")).doesNotContain("<table class=\"heat\">");
    }

    @Test
    void aSearchShowsItsAnswerTheModelAndWhatToPaste() {
        String page = ExamplePages.search("api", false, 0.875);

        assertThat(page)
                .contains(
                        ": 0.875 CPUs, not confirmed",
                        "cpu: 875m",
                        "the model expects a p99 of 180 ms",
                        "goal: 100 ms",
                        "{\"x\":0.5,\"y\":1000,\"tag\":\"≥\"}")
                .doesNotContain("Predicted", ">77.7<");
        assertThat(ExamplePages.search("api", false, null))
                .contains(": no answer", "The search from 0.1 to 2")
                .doesNotContain("Kubernetes");
    }

    @Test
    void aPredictionSaysSoAtTheTopInEachRowAndOnItsCharts() {
        String page = ExamplePages.search("api", true, 0.875);

        assertThat(page)
                .containsSubsequence(
                        "Predicted, not measured",
                        ": 0.875 CPUs, predicted",
                        "(predicted)</figcaption>",
                        "Finding: api");
        assertThat(row(page, "cpus=2")).contains("predicted").doesNotContain("valid");
    }

    @Test
    void aLabIsShownBesideTheoryWithoutBeingKnown() {
        assertThat(ExamplePages.lab("novel"))
                .contains(">225<", "\"expected\":{\"value\":225}", "It took 250.0 novel")
                .doesNotContain("Latency by percentile");
    }

    @Test
    void aComparisonLeadsWithWhatWentWrong() {
        assertThat(ExamplePages.comparison("x"))
                .contains("<h1>1 cell not measured, 1 regressed, 1 inconclusive</h1>", "+50%", "150 ms", "+0.2 pt");
    }

    @Test
    void aComparisonGivesNoRatioOfALowerBound() {
        assertThat(ExamplePages.comparison("x")).contains("≥1,000 ms").doesNotContain("+2,400%");
    }

    @Test
    void aBaselinesVerdictsLeadTheRunsPage() {
        StoredRun run = SyntheticRun.of(
                        SyntheticTrial.of("image=old").ok(1000, 10),
                        SyntheticTrial.of("image=new").ok(1000, 30))
                .baseline("target.image", "old")
                .build();
        String finding = RunSummarizer.of(run).comparison().findings().get(0);
        assertThat(ExamplePages.render(run).replace("&#61;", "="))
                .containsSubsequence("<main>", finding, "<section id=\"baseline\"", "+200%", "<section id=\"cells\"");
    }

    @Test
    void warningsAreSaidUnderTheTableAndTheSlowestCellIsOpen() {
        assertThat(SWEEP)
                .containsSubsequence(
                        "<section id=\"cells\"",
                        "class=\"sentences warning\"",
                        "api: the node gave the target CPUs of its own (api)",
                        "</section>",
                        "<section id=\"sweep\"");
        assertThat(SWEEP).containsOnlyOnce(" open>").contains("id=\"cell-4\" open>");
    }

    @Test
    void aLabsBarsShareOneAxisOverItsCells() {
        assertThat(ExamplePages.lab("x").split("\"span\":\\[-2,250]", -1)).hasSize(3);
    }

    @Test
    void aHistoryNamesTheRunAtWhichAShiftBegan() {
        assertThat(ExamplePages.history("abc123"))
                .contains(
                        "2026-03-26 02:00 UTC", "105 ms", "155 ms", "+48%", "\"value\":25,\"label\":\"commit=abc123\"");
    }

    @Test
    void aRunWithNoTrialsStillHasAPage() {
        assertThat(row(ExamplePages.render(SyntheticRun.of().planned("cpus=1").build()), "cpus=1"))
                .containsExactly("cpus=1", "incomplete");
    }

    @Test
    void aPageIsTheSameInEveryLocale() {
        Locale before = Locale.getDefault();
        try {
            for (String tag : List.of("de-DE", "tr-TR", "ar-EG")) {
                Locale.setDefault(Locale.forLanguageTag(tag));
                assertThat(ExamplePages.sweep("api")).isEqualTo(SWEEP);
            }
        } finally {
            Locale.setDefault(before);
        }
    }

    @Test
    void usersTextNeverBecomesMarkup() {
        String text = "</script><!--<blink>\"'";

        assertThat(List.of(
                        ExamplePages.sweep(text),
                        ExamplePages.search(text, false, 1.0),
                        ExamplePages.lab(text),
                        ExamplePages.comparison(text),
                        ExamplePages.history(text)))
                .allMatch(page -> page.contains("&lt;blink&gt;") && !page.contains("<blink") && !page.contains("<!--"));
    }

    @Test
    void twoHundredCellsStayUnderTenMegabytes() {
        assertThat(ExamplePages.large().getBytes(UTF_8).length).isLessThan(10_000_000);
    }

    /** The first line of each entry in the cell's row of the table. */
    private static List<String> row(String page, String id) {
        String row = page.lines()
                .map(line -> line.replace("&#61;", "=").replace("<wbr>", ""))
                .filter(line -> line.startsWith("<tr><td class=\"name\"><a href=\"#cell-") && line.contains("\">" + id))
                .findFirst()
                .orElseThrow();
        return Stream.of(row.split("</td>"))
                .filter(entry -> entry.contains("<td"))
                .map(entry -> entry.replaceAll("<small>.*</small>", "").replaceAll("<[^>]*>", ""))
                .toList();
    }
}
