package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Status;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The verbs that read stored runs, and the exit codes that results earn. */
class StoredRunCommandsTest {
    @TempDir
    Path shelf;

    private record Ended(int code, String out, String err) {}

    private static Ended throttlelab(String... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = Throttlelab.execute(new PrintWriter(out), new PrintWriter(err), args);
        return new Ended(code, out.toString(), err.toString());
    }

    private static List<SyntheticTrial> trials(String id, double latencyMs) {
        return IntStream.range(0, 3)
                .mapToObj(i -> SyntheticTrial.of(id).seconds(3).repetition(i).ok(300, latencyMs))
                .toList();
    }

    /** Stores a run with its summary, and returns its folder. */
    private String store(String name, SyntheticRun run) {
        RunFolder folder = run.store(shelf.resolve(name));
        folder.write(RunFolder.SUMMARY, Format.JSON.render(new Report(RunSummarizer.of(run.build()), run.build())));
        return folder.path().toString();
    }

    private String store(String name, String id, double latencyMs) {
        return store(name, SyntheticRun.of(trials(id, latencyMs)));
    }

    private static int code(SyntheticRun run) {
        return ExitCode.of(RunSummarizer.of(run.build()));
    }

    @Test
    void aRunExitsByItsWorstCell() {
        SyntheticTrial slow = SyntheticTrial.of("cpus=1").ok(100, 50);

        assertThat(code(SyntheticRun.of(slow).goals("p99 < 100ms"))).isEqualTo(0);
        assertThat(code(SyntheticRun.of(slow).goals("p99 < 10ms"))).isEqualTo(1);
        assertThat(code(SyntheticRun.of(slow).goals("p99 < 10ms").planned("cpus=2")))
                .isEqualTo(3);
        assertThat(code(SyntheticRun.of(
                        slow, SyntheticTrial.of("cpus=2").attempt(2).status(Status.FAILED, "it exited"))))
                .isEqualTo(3);
        assertThat(code(SyntheticRun.of(SyntheticTrial.of("all").failed(100, "status 404"))))
                .isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({"20, 0", "40, 1"})
    void aPlansBaselineSetsTheExitCode(double latencyMs, int code) {
        List<SyntheticTrial> trials = new ArrayList<>(trials("image=old", 20));
        trials.addAll(trials("image=new", latencyMs));

        assertThat(code(SyntheticRun.of(trials).baseline("target.image", "old")))
                .isEqualTo(code);
    }

    @Test
    void compareExitsByItsVerdicts() throws IOException {
        String base = store("base", "cpus=1", 20);
        String slower = store("slower", "cpus=1", 40);
        String unsure = store("unsure", "cpus=1", 22);
        JsonNode cell = Json.MAPPER
                .readTree(
                        throttlelab("compare", base, slower, "--format", "json").out())
                .at("/cells/0");

        assertThat(cell.fieldNames()).toIterable().contains("id", "verdict", "p99_ratio", "ratio_low", "ratio_high");
        assertThat(cell.get("verdict").asText()).isEqualTo("regressed");
        assertThat(throttlelab("compare", base, slower).code()).isEqualTo(1);
        assertThat(throttlelab("compare", slower, base).code()).isEqualTo(0);
        assertThat(throttlelab("compare", base, slower, "--threshold", "150%").code())
                .isEqualTo(0);
        assertThat(throttlelab("compare", base, unsure).code()).isEqualTo(0);
        assertThat(throttlelab("compare", base, unsure, "--fail-on", "inconclusive")
                        .code())
                .isEqualTo(1);
    }

    @Test
    void compareCannotPassWhatItCouldNotMeasure() {
        String base = store("base", "cpus=1", 20);

        assertThat(throttlelab("compare", base, store("other", "cpus=2", 20)).code())
                .isEqualTo(3);
        assertThat(throttlelab(
                                "compare",
                                base,
                                store(
                                        "part",
                                        SyntheticRun.of(trials("cpus=1", 40)).planned("cpus=2")))
                        .code())
                .isEqualTo(3);
    }

    @Test
    void badUsageExitsTwoWithItsCause() {
        String run = store("run", "all", 20);
        Map.of(
                        "takes a percentage", throttlelab("compare", run, run, "--threshold", "0.1"),
                        "does not exist", throttlelab("report", run + "-gone"),
                        "holds no run", throttlelab("report", shelf.toString()),
                        "holds no runs", throttlelab("history", run + "/trials"),
                        "cannot show a history", throttlelab("history", run, "--format", "junit"))
                .forEach((cause, ended) -> {
                    assertThat(ended.code()).as(cause).isEqualTo(2);
                    assertThat(ended.err()).contains(cause);
                    assertThat(ended.out()).isEmpty();
                });
    }

    @Test
    void reportNamesATruncatedTrialAndShowsTheRest() throws IOException {
        String run = store("run", "all", 20);
        Files.writeString(Path.of(run, "trials/00002/result.json"), "{\"format\":1,\"seq");
        Ended ended = throttlelab("report", run);

        assertThat(ended.code()).isEqualTo(0);
        assertThat(ended.out())
                .contains("2 valid trials", "incomplete", "trials/00002/result.json is damaged", "throttlelab resume");
    }

    @Test
    void historySkipsADamagedRunAndRebuildsALostSummary() throws IOException {
        for (int night = 1; night <= 9; night++) {
            store(
                    "runs/" + (10 - night),
                    SyntheticRun.of(trials("cpus=1", night < 6 ? 20 : 30))
                            .startedAt("2026-01-0" + night + "T00:00:00Z")
                            .label("commit", "c" + night));
        }
        Files.writeString(shelf.resolve("runs/8/run.json"), "{");
        Files.writeString(shelf.resolve("runs/7/summary.json"), "{");
        Ended ended = throttlelab("history", shelf.toString());

        assertThat(ended.code()).isEqualTo(0);
        assertThat(ended.out())
                .startsWith("8 runs")
                .contains("p99 rose from 20 ms to 30 ms at runs/4 (commit=c6)", "runs/8: run.json is damaged");
        assertThat(throttlelab("history", shelf.toString(), "--format", "csv").out())
                .containsOnlyOnce("p99_ms,30,step,runs/4,");
        assertThat(throttlelab("history", shelf.resolve("runs/8").toString()).code())
                .isEqualTo(3);
    }

    @Test
    void historyFollowsACellAfterItsAxisIsNarrowed() throws IOException {
        store(
                "wide",
                SyntheticRun.of(
                        SyntheticTrial.of("cpus=0.5").ok(100, 40),
                        SyntheticTrial.of("cpus=1").ok(100, 20)));
        store(
                "narrow",
                SyntheticRun.of(SyntheticTrial.of("all")
                                .setting("limits.cpus", "1")
                                .ok(100, 21))
                        .startedAt("2026-02-01T00:00:00Z"));
        JsonNode cell = Json.MAPPER
                .readTree(throttlelab("history", shelf.toString(), "--format", "json")
                        .out())
                .at("/cells/1");

        assertThat(cell.get("id").asText()).isEqualTo("cpus=1");
        assertThat(cell.at("/series/0/points").findValuesAsText("value")).containsExactly("20", "21");
    }

    @Test
    void historySaysWhenAShiftCameWithAChangeOfPlanOrMachine() {
        for (int night = 1; night <= 6; night++) {
            boolean late = night > 3;
            store(
                    "night-" + night,
                    SyntheticRun.of(SyntheticTrial.of("all")
                                    .setting("load.rate", late ? "20" : "10")
                                    .ok(100, late ? 40 : 20))
                            .environment("kernel", late ? "6.8" : "6.1")
                            .startedAt("2026-01-0" + night + "T00:00:00Z"));
        }
        assertThat(throttlelab("history", shelf.toString(), "--format", "json").out())
                .contains("changed there too: load.rate: 10 → 20; kernel: 6.1 → 6.8.");
    }
}
