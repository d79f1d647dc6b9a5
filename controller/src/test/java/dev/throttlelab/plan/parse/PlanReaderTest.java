package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.throttlelab.api.lab.LabKind;
import dev.throttlelab.api.protocol.ServeOrder;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.units.GoalParser;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlanReaderTest {
    private static final String CLEAN = """
            name: 実験
            target:
              burn: 30ms
              access_log: buffered
            limits:
              cpus: [0.5, 1]
            load:
              rate: 10
              arrivals: [constant, poisson]
            goals: [p99 < 100ms]
            """;

    @TempDir
    Path folder;

    @Test
    void axesMultiplyInThePlansOrderAndDefaultsAreRecorded() {
        Plan plan = InlinePlans.read(CLEAN);
        assertThat(plan.cells())
                .extracting(Cell::id)
                .containsExactly(
                        "cpus=0.5,arrivals=constant",
                        "cpus=0.5,arrivals=poisson",
                        "cpus=1,arrivals=constant",
                        "cpus=1,arrivals=poisson");
        Cell cell = plan.cells().get(1);
        assertThat(cell.params()).containsExactly(entry("limits.cpus", 0.5), entry("load.arrivals", "poisson"));
        assertThat(cell.settings())
                .contains(
                        entry("limits.period", "100ms"),
                        entry("limits.burst", "none"),
                        entry("target.threads", "16"),
                        entry("load.duration", "30s"));
        assertThat(cell.limits().quotaMicros()).isEqualTo(50_000);
        assertThat(plan.repetitions()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void filesAsWindowsSavesThemGiveTheSameCells(String charset) throws IOException {
        Path file = Files.writeString(
                folder.resolve("p.yaml"), "\uFEFF" + CLEAN.replace("\n", "\r\n"), Charset.forName(charset));
        Plan plan = PlanReader.read(file, List.of(), Map.of());
        assertThat(plan.cells()).isEqualTo(InlinePlans.read(CLEAN).cells());
        assertThat(plan.name()).isEqualTo("実験");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\n\t\"target\": {\"burn\":\"30ms\",\t\"accessLog\":\"buffered\"},\n\t\"limits\":{\"cpus\":[0.5,1]},\"load\":{\"rate\":\"10\\/s\",\"arrivals\":[\"constant\",\"poisson\"]}}",
                "x-a: &a {Burn: 5ms, access-log: BUFFERED}\nTARGET: {<<: *a, burn: 0.03s} # note\nLIMITS.CPUS: ['0,5', 1000m]\nload: {rate: 600/m, ARRIVALS: [CONSTANT, POISSON]}\n---\n"
            })
    void otherSpellingsGiveTheSameCellsInAnyLocale(String text) {
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.forLanguageTag("tr-TR"));
        try {
            assertThat(InlinePlans.read(text).cells())
                    .isEqualTo(InlinePlans.read(CLEAN).cells());
        } finally {
            Locale.setDefault(before);
        }
    }

    @ParameterizedTest
    @MethodSource
    void aBodyIsSentAsItWasWritten(String load, String body) {
        Load.Request request = InlinePlans.cell(load).load().requests().get(0);

        assertThat(request.body()).isEqualTo(SecretText.plain(body));
    }

    static Stream<Arguments> aBodyIsSentAsItWasWritten() {
        String flow = "{target: {burn: 1ms}, load: {rate: 1, requests: [{body: %s}]}}";
        String block = InlinePlans.BUILT_IN + "load.requests:\n  - body: %s";
        return Stream.of(
                Arguments.of(flow.formatted("'a\\/b\tc'"), "a\\/b\tc"),
                Arguments.of(
                        "{\"target.burn\": \"1ms\", \"load\": {\"rate\": 1, \"requests\": [{\"body\": \"a\\/b\"}]}}",
                        "a/b"),
                Arguments.of("{\"target\": {burn: 1ms}, load: {rate: 1, requests: [{body: a}]}}", "a"),
                Arguments.of(flow.formatted("[cat, -]"), "[\"cat\",\"-\"]"),
                Arguments.of(block.formatted("|\n      a\n"), "a\n"),
                Arguments.of(block.formatted("|\n      a"), "a"),
                Arguments.of(block.formatted(">-\n      a\n      b"), "a b"));
    }

    @Test
    void scalarsAreReadFromTheirText() {
        assertThat(InlinePlans.read(InlinePlans.BUILT_IN + "name: 1e3").name()).isEqualTo("1e3");
        assertThat(InlinePlans.read(InlinePlans.BUILT_IN).name()).isEqualTo("plan");
        assertThat(InlinePlans.cell(InlinePlans.BUILT_IN + "limits: {cpuset: 010}")
                        .limits()
                        .cpuset()
                        .cpus())
                .containsExactly(10);
        assertThat(InlinePlans.ids("target: {image: a, env: {X: [010, no, 1.10]}}\nload: {rate: 1}"))
                .containsExactly("X=010", "X=no", "X=1.10");
    }

    @Test
    void setMakesNarrowsAndRemoves() {
        assertThat(InlinePlans.ids(CLEAN, "limits.cpus=[2]", "load.arrivals=constant"))
                .containsExactly("cpus=2");
        assertThat(InlinePlans.ids(CLEAN, "limits=", "load={rate: 5}")).containsExactly("all");
        Plan plan = InlinePlans.read(
                CLEAN, "repetitions=1", "goals=p50 < 1s", "limits.cpus=", "search.for=cpus", "search.to=1500m");
        assertThat(plan.goals()).containsExactly(GoalParser.parse("p50<1s"));
        assertThat(plan.search()).isEqualTo(new Search(Search.Dimension.CPUS, null, 1.5, 0.05, 1_800_000, List.of()));
        assertThat(InlinePlans.problems(CLEAN, "load.duration=5"))
                .containsExactly("--set load.duration: load.duration: '5' has no unit; write 5s or 5ms");
    }

    @Test
    void aListOfLimitsGivesExactlyThoseCombinations() {
        String plan = InlinePlans.BUILT_IN + "limits: [{cpus: 1}, {cpuset: 0}, {cpus: 2}]";
        assertThat(InlinePlans.ids(plan))
                .containsExactly("cpus=1,cpuset=none", "cpus=none,cpuset=0", "cpus=2,cpuset=none");
        assertThat(InlinePlans.ids(plan, "limits.cpus=0.5")).containsExactly("cpuset=none", "cpuset=0");
    }

    @Test
    void aNeighborIsAbsentAMapOrAnAxis() {
        String plan =
                "target: {burn: 1ms, threads: [4], neighbor: [none, {nice: [0, 10]}]}\nload: {rate: 1}\nbaseline: {neighbor: none}";
        assertThat(InlinePlans.read(plan).cells())
                .extracting(cell -> ((Target.BuiltIn) cell.target()).serve().neighbor())
                .containsExactly(null, new ServeOrder.Neighbor(1, 0), new ServeOrder.Neighbor(1, 10));
        assertThat(InlinePlans.read(plan).baseline()).isEqualTo(new Baseline("target.neighbor", "none", null, null));
        assertThat(InlinePlans.ids(plan, "baseline=", "target.neighbor={threads: [2]}"))
                .containsExactly("target.threads=4,neighbor.threads=2");
    }

    @Test
    void everyRegisteredLabReadsWithItsDefaultsAndRestores() {
        assertThat(LabKind.values()).isNotEmpty().allSatisfy(lab -> {
            Cell cell = InlinePlans.cell("lab: {kind: " + lab.kind() + "}");
            assertThat(cell.settings().keySet()).noneMatch(key -> key.startsWith("load."));
            assertThat(StoredCells.restored(cell).target()).isEqualTo(new Target.Lab(lab.kind(), Map.of()));
        });
    }

    @Test
    void aLabReceivesCanonicalTextAndShowsWhatPeopleWrite() {
        Cell cell = InlinePlans.cell("lab: {kind: Spin, Duration: 3000 ms}", "lab.threads=2X");
        assertThat(cell.settings()).contains(entry("lab.duration", "3s"), entry("lab.threads", "2x"));
        assertThat(((Target.Lab) cell.target()).settings())
                .contains(entry("duration", "3000000000"), entry("threads", "2x"));
    }

    @Test
    void tenThousandCellsAreRead() {
        String hundred = IntStream.rangeClosed(1, 100).boxed().toList().toString();
        assertThat(InlinePlans.ids(InlinePlans.BUILT_IN, "load.rate=" + hundred, "limits.cpus=" + hundred))
                .hasSize(10_000)
                .endsWith("rate=100,cpus=100");
    }
}
