package dev.throttlelab.report.html;

import static dev.throttlelab.analysis.chart.Episodes.episode;
import static dev.throttlelab.analysis.chart.Episodes.request;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.analysis.Answer;
import dev.throttlelab.analysis.Predictions;
import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.Summary;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.chart.Episodes;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.analysis.history.History;
import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.FindingCode;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.LabResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Tail;
import dev.throttlelab.store.result.Trial;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** Pages of made-up runs that between them use every block. Each takes a text to put wherever a user's would go. */
public final class ExamplePages {
    private ExamplePages() {}

    static String render(StoredRun run) {
        return Format.HTML.render(new Report(RunSummarizer.of(run), run));
    }

    /** Two numeric axes and a named one, with a cell of each standing. */
    public static String sweep(String text) {
        BiFunction<String, Integer, SyntheticTrial> cell =
                (id, slow) -> SyntheticTrial.of(id + ",image=" + text.replace(",", ""))
                        .named(text)
                        .ok(180, 8)
                        .named("list")
                        .ok(20, slow)
                        .throttled(slow / 1000.0, 0.6)
                        .thread(text, 400)
                        .on(text, "a machine")
                        .setting("target.env.NOTE", text);
        List<SyntheticTrial> trials = new ArrayList<>();
        for (int repetition = 0; repetition < 2; repetition++) {
            trials.add(
                    cell.apply("cpus=0.5,rate=10", 340).repetition(repetition).warnings(text));
            trials.add(cell.apply("cpus=1,rate=10", 65).repetition(repetition).replicas(2));
            trials.add(cell.apply("cpus=none,rate=10", 9).repetition(repetition));
            trials.add(
                    cell.apply("cpus=0.5,rate=20", 600).repetition(repetition).failed(30, "status 503"));
            trials.add(cell.apply("cpus=none,rate=20", 9)
                    .repetition(repetition)
                    .attempt(2)
                    .status(Status.FAILED, text));
        }
        trials.add(cell.apply("cpus=1,rate=20", 120));
        StoredRun run = SyntheticRun.of(trials)
                .name(text)
                .label(text, text)
                .environment(text, text)
                .goals("p99 < 100ms")
                .damaged(text)
                .build();
        return render(Episodes.with(
                run,
                episode(
                        3000,
                        5,
                        List.of(
                                request(3010, 25, 0, true),
                                request(3020, 340, 200, true),
                                request(3150, 260, 170, true),
                                request(4200, 30, 0, false)))));
    }

    /** A summary with what the model and a search add to it. */
    static String search(String text, boolean predicted, Double value) {
        StoredRun run = SyntheticRun.of(
                        SyntheticTrial.of("cpus=0.5").ok(90, 300).timedOut(10),
                        SyntheticTrial.of("cpus=0.875").ok(100, 80),
                        SyntheticTrial.of("cpus=2").ok(100, 35))
                .build();
        Answer answer = new Answer(
                Map.of("target.image", text),
                "cpus",
                new Answer.Range(0.1, 2.0),
                value,
                0.5,
                3,
                false,
                0,
                0,
                null,
                null,
                null,
                saying(text),
                value == null
                        ? null
                        : new Answer.Advice(
                                "--cpus=0.875",
                                "cpus: 0.875",
                                "resources:\n  limits:\n    cpu: 875m\n",
                                0.35,
                                List.of(new Answer.Rule("twice the mean usage", 0.61, 180.0, 120.0, null)),
                                saying(text),
                                null,
                                null),
                List.of(
                        new Answer.Point(2, 35, true, false),
                        new Answer.Point(0.5, 1000, false, false),
                        new Answer.Point(0.875, 80, true, true)),
                List.of(
                        new Answer.CurvePoint(0.5, 400, 250.0, null),
                        new Answer.CurvePoint(1, 70, 50.0, 110.0),
                        new Answer.CurvePoint(2, 33, 28.0, 39.0)),
                null,
                99,
                100.0,
                List.of(),
                List.of());
        Predictions predictions = new Predictions(
                Map.of(
                        "cpus=0.875",
                        new CellSummary.Prediction(
                                31, 77.7, 70, 80, new CellSummary.P99Range(55, null), List.of(), 0.04, null, null)),
                Map.of(),
                List.of(answer));
        Summary base = RunSummarizer.of(run, predictions, List.of());
        Summary summary = new Summary(
                base.format(),
                base.name(),
                base.runtime(),
                predicted,
                base.startedAt(),
                text,
                base.environment(),
                base.labels(),
                base.axes(),
                List.of(FindingCode.LAB_RESULT.with("Finding", text)),
                base.cells(),
                base.notPredicted(),
                base.answers(),
                null);
        return Format.HTML.render(new Report(summary, run));
    }

    /** One cell whose slow request is frozen for 60% of its time, and would take 40 ms without the limit. */
    public static Report withTail() {
        StoredRun run = SyntheticRun.of(SyntheticTrial.of("cpus=0.5")
                        .named("item")
                        .ok(900, 5)
                        .named("search")
                        .ok(100, 300)
                        .throttled(0.4, 0.6))
                .build();
        long ms = 1_000_000;
        List<Tail.Band> bands =
                List.of(new Tail.Band(300 * ms, 100, 30_000 * ms, 18_000 * ms, 7500 * ms, 3000 * ms, 7500 * ms));
        Histogram withoutLimit = Histograms.empty();
        withoutLimit.recordValueWithCount(40_000, 100);
        Tail.Named search = new Tail.Named("search", 100, bands, Histograms.encode(withoutLimit), List.of());
        ObjectNode trial = Json.MAPPER.valueToTree(run.trials().get(0));
        trial.withObject("/measured/services/0")
                .set("tail", Json.MAPPER.valueToTree(new Tail(bands, List.of(), null, List.of(search), ms)));
        StoredRun traced =
                new StoredRun(run.manifest(), List.of(Json.MAPPER.convertValue(trial, Trial.class)), List.of());
        return new Report(RunSummarizer.of(traced), traced);
    }

