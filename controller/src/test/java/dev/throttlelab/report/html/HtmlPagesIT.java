package dev.throttlelab.report.html;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.report.html.Browser.Window;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.testing.ReleasedRuns;
import dev.throttlelab.text.TerminalText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Rectangle;
import org.openqa.selenium.WebElement;

/** The pages in a real browser. */
class HtmlPagesIT {
    private static final String MARKUP = "</script><blink id=\"x\">a & b</blink><!--";
    private static final String UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)";

    private static Browser browser;

    @BeforeAll
    static void start(@TempDir Path folder) {
        browser = new Browser(folder);
    }

    @AfterAll
    static void stop() {
        if (browser != null) {
            browser.close();
        }
    }

    static Stream<Named<String>> pages() {
        return Stream.of(
                Named.of("sweep", ExamplePages.sweep(MARKUP)),
                Named.of("search", ExamplePages.search(MARKUP, false, 0.875)),
                Named.of("lab", ExamplePages.lab(MARKUP)),
                Named.of("comparison", ExamplePages.comparison(MARKUP)),
                Named.of("history", ExamplePages.history(MARKUP)));
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyChartIsDrawnWithNoErrorAndNoRequestAndMarkupStaysText(String page) throws IOException {
        String address = browser.open(page, Window.USUAL);
        browser.run(UNFOLD);

        assertThat(browser.all("figure.chart:has(.canvas > svg :is(.line, .marker, .bar, .part, .request))"))
                .isNotEmpty()
                .hasSameSizeAs(browser.all("figure.chart"));
        assertThat(
                        browser.evaluate(
                                "[...document.querySelectorAll('.canvas')].some(c => /NaN|undefined|Infinity/.test(c.innerHTML))"))
                .isEqualTo(false);
        assertThat(browser.all("blink")).isEmpty();
        assertThat(browser.one("main").getText()).contains(MARKUP);
        assertThat(browser.complaints()).isEmpty();
        assertThat(browser.requests()).containsExactly(address);
    }

    @ParameterizedTest
    @MethodSource("pages")
    void aNarrowDarkWindowIsDarkAndNeverScrollsSideways(String page) throws IOException {
        browser.open(page, new Window(380, "dark", true));
        browser.run(UNFOLD);

        assertThat(browser.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth"))
                .isEqualTo(0L);
        assertThat(browser.one("body").getCssValue("background-color")).isEqualTo("rgba(20, 23, 27, 1)");
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void everyFlameGraphFillsItsFrameWithNoErrorAndNoRequestAndNamesStayText() throws IOException {
        String address = browser.open(
                ExamplePages.render(ProfiledRuns.versions(ProfiledRuns.ODD, "main." + MARKUP)
                        .build()),
                Window.USUAL);
        browser.run(UNFOLD);

        assertThat(browser.all("iframe")).hasSize(5).allSatisfy(frame -> {
            assertThat(browser.evaluateIn(frame, "cpool"))
                    .asInstanceOf(InstanceOfAssertFactories.LIST)
                    .contains("main.handle", TerminalText.line(ProfiledRuns.ODD));
            assertThat(
                            browser.evaluateIn(
                                    frame,
                                    "canvasWidth > innerWidth - 40 && document.body.scrollHeight <= innerHeight && !document.querySelector('blink')"))
                    .isEqualTo(true);
        });
        assertThat(browser.evaluateIn(browser.one("#flames-1 iframe"), "parseFloat(matchval) > 8"))
                .isEqualTo(true);
        assertThat(browser.evaluateIn(
                        browser.one("#difference-1 iframe"),
                        "levels.flat().filter(f => f.color === getDiffColor(U)).map(f => f.title)"))
                .isEqualTo(List.of("main." + MARKUP, "crypto/sha256.block"));
        assertThat(browser.all("blink")).isEmpty();
        assertThat(browser.complaints()).isEmpty();
        assertThat(browser.requests()).containsExactly(address);
    }

    @Test
    void theWorstEpisodeShowsEachRequestOverEachFreeze() throws IOException {
        browser.open(ExamplePages.sweep("api"), Window.USUAL);

        assertThat(browser.all("#worst .request")).hasSize(4);
        assertThat(browser.all("#worst .freeze")).hasSize(5);
        assertThat(browser.all("#worst .request .stalled")).hasSize(4 + 3);
        assertThat(browser.one("#worst").getText()).contains("340 ms, 200 ms of it frozen");
    }

    @Test
    void overlaidCellsDifferInMoreThanColour() throws IOException {
        browser.open(ExamplePages.sweep("api"), Window.USUAL);
        assertThat(browser.all("#percentiles .series .line"))
                .extracting(line -> line.getCssValue("stroke-dasharray"))
                .hasSize(5)
                .doesNotHaveDuplicates();
        assertThat(browser.all("#sweep figure:first-child .legend .marker"))
                .extracting(marker -> marker.getDomAttribute("d"))
                .hasSize(2)
                .doesNotHaveDuplicates();
    }

    @Test
    void theTableSortsByValueAndKeepsMissingFiguresLast() throws IOException {
        browser.open(ExamplePages.sweep("api"), Window.USUAL);
        WebElement p99 = browser.one("#cells > .scroll th:nth-child(5) button");
        Supplier<List<String>> column = () -> browser.all("#cells > .scroll td:nth-child(5)").stream()
                .map(entry -> entry.getText().lines().findFirst().orElseThrow())
                .toList();

        p99.click();
        assertThat(column.get()).containsExactly("9", "65", "120 †", "340", "≥1,000", "-");
        p99.click();
        assertThat(column.get()).containsExactly("≥1,000", "340", "120 †", "65", "9", "-");
    }

    @Test
    void theFindingAndTheTableReadWithoutScripts() throws IOException {
        browser.open(ExamplePages.search("api", false, 0.875), new Window(1200, "light", false));

        assertThat(browser.one("main").getText())
                .contains("Finding: api", "cpus=0.875", "≥1,000", "--cpus=0.875")
                .doesNotContain("Latency by percentile");
        assertThat(browser.all("svg")).isEmpty();
    }

    @Test
    void aLargeRunDrawsACellOnlyWhenItIsOpenedAndPicksOutAFewCurves() throws IOException {
        browser.open(ExamplePages.large(), Window.USUAL);
        assertThat(browser.all("#cell-150 svg")).isEmpty();
        assertThat(browser.all("#percentiles .series.muted")).hasSize(195);

        browser.one("#percentiles .legend [aria-pressed=false]").click();
        assertThat(browser.all("#percentiles .series.muted")).hasSize(194);

        browser.run("document.querySelector('#cells a[href=\"#cell-150\"]').click()");
        browser.run("");
        assertThat(browser.all("#cell-150 .canvas > svg")).hasSize(4);
        assertThat(browser.complaints()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1280, 390})
    void theFirstScreenOfASweepSaysWhichLimitMetTheGoalAndWhichMissed(int width) throws IOException {
        browser.open(released("sweep"), new Window(width, "light", true));

        assertThat(firstScreen())
                .contains("cpus=0.25 missed p99 < 200ms (561 ms)", "Only cpus=1 (not established) met every goal")
                .containsPattern("cpus=1: .*p99 < 200ms could go either way");
        assertThat(browser.one("#environment").getText())
                .contains("GET /other (name=other, weight=1)")
                .doesNotContain("[{");
        assertThat(browser.complaints()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1280, 390})
    void aSearchOpensWithItsAnswerAndDrawsItAmongTheTrials(int width) throws IOException {
        browser.open(released("search"), new Window(width, "light", true));

        // It rests on a single start.
        assertThat(firstScreen()).contains("Search for cpus: 0.104 CPUs, not confirmed", "0.104 CPUs met p90 < 800ms");
        assertThat(browser.one("#search-1").getText())
                .contains("unconfirmed: 0.104", "goal: 800 ms", "--cpus=0.104", "cpu: 104m");
        assertThat(browser.all("#search-1 .series .marker")).hasSize(6);
        assertThat(browser.complaints()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1280, 800, 390})
    void noTableHidesAFigureAndNoLabelCoversARequest(int width) throws IOException {
        browser.open(released("service"), new Window(width, "light", true));
        browser.run(UNFOLD);

        assertThat(
                        browser.evaluate(
                                "[...document.querySelectorAll('td')].filter(td => td.getBoundingClientRect().right > innerWidth).length"))
                .isEqualTo(0L);
        Rectangle label = browser.one("#worst .slowest").getRect();
        assertThat(browser.all("#worst .request"))
                .isNotEmpty()
                .allMatch(bar -> bar.getRect().y >= label.y + label.height);
    }

    @Test
    void aLogAxisIsLabelledPastItsGreatestValueAndAShareStopsAtAHundred() throws IOException {
        browser.open(
                ExamplePages.render(SyntheticRun.of(
                                SyntheticTrial.of("cpus=0.5").ok(100, 300).throttled(1, 0.9),
                                SyntheticTrial.of("cpus=1").ok(100, 0.2))
                        .build()),
                Window.USUAL);

        assertThat(browser.one("#sweep figure:first-child .axis").getText()).containsPattern("(?m)^(300|500|1,000)$");
        assertThat(browser.one("#sweep figure:last-child .axis").getText())
                .contains("100%")
                .doesNotContain("120%");
    }

    @Test
    void aCellsLinkOpensItAgainAfterItWasFolded() throws IOException {
        browser.open(released("sweep"), Window.USUAL);
        WebElement link = browser.one("#cells a[href='#cell-2']");

        link.click();
        browser.one("#cell-2 > summary").click();
        assertThat(browser.all("#cell-2[open]")).isEmpty();
        link.click();
        assertThat(browser.all("#cell-2[open]")).hasSize(1);
    }

    @Test
    void aCellsBarDividesTheWidthAmongTheTailsShares() throws IOException {
        browser.open(Format.HTML.render(ExamplePages.withTail()), Window.USUAL);
        double width = browser.one("#worst .canvas").getRect().width;

        assertThat(browser.all("#worst .stack .part"))
                .extracting(part -> Math.round(100 * part.getRect().width / width))
                .containsExactly(60L, 10L, 25L, 5L);
        assertThat(browser.one("#worst").getText())
                .contains("frozen 60%", "cause: quota")
                .doesNotContain("not frozen");
        assertThat(firstScreen()).contains("the quota causes the tail", "Raise the limit");
    }

    @Test
    void anOldRunsBarShowsFrozenTimeAndLeavesTheRestUnattributed() throws IOException {
        browser.open(released("sweep"), Window.USUAL);

        assertThat(browser.all("#worst .stack")).hasSize(2);
        assertThat(browser.one("#worst .canvas").getText())
                .contains("frozen 83%", "not frozen 17%")
                .doesNotContain("idle");
    }

    private static String released(String name) {
        return Format.HTML.render(
                Report.of(RunFolder.open(ReleasedRuns.FORMAT_1.resolve(name)).load()));
    }

    /** The headings and sentences within the height of a small laptop's or a phone's window. */
    private static String firstScreen() {
        return (String) browser.evaluate("[...document.querySelectorAll('h2, p')]"
                + ".filter(each => each.getBoundingClientRect().bottom < 660).map(each => each.innerText).join('\\n')");
    }

    @Test
    void thePolicyStopsCodeThatIsNotThePagesOwn() throws IOException {
        browser.open(
                ExamplePages.history("x").replace("</main>", "<script>document.title = 'ran'</script></main>"),
                Window.USUAL);

        assertThat(browser.evaluate("document.title")).isNotEqualTo("ran");
        assertThat(browser.complaints()).singleElement().asString().contains("Content Security Policy");
    }
}
