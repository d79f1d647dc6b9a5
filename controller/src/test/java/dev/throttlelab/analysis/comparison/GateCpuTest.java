package dev.throttlelab.analysis.comparison;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.analysis.comparison.Comparison.CellVerdict;
import dev.throttlelab.analysis.comparison.Comparison.Figure;
import dev.throttlelab.analysis.comparison.Comparison.Verdict;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Gate;
import dev.throttlelab.report.Format;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Whose CPU time a gate judges: not the JIT compilers', and on a stack each service's beside the total. */
class GateCpuTest {
    private static final int REQUESTS = 100;

    private static SyntheticRun gate(UnaryOperator<SyntheticTrial> base, UnaryOperator<SyntheticTrial> candidate) {
        List<SyntheticTrial> trials = new ArrayList<>();
        for (int pair = 0; pair < Gate.MIN_PAIRS; pair++) {
            trials.add(base.apply(side("image=old", pair)));
            trials.add(candidate.apply(side("image=new", pair)));
        }
        return SyntheticRun.of(trials).baseline("target.image", "old").gate(0.05, Duration.ofMinutes(10));
    }

    private static SyntheticTrial side(String id, int pair) {
        return SyntheticTrial.of(id)
                .searching(id, Trial.Purpose.GATE)
                .repetition(Gate.repetition(pair, 0))
                .ok(REQUESTS, 20);
    }

    /** Takes each kind of thread's CPU time per request. */
    private static UnaryOperator<SyntheticTrial> jvm(double workersMs, double compilersMs) {
        return trial -> trial.cpuPerRequestMs(workersMs + compilersMs)
                .thread("http-nio", REQUESTS * workersMs)
                .thread("C1 CompilerThre", REQUESTS * compilersMs / 4)
                .thread("C2 CompilerThre", REQUESTS * compilersMs * 3 / 4);
    }

    /** A proxy of 1 ms a request, before a JVM, a database and a cache. */
    private static UnaryOperator<SyntheticTrial> stack(UnaryOperator<SyntheticTrial> app, double dbMs, double cacheMs) {
        return trial -> trial.cpuPerRequestMs(1)
                .service("app", app.apply(side("all", 0)))
                .service("db", side("all", 0).cpuPerRequestMs(dbMs))
                .service("cache", side("all", 0).cpuPerRequestMs(cacheMs));
    }

    private static Comparison comparison(SyntheticRun run) {
        return RunSummarizer.of(run.build()).comparison();
    }

    private static CellVerdict cell(SyntheticRun run) {
        return comparison(run).cells().get(0);
    }

    private static Figure cpu(CellVerdict cell) {
        return cell.figures().stream()
                .filter(figure -> figure.is(Comparison.CPU_PER_REQUEST))
                .findAny()
                .orElseThrow();
    }

    private static String report(SyntheticRun run, Format format) {
        return format.render(Report.unpredicted(run.build()));
    }

    @Test
    void errorsInTheOnlyPairAreNoVerdictAndInEveryPairARegression() {
        SyntheticRun once = SyntheticRun.of(
                        side("image=old", 0).cpuPerRequestMs(4),
                        side("image=new", 0).cpuPerRequestMs(4).failed(REQUESTS, "HTTP 500"))
                .baseline("target.image", "old")
                .gate(0.05, Duration.ofSeconds(1));

        assertThat(cell(once).verdict()).isEqualTo(Comparison.Verdict.INCONCLUSIVE);
        assertThat(cell(once).explanation()).contains("gate.budget");
        assertThat(cell(gate(jvm(4, 0), trial -> jvm(4, 0).apply(trial).failed(REQUESTS, "HTTP 500")))
                        .verdict())
                .isEqualTo(Comparison.Verdict.REGRESSED);
    }

    @Test
    void pairsLostToLateReadingsDoNotEndTheGateBeforeItsBudget() {
        List<SyntheticTrial> trials = new ArrayList<>();
        for (int pair = 0; pair < 3; pair++) {
            trials.add(side("image=old", pair));
            trials.add(side("image=new", pair).invalid(TrialCode.PROBE_LATE.with(300.0)));
        }
        SyntheticRun run = SyntheticRun.of(trials).baseline("target.image", "old");
        GateLook early = look(run.gate(0.05, Duration.ofMinutes(10)).build());

        assertThat(early.status().ending()).isEqualTo(GateStatus.Ending.UNFINISHED);
        assertThat(early.status().lostPairs()).isEqualTo(3);
        assertThat(early.latestLoss().orElseThrow().message()).contains("late");
        assertThat(look(run.gate(0.05, Duration.ofSeconds(1)).build()).status().ending())
                .isEqualTo(GateStatus.Ending.FAILED);
    }

