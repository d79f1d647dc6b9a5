package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.LoadProfile;
import dev.throttlelab.api.load.Stage;
import dev.throttlelab.api.load.StagedLoad;
import dev.throttlelab.api.load.SteadyLoad;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Search;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoadShapesTest {
    private static final long MS = 1_000_000;

    private static List<Cell> cells(String load, String... overrides) {
        return SmallPlans.plan("target: {burn: 1ms}\nload: {" + load + "}\n", overrides)
                .cells();
    }

    @Test
    void stagesAreOneCellAndARampStartsFromTheRateBefore() {
        List<Cell> cells = cells(
                "stages: [{to: 600/m, for: 1s}, {to: 200, for: 2.5s}, {rate: 0, for: 500ms}, {rate: 5, to: 7, for: 1m}]");

        assertThat(cells).extracting(Cell::id).containsExactly("all");
        assertThat(cells.get(0).load().profile().stages())
                .containsExactly(
                        new Stage(0, 10, 1000 * MS),
                        new Stage(10, 200, 2500 * MS),
                        new Stage(0, 0, 500 * MS),
                        new Stage(5, 7, 60_000 * MS));
        assertThat(cells.get(0).settings()).doesNotContainKeys("load.rate", "load.duration", "load.burst_size");
    }

    @Test
    void aStoredCellGetsItsShapeBackAsASearchLeftIt() {
        Cell cell = cells("arrivals: bursts, burst_size: 3", "load.stages=[{rate: 10, for: 3s}, {rate: 50, for: 1s}]")
                .get(0);
        Cell searched = Cells.withDuration(Cells.at(cell, Search.Dimension.RATE, 40), Duration.ofSeconds(12));
        LoadProfile restored = StoredCells.restored(searched).load().profile();

        assertThat(restored)
                .isEqualTo(searched.load().profile())
                .isEqualTo(new StagedLoad(
                        Arrivals.bursts(3), List.of(new Stage(20, 20, 3000 * MS), new Stage(100, 100, 1000 * MS)), 3));
    }

    @Test
    void burstsCanBeOneValueOfAnAxis() {
        assertThat(cells("rate: 10, arrivals: [poisson, bursts], burst_size: 25"))
                .extracting(cell -> cell.load().profile())
                .containsExactly(
                        new SteadyLoad(Arrivals.POISSON, 10, 30_000 * MS),
                        new SteadyLoad(Arrivals.bursts(25), 10, 30_000 * MS));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rate: 5, stages: [{rate: 5, for: 1s}]      | load.rate and load.stages each say when requests are sent
            duration: 5s, stages: [{rate: 5, for: 1s}] | remove load.duration
            rate: 5, burst_size: 5                     | add arrivals: bursts
            stages: [{rate: 5}]                        | a stage needs a rate and a length
            stages: [{for: 5s}]                        | a stage needs a rate and a length
            stages: [{rate: 5, for: 5}]                | has no unit
            stages: [{rate: -5, for: 5s}]              | is not a rate
            stages: [{rate: [5, 6], for: 5s}]          | takes a single value
            stages: [{target: 5, duration: 5s}]        | unknown key 'target'
            stages: [{rate: 0, for: 5s}]               | sends nothing
            stages: []                                 | sends nothing
            stages: [{rate: 0.1, for: 1s}]             | schedules no request
            stages: [5, 10]                            | each entry is a map
            stages: [{rate: 1, for: 24h}, {to: 2, for: 1h}] | lasts 25h
            """)
    void aMistakeIsNamed(String load, String message) {
        assertThatThrownBy(() -> cells(load))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining(message);
    }
}
