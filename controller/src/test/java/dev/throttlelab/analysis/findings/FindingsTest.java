package dev.throttlelab.analysis.findings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.RunSummarizer;
import dev.throttlelab.analysis.SyntheticRun;
import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.store.result.Status;
import java.util.List;
import org.junit.jupiter.api.Test;

class FindingsTest {
    private static String findings(SyntheticTrial... trials) {
        return String.join(
                "\n", RunSummarizer.of(SyntheticRun.of(trials).build()).findings());
    }

    @Test
    void saysThatEvenLoadHidThrottlingAndHowMuchOfTheTailWasFrozen() {
        assertThat(findings(
                        SyntheticTrial.of("cpus=0.5,arrivals=constant").ok(600, 33),
                        SyntheticTrial.of("cpus=0.5,arrivals=poisson")
                                .ok(580, 40)
                                .ok(20, 345)
                                .throttled(0.39, 0.75)))
                .contains("At cpus=0.5, evenly spaced load hid throttling that random arrivals exposed")
                .contains("p99 from 33 ms to 345 ms, and throttled periods from 0% to 39%")
                .contains("the slowest 1% of requests spent 75% of their time frozen by the quota");
    }

    @Test
    void callsTheAverageUseSmallOnlyWhenItIs() {
        assertThat(findings(SyntheticTrial.of("cpus=0.5").ok(600, 300).throttled(0.4, 0.75)))
                .contains("though the target used only 60% of it");
        assertThat(findings(SyntheticTrial.of("cpus=0.5").ok(900, 300).throttled(0.4, 0.75)))
                .doesNotContain("used only");
    }

    @Test
    void doesNotBlameTheQuotaForATargetThatSleeps() {
        assertThat(findings(SyntheticTrial.of("cpus=1").ok(100, 300).cpuPerRequestMs(1)))
                .contains("throttling is not the main cause of the tail");
    }

    @Test
    void namesTheDriverOnlyWhenItsLagIsMuchOfTheTail() {
        assertThat(findings(SyntheticTrial.of("cpus=1").ok(1000, 900).lagMs(24)))
                .doesNotContain("driver");
        assertThat(findings(SyntheticTrial.of("all").ok(1000, 8).lagMs(4)))
                .contains("The driver causes much of the tail", "4 ms late");
    }

    @Test
    void opensWithTheLatencyWhereNoCountersExplainIt() {
        assertThat(findings(SyntheticTrial.of("all").ok(100, 10).replicas(0)))
                .startsWith("The p99 latency was 10 ms at 10 requests per second.\nAn interval for p99");
    }

    @Test
    void anAxisThatOnlyChoosesTheCountersHasNoEffect() {
        for (String key : List.of("container", "cgroup")) {
            assertThat(findings(
                            SyntheticTrial.of(key + "=1").ok(600, 50),
                            SyntheticTrial.of(key + "=2").ok(600, 500)))
                    .doesNotContainIgnoringCase("changing");
        }
    }

    @Test
    void doubtsASmallDifference() {
        assertThat(findings(
                        SyntheticTrial.of("threads=4").ok(600, 50),
                        SyntheticTrial.of("threads=64").ok(600, 55)))
                .contains("can differ that much by chance");
    }

    @Test
    void saysHowLongToRunForAnInterval() {
        assertThat(findings(
                        SyntheticTrial.of("all").ok(100, 10),
                        SyntheticTrial.of("all").repetition(1).ok(100, 10)))
                .contains("with 2 trials at 10 a second, set load.duration to 250s or longer");
    }

    @Test
    void namesBusyCollectorsAThrottledStartAndUnlikeNodes() {
        assertThat(findings(
                        SyntheticTrial.of("cpus=1")
                                .image("api:1")
                                .ok(1000, 10)
                                .thread("GC Thread", 1500)
                                .thread("http", 3500)
                                .on("a", "Xeon"),
                        SyntheticTrial.of("cpus=1")
                                .image("api:1")
                                .repetition(1)
                                .ok(1000, 10)
                                .thread("GC Thread", 1500)
                                .on("b", "Graviton")))
                .contains("collector and compiler threads (GC Thread) took 30%")
                .contains("start-up took 1,500 ms and was throttled in 80% of its periods")
                .contains("different kinds of node (Graviton; Xeon)");
    }

    @Test
    void saysNothingOfAnInvalidCellsFigures() {
        assertThat(findings(
                        SyntheticTrial.of("cpus=0.5").attempt(2).ok(600, 777).status(Status.INVALID, "no limit"),
                        SyntheticTrial.of("cpus=1").ok(600, 33)))
                .startsWith("1 of 2 cells could not be measured in full.")
                .doesNotContain("777", "raising");
    }
}