    static String lab(String text) {
        BiFunction<String, Double, SyntheticTrial> cell = (id, took) -> SyntheticTrial.of(id)
                .lab(new LabResult(
                        text,
                        Map.of("elapsed_ms", took),
                        Map.of(text, text),
                        Map.of("elapsed_ms", took * 0.9),
                        List.of(new LabResult.Series(
                                text, text, List.of(text, "second", "third"), List.of(took, 0.0, -2.0))),
                        "elapsed_ms",
                        false,
                        "It took " + took + " " + text));
        return render(SyntheticRun.of(cell.apply("size=1x", 120.0), cell.apply("size=2x", 250.0))
                .build());
    }

    private static List<Diagnostic> saying(String text) {
        return List.of(TrialCode.TRIAL_UNREADABLE.with(text));
    }

    static String comparison(String text) {
        return Format.HTML.render(new Comparison(
                text,
                text,
                0.1,
                List.of(
                        new Comparison.CellVerdict(
                                text,
                                Verdict.REGRESSED,
                                1.5,
                                1.3,
                                1.8,
                                List.of(
                                        figure("p99_ms", Verdict.REGRESSED, 100, 150, 1.3, 1.8),
                                        figure("cpu_per_request_ms", Verdict.REGRESSED, 6, 7.2, 1.17, 1.23),
                                        figure("error_rate", Verdict.UNCHANGED, 0, 0.002, -0.001, 0.005)),
                                List.of(),
                                List.of(),
                                null,
                                null,
                                saying(text)),
                        new Comparison.CellVerdict(
                                "cpus=1",
                                Verdict.INCONCLUSIVE,
                                25.0,
                                null,
                                null,
                                List.of(figure("p99_ms", Verdict.INCONCLUSIVE, 40, 1000, 0.9, null)),
                                List.of(),
                                List.of(),
                                null,
                                null,
                                saying("Some requests timed out."))),
                saying(text),
                List.of(text),
                List.of(text),
                List.of(text),
                List.of("cpus=2")));
    }

    private static Comparison.Figure figure(
            String name, Verdict verdict, double base, double candidate, Double low, Double high) {
        return new Comparison.Figure(name, null, null, verdict, base, candidate, low, high, null, false, false);
    }

    /** Forty nights with a step at the twenty-sixth. */
    static String history(String text) {
        List<History.Run> runs = IntStream.range(0, 40)
                .mapToObj(night -> new History.Run(
                        text,
                        text,
                        Instant.parse("2026-03-01T02:00:00Z")
                                .plus(Duration.ofDays(night))
                                .toString(),
                        Map.of("commit", night == 25 ? text : "c" + night),
                        false,
                        night == 30 ? List.of(new History.Gap(text, "failed")) : List.of()))
                .toList();
        List<History.Point> points = IntStream.range(0, 40)
                .mapToObj(night -> new History.Point(
                        night, (night < 25 ? 100 : 150) + night * 7 % 11, night == 10 ? "unconfirmed" : null))
                .toList();
        return Format.HTML.render(new History(
                runs,
                List.of(new History.Trend(
                        text,
                        text,
                        List.of(
                                new History.Series(
                                        "p99_ms", null, points, List.of(new History.Shift(25, 105, 155, false)), true),
                                new History.Series(
                                        "error_rate",
                                        null,
                                        List.of(new History.Point(39, 0, null)),
                                        List.of(),
                                        false)))),
                List.of(FindingCode.LAB_RESULT.with(null, text), TrialCode.TRIAL_UNREADABLE.with(text))));
    }

    /** Two hundred cells of one trial, each with more seconds than a timeline shows and a full episode. */
    public static String large() {
        Random random = new Random(1);
        SyntheticTrial busy =
                SyntheticTrial.of("cpus=0.5").seconds(120).throttled(0.3, 0.5).cpuPerRequestMs(31.234);
        IntStream.range(0, 1200).forEach(i -> busy.at(random.nextDouble(120), 1 + random.nextExponential()));
        List<Tail.SlowRequest> requests = IntStream.range(0, Tail.Episode.MAX_REQUESTS)
                .mapToObj(i -> new Tail.SlowRequest(
                        i * 9_123_457L,
                        i * 9_123_457L + random.nextLong(200_000_000),
                        random.nextLong(1_000_000),
                        true,
                        0))
                .toList();
        Measurement measured =
                Episodes.with(busy.build(), episode(0, 20, requests)).measured();
        StoredRun cells = SyntheticRun.of(IntStream.range(0, 200)
                        .mapToObj(i -> SyntheticTrial.of("cpus=" + (1 + i % 10) + ",rate=" + (10 + i / 10)))
                        .toList())
                .build();
        List<Trial> trials = cells.trials().stream()
                .map(trial -> new Trial(
                        trial.format(),
                        trial.sequence(),
                        trial.cell(),
                        trial.origin(),
                        trial.purpose(),
                        0,
                        1,
                        1,
                        trial.startedAt(),
                        trial.elapsedMillis(),
                        Status.VALID,
                        List.of(),
                        measured))
                .toList();
        return render(new StoredRun(cells.manifest(), trials, List.of()));
    }
}
