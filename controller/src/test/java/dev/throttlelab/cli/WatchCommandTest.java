package dev.throttlelab.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.model.KernelRecord;
import dev.throttlelab.report.Format;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.Watched;
import dev.throttlelab.testing.ReleasedRuns;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Recordings of one thread under half a CPU. Each second it starts an 80 ms request at a refill, which is frozen from 50
 * to 100 ms and ends at 130 ms. Requests of 1 ms arrive between, and cost too little to show.
 */
class WatchCommandTest {
    private static final long EPOCH_SECONDS = 1_790_000_000;
    private static final String HEADER = "time_us,usage_usec,nr_periods,nr_throttled,throttled_usec";

    @TempDir
    Path folder;

    private final StringWriter err = new StringWriter();
    private int runs;

    @Test
    void frozenTimeIsFoundAcrossStretchesAndTheModelNamesALimit() throws IOException {
        JsonNode summary = watch(samples(450, 5));

        JsonNode cell = summary.at("/cells/0");
        assertThat(cell.at("/cpu/nr_throttled").asLong()).isEqualTo(450);
        assertThat(cell.at("/cpu/frozen_ms").asDouble()).isCloseTo(450 * 50, withinPercentage(3));
        assertThat(cell.at("/watch/period_cpus/max").asDouble()).isCloseTo(0.5, within(0.03));
        assertThat(cell.at("/watch/smallest_cpus").asDouble()).isBetween(0.55, 0.8);
        assertThat(codes(summary)).containsSubsequence("watch_throttling_matters", "smallest_limit");
        assertThat(summary.get("what_if")).isEqualTo(cell.get("what_if")).anySatisfy(limit -> {
            assertThat(limit.get("cpus").asDouble()).isEqualTo(1);
            assertThat(limit.get("frozen_ms").asDouble()).isZero();
        });
    }

    @ParameterizedTest
    @CsvSource({"harmful, 1", "'contended,unknown', 0", "bad, 2"})
    void failOnSetsTheExitCode(String verdicts, int code) throws IOException {
        String file = Files.write(folder.resolve("harmed.csv"), samples(20, 5)).toString();
        String[] command = {
            "watch",
            "--samples",
            file,
            "--cpus=0.5",
            "--cores=1",
            "--kernel=6.12",
            "--out",
            out(),
            "--fail-on",
            verdicts
        };

        assertThat(execute(new StringWriter(), command)).isEqualTo(code);
    }

    @Test
    void manyShortThrottlesAreSaidNotToMatter() throws IOException {
        List<String> lines = new ArrayList<>(List.of(HEADER));
        for (long ms = 0; ms <= 20_000; ms += 4) {
            lines.add(ms * 1000 + "," + ms * 480 + "," + ms / 100 + "," + ms / 400 + "," + ms / 400 * 400);
        }

        JsonNode summary = watch(lines);

        assertThat(summary.at("/cells/0/cpu/throttled_share").asDouble()).isEqualTo(0.25);
        assertThat(codes(summary)).contains("watch_throttling_harmless", "watch_saturated");
        assertThat(summary.get("what_if")).isEmpty();
    }

    @Test
    void theKernelDecidesWhetherThrottledTimeThatNoWorkFollowsIsAFreeze() throws IOException {
        List<String> lines = new ArrayList<>(List.of(HEADER));
        for (long ms = 0; ms <= 20_000; ms += 5) {
            long freezes = (ms + 900) / 1000;
            long usedMs = ms / 1000 * 50 + Math.min(50, ms % 1000);
            lines.add(ms * 1000 + "," + usedMs * 1000 + "," + ms / 100 + "," + freezes + "," + freezes * 50_000);
        }
        String file = Files.write(folder.resolve("idle.csv"), lines).toString();

        JsonNode old =
                json("watch", "--samples", file, "--cpus", "0.5", "--cores", "1", "--kernel", "5.15", "--out", out());
        JsonNode recent = watch(lines);

        assertThat(recent.at("/cells/0/cpu/frozen_ms").asDouble()).isCloseTo(20 * 50, withinPercentage(3));
        assertThat(old.at("/cells/0/cpu/frozen_ms").asDouble()).isLessThan(20 * 50 / 2);
    }

