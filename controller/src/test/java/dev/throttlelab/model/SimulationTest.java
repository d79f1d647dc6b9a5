package dev.throttlelab.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.throttlelab.api.cgroup.Counter;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Target;
import dev.throttlelab.store.result.ProbeResult;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SimulationTest {
    private static final long MS = 1_000_000;

    private final List<SimulatedRequest> requests = new ArrayList<>();

    /** The window opens as a period does. */
    private List<ProbeResult> run(int cores, String... overrides) {
        Cell cell = SmallPlans.cell(overrides);
        return Simulation.run(
                Scenario.of(cell, 0, cores), ServiceModel.of((Target.BuiltIn) cell.target(), 0), 0, requests::add);
    }

    private List<Long> latenciesMs() {
        return requests.stream().map(request -> request.latencyNanos() / MS).toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {30, 60, 80})
    void oneWorkerWithoutAQuotaWaitsAsAnMD1QueueDoes(int rate) {
        run(4, "target.burn=10ms", "target.threads=1", "load.rate=" + rate, "load.duration=3600s");

        double load = rate / 100.0;
        assertThat(requests.stream()
                        .mapToDouble(request -> request.latencyNanos() / 1e6 - 10)
                        .average()
                        .orElseThrow())
                .isCloseTo(10 * load / (2 * (1 - load)), withinPercentage(4));
    }

    @Test
    void threadsOnOneCpuShareItAsProcessorSharingDoes() {
        run(1, "target.burn=200ms", "target.threading=per-request", "load.rate=2.5", "load.duration=7200s");

        assertThat(requests.stream()
                        .mapToDouble(request -> request.latencyNanos() / 1e6)
                        .average()
                        .orElseThrow())
                .isCloseTo(200 / (1 - 0.5), withinPercentage(5));
    }

    @Test
    void aRequestLongerThanTheQuotaIsFrozenUntilEachRefill() {
        ProbeResult probe = run(
                        2,
                        "target.burn=120ms",
                        "limits.cpus=0.5",
                        "load.arrivals=constant",
                        "load.rate=1",
                        "load.duration=1s")
                .get(0);

        assertThat(latenciesMs()).containsExactly(220L);
        assertThat(requests.get(0).frozenNanos).isEqualTo(100 * MS);
        assertThat(probe.frozen()).isEqualTo(new ProbeResult.Frozen(100 * MS, 50 * MS, 2));
        assertThat(probe.window().get(Counter.THROTTLED_PERIODS)).isEqualTo(2);
        assertThat(probe.window().get(Counter.PERIODS))
                .as("the timer stops after one idle period")
                .isEqualTo(4);
        assertThat(probe.window().usageNanos()).isEqualTo(120 * MS);
    }

    @Test
    void aBurstAllowanceIsSavedUpAndSpent() {
        run(
                2,
                "target.burn=90ms",
                "limits.cpus=0.5",
                "limits.burst=50ms",
                "load.arrivals=constant",
                "load.rate=1",
                "load.duration=3s");

        assertThat(latenciesMs()).containsExactly(90L, 90L, 90L);
    }

    @Test
    void throttledTimeIsSummedOverCpusAndFrozenTimeIsNot() {
        ProbeResult probe = run(
                        2,
                        "target.burn=400ms",
                        "limits.cpus=0.5",
                        "load.arrivals=constant",
                        "load.rate=10",
                        "load.duration=5s")
                .get(0);

        assertThat(probe.frozen().totalNanos() / 1e9).isCloseTo(3.7, within(0.1));
        assertThat(probe.window().get(Counter.THROTTLED) / 1e9).isCloseTo(7.4, within(0.2));
    }

    @ParameterizedTest
    @CsvSource({"1, 90, 210", "4, 290, 510", "10, 790, 1120"})
    void anOverrunOfUpToATickIsRepaidOverSeveralPeriods(long tickMs, long leastMs, long mostMs) {
        Cell cell = SmallPlans.cell(
                "limits.cpus=0.01",
                "limits.period=101ms",
                "load.arrivals=constant",
                "load.rate=0.1",
                "load.duration=10s");
        ProbeResult probe = Simulation.run(
                        Scenario.of(cell, 0, 1).withTick(tickMs * MS),
                        new ServiceModel(40 * MS, 0, 0, 1, true),
                        0,
                        requests::add)
                .get(0);

        assertThat(probe.frozen().longestNanos() / MS)
                .as("up to a tick, at 1 ms a period")
                .isBetween(leastMs, mostMs);
        assertThat(latenciesMs().get(0)).isBetween(3000L, 4000L);
    }

    @Test
    void aThrottledCpuLooksIdleSoAThreadWaitsThereWhileAnotherCpuHasRuntime() {
        Cell cell = SmallPlans.cell("limits.cpus=0.1", "load.duration=1s");
        Deque<SimulatedRequest> arrivals = new ArrayDeque<>(List.of(
                new SimulatedRequest(0, 0, MS / 2), // CPU 0 keeps 1 ms when it goes idle.
                new SimulatedRequest(MS, 0, 12 * MS), // CPU 1 spends the rest of the 10 ms, and is throttled.
                new SimulatedRequest(20 * MS, 0, MS / 2), // The third worker wakes on CPU 0.
                new SimulatedRequest(30 * MS, 0, MS / 4))); // The fourth wakes on CPU 1.

        ProbeResult probe = Simulation.replay(
                        Scenario.of(cell, 0, 2), new ServiceModel(0, 0, 0, 4, false), 0, arrivals::poll, requests::add)
                .get(0);

        assertThat(requests.get(2).latencyNanos()).isEqualTo(MS / 2);
        assertThat(requests.get(3).endNanos).isGreaterThan(100 * MS);
        assertThat(requests.get(1).frozenNanos).as("from 9.5 ms to the refill").isEqualTo(90_500_000);
        assertThat(probe.frozen().totalNanos())
                .as("without the third request's run")
                .isEqualTo(90 * MS);
    }

    @Test
    void evenArrivalsHideWhatRandomOnesShow() {
        assertThat(run(2, "limits.cpus=0.5", "load.arrivals=constant")
                        .get(0)
                        .window()
                        .get(Counter.THROTTLED_PERIODS))
                .isZero();
        assertThat(latenciesMs()).containsOnly(30L);

        assertThat(run(2, "limits.cpus=0.5").get(0).window().get(Counter.THROTTLED_PERIODS))
                .isBetween(150L, 260L);
        assertThat(Collections.max(latenciesMs())).isGreaterThan(200);
    }

    @ParameterizedTest
    @CsvSource({
        "target.threads=4, 8, 4",
        "target.threads=4, 2, 2",
        "target.threading=event-loop, 8, 1",
        "target.threading=per-request, 8, 8",
        "target.threading=virtual, 3, 3",
        "limits.cpuset=0-2, 8, 3",
        "limits.cpus=1.5, 8, 1.5",
        "load.connections=2, 8, 2",
        "target.replicas=3, 8, 8",
        "target.replicas=3, 64, 12"
    })
    void anOverloadedTargetUsesWhatItsTightestBoundAllows(String setting, int cores, double cpus) {
        List<ProbeResult> probes = run(cores, setting, "load.rate=1000", "load.duration=5s");

        assertThat(probes.stream()
                                .mapToLong(probe -> probe.window().usageNanos())
                                .sum()
                        / 5e9)
                .isCloseTo(cpus, withinPercentage(2));
    }

    @Test
    void automaticThreadsFollowTheQuotaRoundedUp() {
        Cell cell = SmallPlans.cell("target.threads=auto", "limits.cpus=2.1");

        assertThat(ServiceModel.of((Target.BuiltIn) cell.target(), 0).workersUnder(cell.limits(), 64))
                .isEqualTo(3);
    }

    @Test
    void everyRequestEndsOnceInOrderAndByItsDeadline() {
        run(2, "limits.cpus=0.2", "load.rate=50", "load.connections=1", "load.timeout=1s", "load.duration=10s");

        assertThat(requests).hasSize(500).isSortedAccordingTo(Comparator.comparingLong(request -> request.dueNanos));
        assertThat(requests)
                .extracting(request -> request.outcome)
                .contains(SimulatedRequest.Outcome.OK, SimulatedRequest.Outcome.TIMED_OUT);
        assertThat(requests)
                .allSatisfy(request -> assertThat(request.latencyNanos()).isBetween(30 * MS, 1000 * MS));
    }

    @Test
    void noWorkIsLostAndNoQuotaExceededWhateverTheSettings() {
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < 100; i++) {
            Cell cell = SmallPlans.cell(
                    "limits.cpus=" + random.nextInt(200, 3000) + "m",
                    "limits.period=" + random.nextInt(5, 200) + "ms",
                    "target.replicas=" + random.nextInt(1, 4),
                    "load.rate=" + random.nextInt(20, 200),
                    "load.duration=2s",
                    "load.timeout=300s");
            ServiceModel service = new ServiceModel(
                    random.nextLong(MS / 10, 30 * MS),
                    0,
                    random.nextLong(20 * MS),
                    random.nextInt(1, 20),
                    random.nextBoolean());
            int cores = random.nextInt(1, 9);
            requests.clear();

            List<ProbeResult> probes =
                    Simulation.run(Scenario.of(cell, i, cores), service, random.nextDouble(), requests::add);

            assertThat(probes.stream()
                            .mapToLong(probe -> probe.window().usageNanos() + probe.drainUsageNanos())
                            .sum())
                    .isEqualTo(cell.load().schedule(i).count() * service.cpuNanos());
            assertThat(requests)
                    .allMatch(request -> request.latencyNanos()
                            >= service.cpuNanos() + ((LognormalDemand) service.demand()).waitNanos());
            assertThat(probes)
                    .allMatch(probe -> probe.window().usageNanos()
                            <= (probe.window().get(Counter.PERIODS) + 1)
                                            * cell.limits().quotaMicros()
                                            * 1000
                                    + cores * Host.DEFAULT_TICK_NANOS);
        }
    }
}
