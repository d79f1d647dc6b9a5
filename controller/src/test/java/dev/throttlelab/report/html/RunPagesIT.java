package dev.throttlelab.report.html;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.report.html.Browser.Window;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.testing.ReleasedRuns;
import dev.throttlelab.testing.WatchedFleet;
import dev.throttlelab.timeline.SimulatedStack;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** The pages of real runs of each kind, in a real browser. */
class RunPagesIT {
    private static final Path RUNS = ReleasedRuns.FORMAT_1_LATER;
    private static final Path OVERLOADED = Path.of("src/test/resources/pages/overloaded-contention");
    private static final Window PHONE = new Window(380, "light", true);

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

    static Stream<Path> runs() {
        return Stream.of(RUNS.resolve("watch"), RUNS.resolve("gate"), OVERLOADED);
    }

    @ParameterizedTest
    @MethodSource("runs")
    void everyBarIsAWholeAndNothingRunsOffAPhonesScreen(Path run) throws IOException {
        open(load(run), PHONE);

        assertEveryBarIsAWhole();
        assertThat(browser.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth"))
                .isEqualTo(0L);
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void aWatchsBarCountsRunningTimeOnce() throws IOException {
        StoredRun watch = load(RUNS.resolve("watch"));
        // Its samples were too far apart to tell when its short requests ran, and finer ones would have told.
        ObjectNode trial = Json.MAPPER.valueToTree(watch.trials().get(0));
        trial.withObject("/measured/services/0/tail").put("resolution_nanos", 4_000_000);

        open(
                new StoredRun(watch.manifest(), List.of(Json.MAPPER.convertValue(trial, Trial.class)), List.of()),
                Window.USUAL);

        assertEveryBarIsAWhole();
        assertThat(texts("#worst figure:has(.stack) .legend > *"))
                .containsExactly("frozen", "running", "idle or CPU wait");
        assertThat(browser.one("#tail").getText()).contains("idle or CPU wait");
    }

    @Test
    void aFleetOf200OpensWithTheMostHarmedAndLinksToEachContainer() throws IOException {
        WatchedFleet fleet = new WatchedFleet();
        for (int i = 0; i < 200; i++) {
            fleet.add("shop/service" + i / 2 + "-" + i, i % 20 == 0 ? 1.8 : 0.5);
            fleet.frozen(i % 20 == 0 ? 50 + i : i % 7 == 0 ? 400 : 0, i % 20 == 0 ? 60 : i % 7 == 0 ? 2 : 0);
        }
        open(fleet.run(), Window.USUAL);

        assertThat(browser.all("#fleet tbody tr")).hasSize(100);
        assertThat(browser.one("#fleet tbody tr").getText()).contains("service90", "harmful 1/2");
        assertThat(browser.all("#details details[open]")).hasSize(1);

        browser.one("#fleet tbody tr:nth-child(2) a").click();

        assertThat(browser.one("details:target[open]").getText()).contains("shop/service80-160", "that matters");
        assertThat(browser.evaluate("new Set([...document.querySelectorAll('[id]')].map((each) => each.id)).size"))
                .isEqualTo(browser.evaluate("document.querySelectorAll('[id]').length"));
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void aWatchsLimitsSortByTheirValues() throws IOException {
        open(load(RUNS.resolve("watch")), Window.USUAL);

        browser.one("#what-if th:first-child button").click();

        assertThat(texts("#what-if td:first-child"))
                .hasSizeGreaterThan(4)
                .map(Double::valueOf)
                .isSorted();
    }

    @Test
    void aGateOpensWithItsVerdictAndGivesItOneWordInTableAndChart() throws IOException {
        open(load(RUNS.resolve("gate")), Window.USUAL);

        assertThat(browser.one("main p").getText())
                .isEqualTo("Regressed: CPU per request rose 68%, from 1.86 to 3.13 ms.");
        assertThat(browser.one("main").getText())
                .containsSubsequence("leans worse", "Other findings", "causes the tail");
        assertThat(texts("#baseline td:nth-child(7)"))
                .containsExactly("leans worse", "regressed", "unchanged", "regressed");
        assertThat(texts("#baseline .canvas .tag"))
                .containsExactly("+297%, leans worse", "+68%, regressed", "+172%, regressed");
    }

    @ParameterizedTest
    @CsvSource({"stages, A limit of 1 CPU", "replay, The smallest limit that met the goals is 0.2 CPUs"})
    void varyingTrafficOpensWithWhatItNeeds(String run, String opening) throws IOException {
        open(load(RUNS.resolve(run)), Window.USUAL);

        assertThat(browser.one("main p").getText()).startsWith(opening);
    }

    @Test
    void anOverloadedNodeOpensWithItsFailuresAndSortsItsLimitsByTheirValues() throws IOException {
        open(load(OVERLOADED), Window.USUAL);

        assertThat(browser.one("main p").getText())
                .startsWith("No choice of request and limit works")
                .contains("100%");
        browser.one("#cells > .scroll th:first-child button").click();
        assertThat(texts("#cells > .scroll td:first-child"))
                .map(id -> id.replaceFirst(".*cpus=", ""))
                .containsExactly("0.35", "0.65", "0.7");
    }

    @Test
    void sizesAndDurationsSortByTheirValuesAndVersionsByTheirParts() throws IOException {
        open(load(OVERLOADED), Window.USUAL);

        assertThat(browser.evaluate("""
                        ['memory=1GiB', 'memory=512MiB', 'period=1s', 'period=50ms', '1,000/s', '200/s', 'cpus=none',
                         'cpus=2', 'image=api:1.10', 'image=api:1.9']
                        .sort((a, b) => alphabet.compare(sortKey(a), sortKey(b))).join(' ')"""))
                .isEqualTo("200/s 1,000/s cpus=2 cpus=none image=api:1.9 image=api:1.10 memory=512MiB memory=1GiB "
                        + "period=50ms period=1s");
    }

    @Test
    void aSearchOpensTheCellOfItsAnswerAndDrawsThatCellsSlowestRequests() throws IOException {
        open(load(ReleasedRuns.FORMAT_1.resolve("search")), Window.USUAL);

        assertThat(texts(".fold[open] > summary .name")).containsExactly("cpus=0.104,duration=50s");
        assertThat(browser.one("#worst figure:has(.request) figcaption").getText())
                .startsWith("cpus=0.104,");
    }

    @Test
    void theChartOfTheSlowestRequestsSaysHowManyItLeavesOut() throws IOException {
        browser.open(ExamplePages.sweep("api"), Window.USUAL);

        assertThat(browser.one("#worst").getText()).contains("The chart has 4 requests", "leaves out 16 others");
    }

    @Test
    void theKeyboardReachesSelectsAndScrollsTheLinesToPaste() throws IOException {
        open(load(ReleasedRuns.FORMAT_1.resolve("search")), new Window(240, "light", true));
        WebElement command = browser.one("#environment pre");

        for (int i = 0; i < 30 && browser.all("#search-1 pre:focus").isEmpty(); i++) {
            browser.press(Keys.TAB);
        }
        assertThat(browser.evaluate("getSelection().toString()")).asString().contains("--cpus=0.104");

        command.sendKeys(Keys.ARROW_RIGHT);
        browser.await("document.querySelector('#environment pre').scrollLeft > 0");
    }

    @Test
    void aStacksSlowestRequestsAreDrawnOverALaneForEachService() throws IOException {
        SimulatedStack stack = new SimulatedStack(0);
        stack.cpus.putAll(Map.of("db", 0.21, "batch", 0.2));

        open(stack.stored(), PHONE);

        assertThat(browser.one("main p").getText()).startsWith("The quota of db causes the tail");
        assertThat(texts("#worst .lane text"))
                .hasSize(5)
                .contains("db: its quota causes the tail", "batch: its quota delays no request");
        assertThat(browser.all("#worst .lane .bystander")).hasSizeBetween(20, 21);
        // The slowest request spans a thaw of the database.
        assertThat(browser.evaluate("""
                        (() => {
                          const edges = (selector) => [...document.querySelectorAll(selector)].map(box => box.getBBox());
                          const slowest = d3.greatest(edges('#worst .request rect'), bar => bar.width);
                          return edges('#worst .lane .stalled').some(freeze =>
                              freeze.x + freeze.width > slowest.x && freeze.x + freeze.width < slowest.x + slowest.width);
                        })()""")).isEqualTo(true);
        assertThat(browser.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth"))
                .isEqualTo(0L);
        assertThat(browser.complaints()).isEmpty();
    }

    private static void assertEveryBarIsAWhole() {
        double width = browser.one("#worst .canvas > svg").getRect().width;
        assertThat((List<?>) browser.evaluate("""
                        [...document.querySelectorAll('#worst .stack')]
                        .map(bar => d3.sum(bar.querySelectorAll('.part'), part => part.getBBox().width))"""))
                .isNotEmpty()
                .allSatisfy(
                        length -> assertThat(((Number) length).doubleValue()).isCloseTo(width, within(1.0)));
    }

    private static List<String> texts(String selector) {
        return browser.all(selector).stream().map(WebElement::getText).toList();
    }

    private static StoredRun load(Path run) {
        return RunFolder.open(run).load();
    }

    private static void open(StoredRun run, Window window) throws IOException {
        browser.open(Format.HTML.render(Report.of(run)), window);
    }
}
