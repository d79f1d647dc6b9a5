package dev.throttlelab.timeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.analysis.cell.MeasuredCell;
import dev.throttlelab.analysis.findings.Findings;
import dev.throttlelab.analysis.tail.TailCause;
import dev.throttlelab.analysis.tail.TailSummary;
import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.Severity;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.timeline.SimulatedService.Kind;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The test of a cause is the twin: the same arrivals without the limit. */
class TailCauseTest {
    @Test
    void aBacklogThatFreezesBuiltIsTheQuotasDoing() {
        SimulatedService service = new SimulatedService(new Kind("burn", 1, 0, 10));
        service.rate = 72;

        TailSummary tail = service.run(0.8).tail();

        assertThat(tail.frozenShare()).isLessThan(0.25);
        assertThat(tail.cause()).isEqualTo(TailCause.QUOTA);
        assertThat(tail.p99WithoutLimitMs())
                .isCloseTo(service.run(null).latencyMs().p99(), withinPercentage(5));
        assertThat(tail.frozenShare() + tail.runningShare() + tail.cpuWaitShare() + tail.idleShare())
                .isCloseTo(1, within(1e-5));
    }

    @ParameterizedTest
    @CsvSource({
        "1, 1, 100, 0.35",
        "4, 1, 100, 0.35",
        "2, 2, 100, 0.35",
        "100, 2, 100, 0.35",
        "100, 2, 100, 0.5",
        "100, 16, 1000, 3"
    })
    void theEstimateHoldsHoweverTheServiceQueues(int workers, int cores, double rate, double cpus) {
        SimulatedService service = new SimulatedService(new Kind("cheap", 9, 0, 0.5), new Kind("costly", 1, 0, 20));
        service.workers = workers;
        service.cores = cores;
        service.rate = rate;
        service.seconds = 30;

        assertThat(service.run(cpus).tail().p99WithoutLimitMs())
                .isCloseTo(service.run(null).latencyMs().p99(), withinPercentage(15));
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "1000, 4", "8, 3"})
    void theEstimateDoesNotGrowWithABacklogThatDoes(int workers, int cores) {
        SimulatedService service = new SimulatedService(new Kind("burn", 1, 0, 5));
        service.workers = workers;
        service.cores = cores;
        service.seconds = 30;

        assertThat(service.run(0.45).tail().p99WithoutLimitMs())
                .isCloseTo(service.run(null).latencyMs().p99(), withinPercentage(25));
    }

    @ParameterizedTest
    @CsvSource({"0.8, false", "1.5, true"})
    void theStepsOfJourneysGetNoEstimateNearTheQuota(double cpus, boolean estimated) {
        SimulatedService service = new SimulatedService(new Kind("burn", 1, 0, 10));
        service.rate = 72;
        service.journeys = 100;

        TailSummary tail = service.run(cpus).tail();

        assertThat(tail.p99WithoutLimitMs() != null).isEqualTo(estimated);
        assertThat(tail.cause() == TailCause.QUOTA).isEqualTo(!estimated);
    }

    @Test
    void aTraceThatMissesTheFreezesGivesNoEstimate() {
        SimulatedService service = new SimulatedService(new Kind("burn", 1, 0, 3));
        service.workers = 8;
        service.cores = 4;
        service.traced = 500;
        service.limitedFrom = 10;

        TailSummary tail = service.run(0.33).tail();

        assertThat(tail.p99WithoutLimitMs()).isNull();
        assertThat(tail.cause()).isEqualTo(TailCause.QUOTA);
    }

    @Test
    void sleepersOnABusyTargetAreNotTakenForABacklog() {
        SimulatedService service = new SimulatedService(new Kind("cheap", 98, 0, 2), new Kind("slow", 2, 500, 1));
        service.workers = 100;
        service.cores = 8;
        service.rate = 800;
        service.seconds = 10;

        TailSummary tail = service.run(1.8).tail();

        assertThat(tail.cause()).isEqualTo(TailCause.WAITING);
        assertThat(tail.p99WithoutLimitMs()).isCloseTo(501, withinPercentage(10));
    }

    /** At 8 ms most of the slowest requests fall due after the stall, behind its backlog. */
    @ParameterizedTest
    @CsvSource({
        "0.1, 200, 0, DRIVER, Stalls of the driver",
        "8, 200, 0, DRIVER, Stalls of the driver",
        "0.1, 0, 200, CPU_WAIT, Steal time causes",
        "8, 0, 200, CPU_WAIT, Steal time causes",
        "0.1, 200, 200, DRIVER, to steal time"
    })
    void oneStallIsNotTheTargetsDoing(double workMs, int driverMs, int stolenMs, TailCause cause, String finding) {
        SimulatedService service = new SimulatedService(new Kind("burn", 1, 0, workMs));
        service.arrivals = Arrivals.CONSTANT;
        service.driverStallMs = driverMs;
        service.stolenMs = stolenMs;

        CellSummary cell = service.run(null);

        assertThat(cell.tail().cause()).isEqualTo(cause);
        assertThat(cell.byRequest().get(0).tail().cause()).isEqualTo(cause);
        assertThat(Diagnostic.messages(
                        Findings.of(List.of(new MeasuredCell(cell, List.of())), List.of(), false), Severity.INFO))
                .anyMatch(each -> each.contains(finding));
    }

    @Test
    void aStallElsewhereInTheWindowDoesNotHideTheTargetsOwnWaiting() {
        SimulatedService service = mix(1);
        service.driverStallMs = 150;
        service.stolenMs = 150;

        assertThat(service.run(null).tail().cause()).isEqualTo(TailCause.WAITING);
    }

    @ParameterizedTest
    @CsvSource({"0, 1000", "2, 5", "4, 5", "12, 5", "12, 1000", "30, 3"})
    void aTargetHeldAtItsQuotaIsNeverClearedAndItsEstimateIsRightOrAbsent(int freezeErrorMs, int overtaking) {
        SimulatedService service = new SimulatedService(new Kind("burn", 1, 0, 3));
        service.workers = 16;
        service.cores = 2;
        service.seconds = 4;
        service.freezeErrorMs = freezeErrorMs;
        service.overtaking = overtaking;

        TailSummary tail = service.run(0.2).tail();

        assertThat(tail.cause()).isEqualTo(TailCause.QUOTA);
        assertThat(tail.p99WithoutLimitMs())
                .satisfiesAnyOf(
                        ms -> assertThat(ms).isNull(), ms -> assertThat(ms).isBetween(3.0, 20.0));
    }

    @Test
    void aBusyNeighborIsCpuWait() {
        SimulatedService service = new SimulatedService(new Kind("burn", 1, 0, 10));
        service.rate = 25;
        service.busyNeighbor = true;

        TailSummary tail = service.run(1.5).tail();

        assertThat(tail.cause()).isEqualTo(TailCause.CPU_WAIT);
        assertThat(tail.cpuWaitShare()).isCloseTo(0.5, within(0.05));
    }

    @ParameterizedTest
    @CsvSource({
        "100, 1, 2, 100, WAITING",
        "0, 100, 2, 100, OWN_WORK",
        "100, 1, 16, 430, WAITING",
        "100, 1, 16, 480, WAITING",
        "100, 1, 16, 2000, WAITING",
        "0, 100, 16, 200, OWN_WORK"
    })
    void slowRequestsThatSleepAreToldFromThoseThatCompute(
            double sleepMs, double workMs, int cores, double rate, TailCause cause) {
        SimulatedService service =
                new SimulatedService(new Kind("cheap", 98, 0, 2), new Kind("slow", 2, sleepMs, workMs));
        service.workers = 100;
        service.cores = cores;
        service.rate = rate;
        service.seconds = 20;

        TailSummary tail = service.run((double) cores).tail();

        assertThat(tail.cause()).isEqualTo(cause);
        assertThat(tail.request()).isEqualTo("slow");
    }

    @ParameterizedTest
    @CsvSource({"0, 6, OWN_WORK", "6, 0.2, UNKNOWN"})
    void requestsUnderTwoTicksAreOwnWorkOnlyIfTheTargetWorkedMeanwhile(double sleepMs, double workMs, TailCause cause) {
        SimulatedService service =
                new SimulatedService(new Kind("cheap", 95, 0, 0.2), new Kind("slow", 5, sleepMs, workMs));
        service.workers = 100;
        service.cores = 2;
        service.seconds = 20;

        assertThat(service.run(2.0).tail().cause()).isEqualTo(cause);
    }

    @Test
    void eachNamedRequestHasItsOwnCause() {
        SimulatedService service = mix(1);

        CellSummary limited = service.run(0.3);

        assertThat(limited.tail().request()).isEqualTo("sleep");
        assertThat(limited.tail().cause()).isEqualTo(TailCause.WAITING);
        assertThat(limited.byRequest())
                .extracting(named -> named.tail().cause())
                .containsExactly(TailCause.QUOTA, TailCause.QUOTA, TailCause.WAITING);
        assertThat(Diagnostic.messages(
                        Findings.of(List.of(new MeasuredCell(limited, List.of())), List.of(), false), Severity.INFO))
                .anyMatch(finding -> finding.startsWith("The limit hurts the request json most"))
                .anyMatch(finding -> finding.equals("Most of the slowest 1% of requests are sleep requests."));
    }

    @Test
    void whichRequestsWereDrawnIsNotTakenForWarmingUp() {
        for (int seed = 1; seed <= 40; seed++) {
            SimulatedService service = mix(seed);
            service.seconds = 9;

            assertThat(service.run(null).diagnostics())
                    .extracting(Diagnostic::code)
                    .as("seed %d", seed)
                    .doesNotContain(TrialCode.STILL_WARMING_UP);
        }
    }

    @Test
    void aServiceThatIsWarmingUpIsStillWarnedOf() {
        for (SimulatedService service : List.of(mix(1), new SimulatedService(new Kind("burn", 1, 0, 2)))) {
            service.seconds = 30;
            service.coldUntil = 10;

            assertThat(service.run(null).diagnostics())
                    .extracting(Diagnostic::code)
                    .contains(TrialCode.STILL_WARMING_UP);
        }
    }

    private static SimulatedService mix(long seed) {
        SimulatedService service = new SimulatedService(
                new Kind("json", 7, 0, 0.5), new Kind("hash", 1, 0, 20), new Kind("sleep", 2, 300, 0.5));
        service.workers = 100;
        service.cores = 2;
        service.rate = 50;
        service.seed = seed;
        return service;
    }
}
