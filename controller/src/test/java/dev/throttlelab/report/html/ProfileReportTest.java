package dev.throttlelab.report.html;

import static dev.throttlelab.report.html.ProfiledRuns.ODD;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.RunComparator;
import dev.throttlelab.analysis.profile.SyntheticProfile;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Profile;
import dev.throttlelab.store.result.StoredRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProfileReportTest {
    private static Report report(StoredRun run) {
        return new Report(RunSummarizer.of(run), run);
    }

    @Test
    void aStoredRunNamesWhatSpentTheQuotaAndWhatIsNew(@TempDir Path folder) throws IOException {
        Report report = report(ProfiledRuns.versions("main.sweepCache", "main.auditRequest")
                .store(folder)
                .load());
        JsonNode summary = Json.MAPPER.readTree(Format.JSON.render(report));
        JsonNode first = summary.at("/comparison/cells/0/functions/0");

        assertThat(report.summary().findings())
                .filteredOn(finding -> finding.contains("sweepCache"))
                .singleElement()
                .asString()
                .matches(
                        "At \\S+, `main.sweepCache` is 1\\d% of all CPU time, but [3-6]\\d% in the periods that froze.");
        assertThat(report.summary().comparison().findings().get(1))
                .matches("`main.auditRequest` is new, and takes 0.\\d+ ms of CPU per request.");
        assertThat(first.get("function").asText()).isEqualTo("main.auditRequest");
        assertThat(first.get("base_ms").doubleValue()).isZero();
        assertThat(first.get("new_ms").doubleValue()).isBetween(0.5, 0.75);
        assertThat(summary.at("/cells/0/profile/before_freezes").findValuesAsText("function"))
                .contains("main.sweepCache");
        String docs = Files.readString(Path.of("../docs/profiles.md"));
        List.of(first, summary.at("/cells/0/profile"), summary.at("/cells/0/profile/spent_quota"))
                .forEach(part -> part.fieldNames()
                        .forEachRemaining(name -> assertThat(docs).contains("`" + name + "`")));
    }

    @Test
    void theFunctionsAgainstAnEarlierRunAreInALaterReportOfItsFolder(@TempDir Path path) throws IOException {
        RunFolder folder = SyntheticRun.of(ProfiledRuns.trials("cpus=0.5", "main.sweep", "main.audit"))
                .store(path);
        Comparison comparison = RunComparator.between(
                SyntheticRun.of(ProfiledRuns.trials("cpus=0.5", "main.sweep", ""))
                        .build(),
                folder.load(),
                0.1);
        Files.writeString(path.resolve(RunFolder.COMPARISON), Format.JSON.render(comparison));

        assertThat(Format.MARKDOWN.render(report(folder.load())
                        .against(folder.readDerived(RunFolder.COMPARISON, Comparison.class)
                                .orElseThrow())))
                .containsPattern("\\| main.audit \\| 0 \\| 0.\\d+ \\| \\+0.\\d+ \\| \\+0.\\d+ to \\+0.\\d+ \\|");
    }

    @Test
    void oneTrialOnASideDoesNotClearItsFunctions() {
        StoredRun base = SyntheticRun.of(ProfiledRuns.trials("cpus=0.5", "main.sweep", ""))
                .build();
        StoredRun once = SyntheticRun.of(ProfiledRuns.trials("cpus=0.5", "main.sweep", "main.audit")
                        .subList(0, 1))
                .build();

        assertThat(Format.MARKDOWN.render(RunComparator.between(base, once, 0.1)))
                .contains("functions were not compared")
                .doesNotContain("no function changed");
        assertThat(Format.MARKDOWN.render(RunComparator.between(base, base, 0.1)))
                .contains("no function changed");
    }

    @Test
    void inAStackTheServiceIsNamedWithItsFunction() {
        List<SyntheticTrial> trials = new ArrayList<>();
        for (String version : List.of("old", "new")) {
            List<SyntheticTrial> proxy = ProfiledRuns.trials("image=" + version, "main.step0", "");
            List<SyntheticTrial> db = ProfiledRuns.trials(
                    "cpus=0.5,image=" + version, "main.vacuum", version.equals("new") ? "main.audit" : "");
            IntStream.range(0, 3).forEach(i -> trials.add(proxy.get(i).service("db", db.get(i))));
        }
        Summary summary = RunSummarizer.of(
                SyntheticRun.of(trials).baseline("target.image", "old").build());

        assertThat(summary.findings()).anyMatch(finding -> finding.contains(", in db, `main.vacuum` is 1"));
        assertThat(summary.comparison().findings().get(1)).startsWith("In db, `main.audit` is new");
        assertThat(summary.comparison().cells().get(0).functions())
                .extracting(change -> change.service() + " " + change.function())
                .containsExactly("db main.audit");
    }

    @Test
    void aTailOfOwnWorkNamesTheCodeToMakeCheaper() {
        Profile profile = new SyntheticProfile(60)
                .requests(30, 10, random -> "shop;main.handle;main.render;fmt.Sprintf")
                .build(1);
        StoredRun run = SyntheticRun.of(SyntheticTrial.of("all")
                        .ok(990, 10)
                        .ok(10, 40)
                        .running(0.95)
                        .profile(profile))
                .build();

        assertThat(String.join("\n", RunSummarizer.of(run).findings()))
                .contains(
                        "Make that work cheaper, starting with `main.render`, or",
                        "`main.render` is 100% of all CPU time, and 100% while the slowest 1% of requests were open.");
    }

    @Test
    void aFunctionsNameStaysTextInEveryFormat() {
        Report report = report(ProfiledRuns.versions(ODD + "a", ODD + "b").build());
        Comparison comparison = report.summary().comparison();

        for (Format format : List.of(Format.TEXT, Format.MARKDOWN, Format.CSV, Format.JSON)) {
            assertThat(format.render(report) + format.render(comparison))
                    .contains("operator")
                    .doesNotContain("\u001b", "\u2028");
        }
        assertThat(Format.MARKDOWN.render(report))
                .contains("operator&lt;'\\\\\"\\|\\`")
                .doesNotContain("<blink", "<!--");
        assertThat(Format.HTML.render(report)).contains("&lt;blink&gt;").doesNotContain("<blink", "<!--");
        assertThat(Format.CSV.render(comparison)).contains("first_function.function", "'=</script>");
    }

    @Test
    void onlyAPageWithProfilesCarriesTheLibraryAndManyCellsDoNotSwellIt() {
        Map<String, Double> wide = IntStream.range(0, 300)
                .mapToObj(stack -> IntStream.range(0, 20)
                        .mapToObj(depth -> stack + "_" + depth + ".".repeat(60))
                        .collect(Collectors.joining(";", "t;", "")))
                .collect(Collectors.toMap(stack -> stack, stack -> 1.0));
        Profile profile = SyntheticProfile.drawn(3000, wide, new Random(1));
        String page = ExamplePages.render(SyntheticRun.of(IntStream.rangeClosed(1, 14)
                        .mapToObj(rate ->
                                SyntheticTrial.of("rate=" + rate).ok(10, 5).profile(profile))
                        .toList())
                .build());

        assertThat(StringUtils.countMatches(page, "\"kind\":\"flame\"")).isEqualTo(12);
        assertThat(page).contains("Copyright The async-profiler authors", "apache.org/licenses/LICENSE-2.0");
        assertThat(page).contains("12 of 14 profiles are shown").hasSizeLessThan(3_000_000);
        assertThat(ExamplePages.sweep("api")).doesNotContain("async-profiler", "unsafe-hashes");
    }
}
