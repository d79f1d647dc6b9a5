package dev.throttlelab.agent.probe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.protocol.Samples;
import dev.throttlelab.api.protocol.SurveyOrder;
import dev.throttlelab.api.protocol.SurveyReport.Entry;
import dev.throttlelab.api.protocol.SurveyReport.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Surveys folders that stand in for cgroups. */
class SurveyTest {
    @TempDir
    Path tree;

    private final List<Entry> news = new ArrayList<>();
    private final Survey survey = new Survey(new Sampler(), () -> locator -> {
        Path folder = tree.resolve(locator.cgroup());
        if (!Files.exists(folder)) {
            throw new IllegalStateException("no such group");
        }
        return Cgroup.unified(folder);
    });

    @Test
    void onlyThrottledGroupsAreSampledFinelyAndNoMoreThanSixteen() throws IOException {
        for (int id = 0; id < 40; id++) {
            counters(id, 1000, 0);
        }
        add(40);
        for (int id = 0; id < 40; id++) {
            counters(id, 1700, id < 20 ? 500 : 0);
        }

        survey.survey();
        finish();

        assertThat(news.stream()
                        .filter(entry -> entry.fine() != null)
                        .map(Entry::id)
                        .distinct())
                .hasSize(16)
                .allMatch(id -> id < 20);
        assertThat(rise(19, Samples.THROTTLED)).isEqualTo(500);
        assertThat(rise(39, Samples.USAGE)).isEqualTo(700);
    }

    @Test
    void aGroupThatIsMissingIsReportedAndFoundOnceItIsThere() throws IOException {
        add(1);
        counters(0, 1000, 0);

        survey.survey();
        finish();

        assertThat(news.get(0).fault()).isEqualTo("no such group");
        assertThat(news).extracting(Entry::kind).containsSubsequence(Kind.UNREADABLE, Kind.OPENED, Kind.SURVEYED);
    }

    @Test
    void aNewQuotaIsReportedAfterWhatWasCountedUnderTheOld() throws IOException {
        counters(0, 1000, 0);
        add(1);
        Files.writeString(tree.resolve("0/cpu.max"), "70000 100000\n");

        finish();

        assertThat(news).extracting(Entry::kind).containsSubsequence(Kind.OPENED, Kind.SURVEYED, Kind.RESIZED);
        assertThat(news.stream().filter(entry -> entry.opening() != null))
                .extracting(entry -> entry.opening().limits().quotaCpus())
                .containsExactly(0.5, 0.7);
    }

    private void add(int count) {
        List<SurveyOrder.Group> groups = IntStream.range(0, count)
                .mapToObj(id -> new SurveyOrder.Group(id, CgroupLocator.path(Integer.toString(id)), false))
                .toList();
        news.addAll(survey.follow(new SurveyOrder(groups, List.of(), false)).entries());
    }

    private void finish() {
        news.addAll(survey.follow(new SurveyOrder(List.of(), List.of(), true)).entries());
    }

    private long rise(int id, int column) {
        return news.stream()
                .filter(entry -> entry.id() == id && entry.kind() == Kind.SURVEYED)
                .flatMap(entry -> entry.steps().stream())
                .mapToLong(step -> step[column])
                .sum();
    }

    /** Writes in place, since the survey keeps the file open. */
    private void counters(int id, int usage, int throttled) throws IOException {
        Path folder = Files.createDirectories(tree.resolve(Integer.toString(id)));
        if (!Files.exists(folder.resolve("cpu.max"))) {
            Files.writeString(folder.resolve("cpu.max"), "50000 100000\n");
        }
        Files.writeString(
                folder.resolve("cpu.stat"),
                "usage_usec %d\nnr_periods 9\nnr_throttled 0\nthrottled_usec %d\n".formatted(usage, throttled),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE);
    }
}