    private static GateLook look(StoredRun run) {
        return new GateLook(run.manifest(), run.trials(), "image=new");
    }

    @Test
    void busierCompilersAreNoRegressionAndAreShownApart() {
        SyntheticRun run = gate(jvm(4, 0.25), jvm(4, 1.5));

        assertThat(cell(run).verdict()).isEqualTo(Verdict.UNCHANGED);
        assertThat(List.of(cpu(cell(run)).base(), cpu(cell(run)).candidate())).containsOnly(4.0);
        assertThat(cell(run).gate().compilers()).isEqualTo(new GateStatus.Compilers(0.25, 1.5));
        for (Format format : List.of(Format.TEXT, Format.MARKDOWN, Format.HTML)) {
            assertThat(report(run, format)).containsPattern("(?s)JIT compilers, which is not judged.*0.25.*1.5");
        }
        assertThat(report(run, Format.JSON)).containsPattern("\"compilers\" ?: ?\\{\\s*\"base_ms\" ?: ?0.25");
    }

    @Test
    void idlerCompilersHideNoRegressionAndTakeNoPartOfIt() {
        CellVerdict cell = cell(gate(jvm(4, 1), jvm(4.4, 0.2)));

        assertThat(cell.verdict()).isEqualTo(Verdict.REGRESSED);
        assertThat(cell.extraCpu())
                .filteredOn(part -> part.by().equals("thread"))
                .singleElement()
                .satisfies(part -> {
                    assertThat(part.name()).isEqualTo("http-nio");
                    assertThat(part.ms()).isCloseTo(0.4, within(1e-5));
                });
    }

    @Test
    void aStoredGateOfSlicesStillCountsItsCompilers() {
        CellVerdict cell = cell(gate(
                trial -> jvm(4, 0.25).apply(trial.window(3)),
                trial -> jvm(4, 1.5).apply(trial.window(3))));

        assertThat(cell.verdict()).isEqualTo(Verdict.REGRESSED);
        assertThat(cpu(cell).candidate()).isEqualTo(5.5);
        assertThat(cell.gate().compilers()).isNull();
    }

    @Test
    void aSmallServicesRegressionDoesNotDrownInTheTotal() {
        SyntheticRun run = gate(stack(jvm(18, 1), 0.5, 0.01), stack(jvm(18, 3), 0.65, 0.01));

        assertThat(cpu(cell(run)).verdict()).isEqualTo(Verdict.UNCHANGED);
        assertThat(cell(run).figures())
                .filteredOn(figure -> figure.service() != null)
                .extracting(Figure::service, Figure::verdict)
                .containsExactly(
                        tuple("target", Verdict.UNCHANGED),
                        tuple("app", Verdict.UNCHANGED),
                        tuple("db", Verdict.REGRESSED));
        assertThat(comparison(run).findings().get(0))
                .isEqualTo("Regressed: CPU per request in db rose 30%, from 0.5 to 0.65 ms.");
        assertThat(cell(run).explanation())
                .containsPattern("the service db grew by 30%, with bounds of \\+29% and \\+31%");
        assertThat(report(run, Format.TEXT)).containsPattern("CPU per request in db .*\\+30%.*regressed");
    }

    @Test
    void aRiseOfTheTotalNamesTheServiceThatAddedMost() {
        SyntheticRun run = gate(stack(jvm(8, 2), 1, 0.01), stack(jvm(9, 0.5), 1.1, 0.01));

        assertThat(comparison(run).findings().get(0)).endsWith("from 10 to 11.1 ms, most of all in app.");
        assertThat(cell(run).extraCpu())
                .containsExactly(new ExtraCpu("service", "app", 1), new ExtraCpu("service", "db", 0.1));
    }

    @Test
    void anIdleServiceIsJudgedOnlyOnceItMatters() {
        UnaryOperator<SyntheticTrial> base = stack(jvm(18, 0), 1, 0.01);

        assertThat(cell(gate(base, stack(jvm(18, 0), 1, 0.02))).verdict()).isEqualTo(Verdict.UNCHANGED);
        assertThat(cell(gate(base, stack(jvm(18, 0), 1, 0.3))).verdict()).isEqualTo(Verdict.REGRESSED);
    }

    @Test
    void aServiceThatOnlyTheNewVersionHasCountsInTheTotal() {
        UnaryOperator<SyntheticTrial> base = stack(jvm(8, 0), 1, 0.01);
        SyntheticRun run = gate(
                base,
                trial -> base.apply(trial).service("search", side("all", 0).cpuPerRequestMs(2)));

        assertThat(cell(run).verdict()).isEqualTo(Verdict.REGRESSED);
        assertThat(cell(run).explanation()).contains("By service: search +2 ms").doesNotContain("grew by");
    }
}