    @Test
    void resumeGivesEveryConditionThatAWatchsSamplesNeed() {
        assertThat(execute(
                        new StringWriter(),
                        "resume",
                        ReleasedRuns.FORMAT_1_LATER.resolve("watch").toString()))
                .isEqualTo(2);
        assertThat(err.toString()).contains("samples.csv --cpus 0.11 --period 100ms --cores 2 --kernel 6.18.44");
    }

    @Test
    void coarseSamplesGiveBoundsAndNoFigureThatLooksExact() throws IOException {
        JsonNode summary = watch(samples(60, 1000));

        JsonNode watch = summary.at("/cells/0/watch");
        assertThat(summary.at("/cells/0/cpu/frozen_ms").isNull()).isTrue();
        assertThat(60 * 50.0)
                .isBetween(
                        watch.get("frozen_low_ms").asDouble(),
                        watch.get("frozen_high_ms").asDouble());
        assertThat(watch.get("smallest_cpus").isNull()).isTrue();
        assertThat(summary.get("what_if")).isEmpty();
        assertThat(codes(summary)).contains("samples_coarse");
    }

    @ParameterizedTest
    @CsvSource({"1000, 10000", "10, 1000"})
    void countersFromACacheAreAsFarApartAsItsRefreshes(int pollMs, int refreshMs) throws IOException {
        List<String> lines = new ArrayList<>(List.of(HEADER));
        for (long ms = 0; ms < 65_000; ms += pollMs) {
            long at = ms / refreshMs * refreshMs;
            lines.add(ms * 1000 + "," + at * 200 + "," + at / 100 + "," + at * 3 / 1000 + "," + at * 150);
        }

        JsonNode cell = watch(lines, "--what-if", "0.5").at("/cells/0");

        assertThat(cell.at("/watch/sample_interval_ms").asDouble()).isEqualTo(refreshMs);
        assertThat(cell.at("/watch/mean_cpus").asDouble()).isEqualTo(0.2);
        assertThat(cell.get("what_if")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"12, 0", "600, 2", "1, 200"})
    void tooLittleWorkGetsNoLimit(int seconds, int millicpus) throws IOException {
        JsonNode summary = watch(steady(seconds, millicpus));

        assertThat(summary.at("/cells/0/watch/smallest_cpus").isNull()).isTrue();
        assertThat(summary.at("/cells/0/watch/recommended_cpus").isNull()).isTrue();
        assertThat(codes(summary)).contains("watch_too_little_work");
    }

