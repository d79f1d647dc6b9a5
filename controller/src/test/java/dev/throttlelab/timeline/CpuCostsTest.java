package dev.throttlelab.timeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.throttlelab.analysis.cell.CellSummary;
import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.demand.CpuCosts;
import dev.throttlelab.timeline.SimulatedService.Kind;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CpuCostsTest {
    private final SimulatedService shop =
            new SimulatedService(new Kind("items", 8, 0, 1), new Kind("search", 1, 15, 5), new Kind("login", 1, 0, 10));

    @ParameterizedTest
    @CsvSource({", 0", "0.5, 0", ", 10.3"})
    void separatesEachNameFromTheOthersAndFromTheBackground(Double cpus, double pauseMs) {
        shop.pauseMs = pauseMs;
        shop.jitter = 0.3;

        CellSummary cell = shop.run(cpus);

        assertThat(cell.cpu().backgroundCpus()).isCloseTo(pauseMs / 206, within(0.02));
        assertThat(cell.byRequest().get(0).cpuMs()).isCloseTo(1.05, withinPercentage(20));
        assertThat(cell.byRequest().get(1).cpuMs()).isCloseTo(5.05, withinPercentage(12));
        assertThat(cell.byRequest().get(2).cpuMs()).isCloseTo(10.05, withinPercentage(8));
    }

    @Test
    void theCostsOfServicesAddUp() {
        SimulatedService proxy = new SimulatedService(
                new Kind("items", 8, 0, 0.2), new Kind("search", 1, 0, 0.2), new Kind("login", 1, 0, 1));

        CpuCosts both = CpuCosts.together(List.of(List.of(proxy.measure(null)), List.of(shop.measure(null))));

        assertThat(both.requestMs().get("login").value()).isCloseTo(11.1, withinPercentage(5));
    }

    @Test
    void theStandardErrorIsTheSpreadBetweenWindows() {
        shop.jitter = 0.5;
        shop.seconds = 10;

        List<CpuCosts.Estimate> logins = LongStream.range(0, 16)
                .mapToObj(seed -> {
                    shop.seed = seed;
                    return CpuCosts.of(List.of(shop.measure(null))).requestMs().get("login");
                })
                .toList();

        double meanSquare = logins.stream()
                .mapToDouble(login -> Math.pow((login.value() - 10.05) / login.standardError(), 2))
                .average()
                .orElseThrow();
        assertThat(Math.sqrt(meanSquare)).isBetween(0.6, 1.6);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.24, 0.26, 0.28, 0.3, 0.32, 0.35})
    void underHeavyThrottlingACostIsRightOrWithheld(double cpus) {
        CellSummary cell = shop.run(cpus);

        assertThat(Stream.ofNullable(cell.cpu().backgroundCpus())).allMatch(background -> background < 0.01);
        assertThat(Stream.ofNullable(cell.byRequest().get(2).cpuMs())).allMatch(login -> login > 9 && login < 11);
    }

    @Test
    void evenArrivalsCannotTellRequestsFromBackground() {
        SimulatedService service = new SimulatedService(new Kind("only", 1, 0, 2));
        service.arrivals = Arrivals.CONSTANT;
        service.seconds = 10;

        assertThat(CpuCosts.of(List.of(service.measure(null)))).isEqualTo(CpuCosts.NONE);
    }

    @Test
    void aBacklogOrARareNameIsWithheld() {
        shop.seconds = 10;
        SimulatedService rare = new SimulatedService(new Kind("common", 200, 0, 2), new Kind("rare", 1, 0, 2));
        rare.seconds = 10;

        assertThat(CpuCosts.of(List.of(shop.measure(0.2)))).isEqualTo(CpuCosts.NONE);
        assertThat(CpuCosts.of(List.of(rare.measure(null))).requestMs()).containsOnlyKeys("common");
    }
}
