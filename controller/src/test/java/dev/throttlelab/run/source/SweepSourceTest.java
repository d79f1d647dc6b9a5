package dev.throttlelab.run.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.analysis.SyntheticTrial;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.store.result.Trial;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

public class SweepSourceTest {
    private static final String PLAN =
            "target: {burn: [1ms, 2ms]}\nlimits: {cpus: [0.5, 1, 1.5, 2]}\nload: {rate: 10}\n";

    @Test
    void eachRoundHasEveryCellInAnOrderThatTheSeedFixes() {
        List<PendingTrial> jobs = new SweepSource(plan(PLAN), List.of()).first();

        assertThat(jobs).extracting(PendingTrial::repetition).isSorted().hasSize(24);
        assertThat(ids(jobs.subList(0, 8)))
                .doesNotHaveDuplicates()
                .containsExactlyInAnyOrderElementsOf(ids(jobs.subList(8, 16)))
                .isNotEqualTo(ids(jobs.subList(8, 16)));
        assertThat(ids(new SweepSource(plan(PLAN), List.of()).first())).isEqualTo(ids(jobs));
        assertThat(ids(new SweepSource(plan(PLAN, "load.seed=2"), List.of()).first()))
                .isNotEqualTo(ids(jobs));
    }

    @Test
    void cellsThatABaselineComparesAreAdjacent() {
        List<PendingTrial> jobs = new SweepSource(plan(PLAN + "baseline: {target.burn: 1ms}"), List.of()).first();

        for (int i = 0; i < jobs.size(); i += 2) {
            assertThat(jobs.get(i).cell().limits())
                    .isEqualTo(jobs.get(i + 1).cell().limits());
        }
    }

    @Test
    void onlyWhatIsMissingIsLeft() {
        List<Trial> stored = List.of(
                SyntheticTrial.of("cpus=1").build(),
                SyntheticTrial.of("cpus=1")
                        .repetition(1)
                        .status(Status.INVALID, "late")
                        .build(),
                SyntheticTrial.of("cpus=1")
                        .repetition(2)
                        .attempt(2)
                        .status(Status.FAILED, "gone")
                        .build(),
                SyntheticTrial.of("cpus=1")
                        .repetition(4)
                        .attempt(2)
                        .status(Status.INVALID, "late")
                        .build());

        assertThat(new SweepSource(
                                plan("{target: {burn: 1ms}, limits: {cpus: [1]}, load: {rate: 1}, repetitions: 5}"),
                                stored)
                        .first())
                .extracting(job -> job.repetition() + " attempt " + job.attempt())
                .containsExactly("1 attempt 2", "2 attempt 3", "3 attempt 1");
    }

    public static Plan plan(String text, String... overrides) {
        return PlanReader.read(text, Path.of("plan.yaml"), List.of(overrides), Map.of());
    }

    private static List<String> ids(List<PendingTrial> jobs) {
        return jobs.stream().map(PendingTrial::origin).toList();
    }
}