    @Test
    void aTargetThatUsesNineTenthsOfItsLimitGetsNoOther() throws IOException {
        assertThat(watch(steady(20, 460)).at("/cells/0/watch/recommended_cpus").isNull())
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {19, 300})
    void theRecommendedLimitHoldsWhenRequestsCostMore(int millicpus) throws IOException {
        JsonNode summary = watch(steady(20, millicpus));
        String limit = summary.at("/cells/0/watch/recommended_cpus").asText();

        JsonNode dearer = watch(steady(20, millicpus * 115 / 100), "--what-if", limit);

        assertThat(dearer.at("/what_if/0/throttled_share").asDouble(1)).isLessThan(0.05);
        assertThat(Double.parseDouble(limit)).isLessThan(2.5 * millicpus / 1000);
        assertThat(summary.get("findings").toString()).contains("its limit of 0.5 CPUs", "Set a limit of " + limit);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "25", "50", "0 55"})
    void aLogOfPartOfTheWatchGivesTheCpuPerRequestOfThatPart(String starts) throws IOException {
        String[] parts = starts.split(" ", -1);
        List<String> lines = new ArrayList<>(List.of("time,duration"));
        for (String start : parts) {
            IntStream.range(0, 1000 / parts.length)
                    .forEach(i ->
                            lines.add(String.format(Locale.ROOT, "%.3f,0.003", Integer.parseInt(start) + i / 100.0)));
        }
        Path log = Files.write(folder.resolve("part.csv"), lines);

        JsonNode summary = watch(steady(60, 200), "--requests", log.toString());

        assertThat(summary.at("/cells/0/cpu/per_request_ms").asDouble()).isCloseTo(2, withinPercentage(2));
        assertThat(codes(summary)).contains("log_covers_part");
    }

    @Test
    void cpuTimeFromOutsideTheLogIsNotTakenForItsRequestsOwnWork() throws IOException {
        List<String> lines = new ArrayList<>(List.of("time,duration"));
        IntStream.range(0, 1000).forEach(i -> lines.add(String.format(Locale.ROOT, "%.3f,0.015", i / 100.0)));
        Path log = Files.write(folder.resolve("part.csv"), lines);

        // Each of these requests costs 2 ms of its 15. All of the minute's CPU time would make that 12.
        JsonNode summary = watch(steady(60, 200), "--requests", log.toString());

        assertThat(summary.at("/cells/0/tail/cause").asText()).isEqualTo("unknown");
    }

    @ParameterizedTest
    @CsvSource({"'', no cgroup", "'time,duration', no cgroup", "'started 4 workers', access.log"})
    void aLogThatCannotBeReadIsRefusedBeforeTheTargetIsLookedFor(String text, String message) throws IOException {
        Path log = Files.writeString(folder.resolve("access.log"), text + "\n");

        assertThat(execute(new StringWriter(), "watch", "--cgroup", "/absent", "--requests", log.toString()))
                .isEqualTo(2);
        assertThat(err.toString()).contains(message);
    }

    @Test
    void aResetAJunkLineADamagedNumberAndACutLastLineAreNamedAndCostNothingElse() throws IOException {
        List<String> lines = samples(10, 5);
        samples(10, 5).stream()
                .skip(1)
                .forEach(line -> lines.add(
                        (Long.parseLong(line.split(",", -1)[0]) + 11_000_000) + line.substring(line.indexOf(','))));
        lines.add(300, "cat: cpu.stat: No such file");
        lines.set(700, lines.get(700).replaceFirst(",", ",9"));
        lines.add(lines.get(lines.size() - 1).substring(0, 20));

        JsonNode cell = watch(lines).at("/cells/0");

        assertThat(cell.at("/cpu/nr_throttled").asLong()).isEqualTo(20);
        assertThat(cell.at("/cpu/usage_ms").asDouble()).isEqualTo(20 * 80);
        assertThat(cell.get("warnings").toString()).contains("301, 701, 4005", "reset 1 time, first at line 2004");
    }

    @Test
    void aSpreadsheetsCopyReadsTheSame() throws IOException {
        List<String> clean = samples(10, 5);
        Path saved = Files.writeString(
                folder.resolve("saved.csv"),
                "\uFEFFCounters;;;;\r\n" + String.join("\r\n", clean).replace(',', ';') + "\r\n;;;;\r\n",
                StandardCharsets.UTF_16LE);

        assertThat(json(
                                "watch",
                                "--samples",
                                saved.toString(),
                                "--cpus",
                                "500m",
                                "--cores",
                                "1",
                                "--kernel",
                                "6.12",
                                "--out",
                                out())
                        .at("/cells/0"))
                .isEqualTo(watch(clean).at("/cells/0"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --cpus none --cores 2                          | does not fit --cpus
            --cpus 8 --cores 16 --kernel 6.8               | does not fit --cpus
            --cpus 0.5 --cores 2 --kernel 6.8 --period 1s  | give --period
            --cores 2                                      | needs the limit
            --cpus 0.5 --kernel 6.8                        | needs --cores
            --cpus 0.5 --cores 2                           | needs --kernel
            --cpus 0.5 --cores 2 --kernel v6.8             | needs --kernel
            --cpus 0.5 --for 1m                            | --for is only for a live watch
            --cpus 0.5 --what-if x                         | --what-if: 'x' is not
            """)
    void conditionsThatDoNotFitAreRefused(String options, String message) throws IOException {
        Path file = Files.write(folder.resolve("samples.csv"), samples(20, 5));

        assertThat(execute(
                        new StringWriter(), ("watch --samples " + file + " --out " + out() + " " + options).split(" ")))
                .isEqualTo(2);
        assertThat(err.toString()).contains(message);
        assertThat(folder.resolve("run-1")).doesNotExist();
    }

    @Test
    void aLogShowsHowMuchOfItsTailWasTheQuota() throws IOException {
        JsonNode cell = watch(samples(100, 5), "--requests", log(0, ms -> true)).at("/cells/0");

        assertThat(cell.at("/latency_ms/p99").asDouble()).isEqualTo(130);
        assertThat(cell.at("/tail/frozen_share").asDouble()).isCloseTo(50 / 130.0, within(0.03));
        assertThat(cell.at("/tail/cause").asText()).isEqualTo("quota");
        assertThat(cell.at("/tail/p99_without_limit_ms").asDouble()).isCloseTo(80, withinPercentage(25));
        assertThat(cell.get("warnings")).isEmpty();
    }

    @Test
    void aLogOnAnotherClockGivesNoTailAndOneFromInsideTheLimitAWarning() throws IOException {
        JsonNode shifted = watch(samples(100, 5), "--requests", log(440, ms -> true));
        JsonNode inside = watch(samples(100, 5), "--requests", log(0, ms -> ms < 50 || ms >= 100));

        assertThat(shifted.at("/cells/0/tail").isNull()).isTrue();
        assertThat(codes(shifted)).contains("log_clock_differs");
        assertThat(codes(inside)).contains("log_inside_limit");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anNginxLogGivesBoundsUnlessItHasMilliseconds(boolean precise) throws IOException {
        Path log = Files.write(
                folder.resolve("access.log"),
                IntStream.range(1, 20)
                        .mapToObj(second -> "::1 - - [21/Sep/2026:14:13:%d +0000] \"GET / HTTP/1.1\" 200 2 0.130%s"
                                .formatted(20 + second, precise ? " " + (EPOCH_SECONDS + second) + ".130" : ""))
                        .toList());

        JsonNode cell = watch(samples(20, 5), "--requests", log.toString()).at("/cells/0");

        assertThat(cell.at(precise ? "/tail/frozen_share" : "/watch/tail_frozen_high")
                        .asDouble())
                .isCloseTo(50 / 130.0, within(0.03));
        assertThat(cell.at(precise ? "/watch/tail_frozen_high" : "/tail").isNull())
                .isTrue();
    }

    @Test
    void itsRunOpensInEveryFormatAndCannotBeResumed() throws IOException {
        JsonNode summary = watch(samples(100, 5), "--requests", log(0, ms -> true));
        String run = folder.resolve("run-1").toString();

        assertThat(json("report", run)).isEqualTo(summary);
        for (Format format : Format.values()) {
            StringWriter out = new StringWriter();
            assertThat(execute(out, "report", run, "--format", format.toString()))
                    .as("%s: %s", format, err)
                    .isZero();
            assertThat(out.toString()).isNotBlank();
        }
        assertThat(execute(new StringWriter(), "history", folder.toString()))
                .as(err.toString())
                .isZero();
        assertThat(execute(new StringWriter(), "compare", run, run)).isEqualTo(2);
        assertThat(execute(new StringWriter(), "resume", run)).isEqualTo(2);
    }

    @Test
    void aKernelsRecordWithoutAQuotaPredictsItsTwinWithOne() throws IOException {
        KernelRecord twin = new KernelRecord(Path.of("src/test/resources/kernel-records/pool16.txt.gz"));
        KernelRecord free = new KernelRecord(Path.of("src/test/resources/kernel-twins/pool16.txt.gz"));

        Watched.WhatIf predicted =
                free.watched(folder.resolve("samples.csv"), 2, 2).whatIf().get(0);

        assertThat(predicted.throttledShare()).isCloseTo(twin.trueThrottledShare(), within(0.1));
        assertThat(predicted.frozenMs()).isCloseTo(twin.trueFrozenMs(), withinPercentage(30));
        assertThat(twin.trueThrottledShare()).isBetween(predicted.throttledShareLow(), predicted.throttledShareHigh());
        assertThat(twin.trueFrozenMs()).isBetween(predicted.frozenLowMs(), predicted.frozenHighMs());
        assertThat(predicted.delayP99LowMs()).isLessThan(predicted.delayP99Ms());
        assertThat(predicted.delayP99HighMs()).isGreaterThan(predicted.delayP99Ms());

        Watched.WhatIf tighter =
                free.watched(folder.resolve("again.csv"), 2, 1.9).whatIf().get(0);
        assertThat(tighter.delayP99Ms()).isNotNull();
        assertThat(tighter.delayP99HighMs())
                .as("a slower machine would need 1.87 of the 1.9 CPUs")
                .isNull();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10, 50, 500})
    void theBoundsHoldOnAKernelsRecordHoweverCoarseItsSamples(int every) throws IOException {
        KernelRecord record = new KernelRecord(Path.of("src/test/resources/kernel-records/pool16.txt.gz"));

        Watched watched = record.watched(folder.resolve("samples.csv"), every, 2);

        assertThat(record.trueFrozenMs()).isBetween(watched.frozenLowMs(), watched.frozenHighMs());
    }

    private static List<String> steady(int seconds, int millicpus) {
        List<String> lines = new ArrayList<>(List.of(HEADER));
        for (long ms = 0; ms <= seconds * 1000L; ms += 10) {
            lines.add(ms * 1000 + "," + ms * millicpus + "," + ms / 100 + ",0,0");
        }
        return lines;
    }

    private static List<String> samples(int seconds, int stepMs) {
        List<String> lines = new ArrayList<>(List.of(HEADER));
        for (long ms = 0; ms <= seconds * 1000L; ms += stepMs) {
            long within = ms % 1000;
            long usedMs = ms / 1000 * 80 + Math.min(within, 50) + Math.max(0, Math.min(within - 100, 30));
            long throttles = (ms + 900) / 1000;
            lines.add((EPOCH_SECONDS * 1000 + ms) * 1000 + "," + usedMs * 1000 + "," + ms / 100 + "," + throttles + ","
                    + throttles * 50_000);
        }
        return lines;
    }

    /** Those that arrive behind the long request end with it. */
    private String log(long shiftMs, LongPredicate logged) throws IOException {
        List<String> lines = new ArrayList<>(List.of("time,duration"));
        for (long ms = 0; ms < 100_000; ms += 25) {
            if (logged.test(ms % 1000)) {
                lines.add(String.format(
                        Locale.ROOT,
                        "%.3f,%.3f",
                        EPOCH_SECONDS + (ms + shiftMs) / 1000.0,
                        Math.max(1, 130 - ms % 1000) / 1000.0));
            }
        }
        return Files.write(folder.resolve("requests.csv"), lines).toString();
    }

    private JsonNode watch(List<String> samples, String... more) throws IOException {
        Path file = Files.write(folder.resolve("samples.csv"), samples);
        return json(Stream.concat(
                        Stream.of(
                                "watch",
                                "--samples",
                                file.toString(),
                                "--cpus",
                                "0.5",
                                "--cores",
                                "1",
                                "--kernel",
                                "6.12",
                                "--out",
                                out()),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    private String out() {
        return folder.resolve("run-" + ++runs).toString();
    }

    private JsonNode json(String... arguments) throws IOException {
        StringWriter out = new StringWriter();
        assertThat(execute(
                        out,
                        Stream.concat(Stream.of(arguments), Stream.of("--format", "json"))
                                .toArray(String[]::new)))
                .as(err.toString())
                .isZero();
        return Json.MAPPER.readTree(out.toString());
    }

    private int execute(StringWriter out, String... arguments) {
        return Throttlelab.execute(new PrintWriter(out, true), new PrintWriter(err, true), arguments);
    }

    private static List<String> codes(JsonNode summary) {
        return summary.findValuesAsText("code");
    }
}
