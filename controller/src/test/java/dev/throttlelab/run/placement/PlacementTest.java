package dev.throttlelab.run.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.run.source.SweepSourceTest;
import dev.throttlelab.runtime.Slot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacementTest {
    /** Numbered as Linux numbers them: a core's two threads are 64 apart. */
    private static final List<CpuSet> CORES = IntStream.range(0, 64)
            .mapToObj(core -> CpuSet.of(List.of(core, core + 64)))
            .toList();

    private record Running(Cell cell, Slot slot, double endsAt) {}

    @Test
    void sixtyFourCoresStayBusyAndNoTwoTrialsShareOne() {
        List<Cell> waiting = queue(
                "limits: [{cpus: [0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.25, 2.5, 2.75, 3, 3.25, 3.5, 3.75, 4, 4.25, 4.5]}, {cpuset: 0}, {cpuset: 2-3}]");
        CorePlacement placement = new CorePlacement(CORES, waiting, 16);

        assertThat(placement.parallelism()).isEqualTo(16);
        assertThat(busyShare(placement, waiting, running -> {
                    assertThat(running.stream()
                                    .flatMap(trial -> Stream.concat(
                                            trial.slot().targetCpus().stream(),
                                            Stream.of(trial.slot().driverCpus())))
                                    .flatMap(cpus -> cpus.cpus().stream()
                                            .map(cpu -> cpu % 64)
                                            .distinct()))
                            .doesNotHaveDuplicates();
                    for (Running trial : running) {
                        CpuSet named = trial.cell().limits().cpuset();
                        CpuSet given = trial.slot().targetCpus().get(0);
                        assertThat(named == null ? given.size() == 6 : given.equals(named))
                                .isTrue();
                    }
                }))
                .isGreaterThan(0.9);
    }

    @Test
    void aTargetHasMoreCpusThanItsLimitEvenIfFewerTrialsThenFit() {
        CorePlacement placement = new CorePlacement(CORES, queue("limits: {cpus: [1, 14]}"), 32);

        assertThat(placement.coresPerReplica()).isEqualTo(8);
        assertThat(placement.parallelism()).isEqualTo(7);
    }

    @Test
    void eachServiceAddsACoreBesideTheDrivers() {
        List<Cell> cells = SweepSourceTest.plan(
                        "{target: {image: shop, services: {db: {image: db}, cache: {image: cache}}}, load: {rate: 1}}")
                .cells();
        CorePlacement placement = new CorePlacement(CORES, cells, 64);

        assertThat(placement.parallelism()).isEqualTo(16);
        assertThat(placement.choose(cells, List.of(), 0).orElseThrow().slot().driverCpus())
                .hasToString("1-3,65-67");
    }

    @Test
    void aCellThatNamesEveryCpuWaitsForTheMachineAndIsNotPassed() {
        List<Cell> cells = SweepSourceTest.plan(
                        "{target: {burn: 1ms}, load: {rate: 1}, limits: [{cpuset: 0-127}, {cpus: 1}]}")
                .cells();
        CorePlacement placement = new CorePlacement(CORES, cells, 4);
        Slot other = placement
                .choose(cells.subList(1, 2), List.of(), 0)
                .orElseThrow()
                .slot();

        assertThat(placement.choose(cells, List.of(other), 1)).isEmpty();
        assertThat(placement.choose(cells, List.of(), 1).orElseThrow().index()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    4 | limits: {cpus: [0.5, 5, none]}, load: {rate: 1}           | 0-2,64-66 and 3,67
                    8 | limits: {cpus: 1}, load: {rate: 1, agents: 2}             | 0-5,64-69 and 6-7,70-71
                    8 | limits: {cpus: 1}, load: {rate: 30000}                    | 0-5,64-69 and 6-7,70-71
                    3 | limits: {cpus: 1}, load: {rate: 1}                        |
                    4 | limits: {cpus: [0.5, 5.1]}, load: {rate: 1}               |
                    4 | limits: {cpus: 1, startup_cpus: 6}, load: {rate: 1}       |
                    8 | load: {rate: 1}                                           |
                    8 | limits: [{cpus: 1}, {cpuset: 0}], load: {rate: 1}         |
                    8 | limits: {cpus: 1}, contention: {request: 1}, load: {rate: 1} |
                    """)
    void aTrialAloneGivesItsDriversCoresOnlyIfItsLimitsCanSpareThem(int cores, String plan, String expected) {
        Machine machine = new Machine("Linux", 2, "", CORES.subList(0, cores), null, "", 17, "");
        List<Cell> cells =
                SweepSourceTest.plan("{target: {burn: 1ms}, " + plan + "}").cells();

        assertThat(SplitPlacement.of(machine, cells)
                        .flatMap(split -> split.choose(cells, List.of(), 0))
                        .map(Placement.Choice::slot)
                        .map(slot -> slot.cpusOf(cells.get(0).limits(), 0) + " and " + slot.driverCpus()))
                .isEqualTo(Optional.ofNullable(expected));
    }

    /** A thousand trials, in a sweep's order. */
    private static List<Cell> queue(String more) {
        Plan plan = SweepSourceTest.plan("target.burn: 1ms\nload: {rate: 1}\n" + more);
        Random random = new Random(1);
        List<Cell> cells = IntStream.range(0, 1000)
                .mapToObj(i -> plan.cells().get(i % plan.cells().size()))
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(cells, random);
        return cells;
    }

    /** Runs the queue in simulated time, with trials of 30 to 45 s. A replica fills one slot. */
    private static double busyShare(Placement placement, List<Cell> waiting, Consumer<Collection<Running>> check) {
        Random random = new Random(2);
        PriorityQueue<Running> running = new PriorityQueue<>(Comparator.comparingDouble(Running::endsAt));
        double now = 0;
        double busy = 0;
        while (!waiting.isEmpty() || !running.isEmpty()) {
            Optional<Placement.Choice> choice = waiting.isEmpty() || running.size() == placement.parallelism()
                    ? Optional.empty()
                    : placement.choose(
                            waiting, running.stream().map(Running::slot).toList(), 0);
            if (choice.isPresent()) {
                Cell cell = waiting.remove(choice.get().index());
                double length = 30 + 15 * random.nextDouble();
                running.add(new Running(cell, choice.get().slot(), now + length));
                busy += length * cell.replicas();
                check.accept(running);
            } else {
                now = running.remove().endsAt();
            }
        }
        return busy / (now * placement.parallelism());
    }
}
