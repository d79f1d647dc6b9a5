package dev.throttlelab.input.replay;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.api.load.ReplayedRequests;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.input.accesslog.LogOptions;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.parse.Cells;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.plan.parse.StoredCells;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** From a file and a plan to the requests that fall due. */
class ReplayScheduleTest {
    private static final String CSV = "time,path\n10.5,/b\n10.0,/a\n11.5,/c\n";

    private record Due(long millis, String target) {}

    @TempDir
    Path folder;

    @Test
    void requestsAreDueAtTheirOwnTimesDividedByTheSpeed() throws IOException {
        Load load = cell(CSV, "load.speed=2").load();

        assertThat(due(load.schedule(0))).containsExactly(new Due(0, "/a"), new Due(250, "/b"), new Due(750, "/c"));
        assertThat(load.duration()).isEqualTo(Duration.ofMillis(1125));
    }

    @Test
    void aDurationCutsTheLogOrRepeatsIt() throws IOException {
        assertThat(due(cell(CSV, "load.duration=1s").load().schedule(0)))
                .containsExactly(new Due(0, "/a"), new Due(500, "/b"));
        assertThat(due(cell(CSV, "load.duration=3s").load().schedule(0)))
                .endsWith(new Due(1500, "/c"), new Due(2250, "/a"), new Due(2750, "/b"));
    }

    @Test
    void aSearchKeepsThePartOfTheLogAndItsStoredCellsHaveTheSameSchedule() throws IOException {
        Cell faster = Cells.at(cell(CSV, "load.duration=1s"), Search.Dimension.RATE, 4);
        Cell longer = Cells.withDuration(faster, Duration.ofMillis(1400));

        assertThat(longer.load().profile().meanRate()).isEqualTo(4);
        assertThat(due(longer.load().schedule(0)))
                .extracting(due -> due.millis() + due.target())
                .containsExactly("0/a", "250/b", "500/a", "750/b", "1000/a", "1250/b");
        assertThat(StoredCells.restored(longer).load().schedule(0))
                .isEqualTo(longer.load().schedule(0));
    }

    @Test
    void aSecondsRequestsKeepTheirOrderAndAreSpreadByTheSeed() throws IOException {
        String log = IntStream.range(0, 1200)
                .mapToObj(i -> line(i < 200 ? 0 : 2, "/" + i, ""))
                .collect(Collectors.joining());
        Load load = cell(log).load();
        List<Due> due = due(load.schedule(0));

        assertThat(due)
                .extracting(Due::target)
                .isEqualTo(IntStream.range(0, 1200).mapToObj(i -> "/" + i).toList());
        assertThat(due.subList(0, 200)).allMatch(each -> each.millis() < 1000);
        assertThat(due.subList(200, 1200)).allMatch(each -> each.millis() >= 2000 && each.millis() < 3000);
        assertThat(due.get(700).millis()).isBetween(2440L, 2560L);
        assertThat(due).isEqualTo(due(load.schedule(0))).isNotEqualTo(due(load.schedule(1)));
        assertThat(load.profile().peakRate()).isEqualTo(1000);
        assertThat(due(cell(log, "load.duration=2.25s").load().schedule(0)))
                .hasSize(450)
                .allMatch(each -> each.millis() < 2250);
    }

    @Test
    void aLoggedDurationMovesARequestBackToTheSecondsInWhichItMayHaveArrived() throws IOException {
        List<Due> due = due(
                cell(line(0, "/first", " 0.000") + line(5, "/slow", " 2.250").repeat(1000))
                        .load()
                        .schedule(0));
        Map<Long, Long> bySecond =
                due.stream().collect(Collectors.groupingBy(each -> each.millis() / 1000, Collectors.counting()));

        assertThat(bySecond).containsOnlyKeys(0L, 2L, 3L);
        assertThat(bySecond.get(2L)).isBetween(200L, 300L);
    }

    @Test
    void aShuffledLogIsSortedAcrossTheRunsOfTheSort() throws IOException {
        List<Integer> order = new ArrayList<>(IntStream.range(0, 6000).boxed().toList());
        Collections.shuffle(order, new Random(1));
        String padding = "?" + "x".repeat(2000);
        String csv =
                order.stream().map(i -> i + ".0,/" + i + padding).collect(Collectors.joining("\n", "time,path\n", ""));

        assertThat(due(cell(csv).load().schedule(0)))
                .isEqualTo(IntStream.range(0, 6000)
                        .mapToObj(i -> new Due(i * 1000L, "/" + i + padding))
                        .toList());
    }

    @Test
    void theWarmUpDrawsFromAllOfTheReplayedPart() throws IOException {
        String csv = IntStream.range(0, 3000)
                .mapToObj(i ->
                        i / 100.0 + "," + List.of("/early", "/late", "/cut").get(i / 1000))
                .collect(Collectors.joining("\n", "time,path\n", ""));

        assertThat(due(cell(csv, "load.duration=20s").load().schedule(0).warmup(Duration.ofSeconds(8))))
                .hasSize(600)
                .extracting(due -> due.target().replaceFirst("\\?.*", ""))
                .containsOnly("/early", "/late");
    }

    @Test
    void theWarmUpSendsNoUrlOfTheWindowAndHardlyAnyOfItsPaths() throws IOException {
        String csv = IntStream.range(0, 1000)
                .mapToObj(i -> i / 100.0 + (i % 4 == 0 ? ",/find/" + i + "?q=a" : ",/items/" + i))
                .collect(Collectors.joining("\n", "time,path\n", ""));
        Schedule window = cell(csv).load().schedule(0);

        List<String> sent = due(window.warmup(Duration.ofSeconds(20))).stream()
                .map(Due::target)
                .toList();

        assertThat(sent)
                .doesNotHaveDuplicates()
                .doesNotContainAnyElementsOf(
                        due(window).stream().map(Due::target).toList())
                .allMatch(target -> target.matches("(/find/\\d+\\?q=a&|/items/\\d+\\?)throttlelab_warmup=\\d+"));
        assertThat(sent.stream().map(target -> target.replaceFirst("\\?.*", "")).distinct())
                .hasSize(4);
        assertThat(sent.stream().filter(target -> target.startsWith("/find")).count() / (double) sent.size())
                .isBetween(0.23, 0.27);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 20, 40})
    void aLongStreamDoesNotMoveTheStartWhereverItsLineIs(int line) throws IOException {
        List<String> rows = new ArrayList<>(IntStream.range(0, 40)
                .mapToObj(i -> (1000 + i / 10.0) + ",0.004,/a")
                .toList());
        rows.add(line, "403.95,600,/events");

        Load load = cell("time,duration,path\n" + String.join("\n", rows), "load.duration=4s")
                .load();

        assertThat(due(load.schedule(0)))
                .hasSize(40)
                .startsWith(new Due(0, "/a"))
                .endsWith(new Due(3900, "/a"));
    }

    @Test
    void withoutDurationsAStreamIsKnownByItsLateLineAndAQuietStartIsKept() throws IOException {
        String busy = IntStream.range(0, 40)
                .mapToObj(i -> (1000 + i / 10.0) + ",/a\n")
                .collect(Collectors.joining());

        assertThat(cell("time,path\n" + busy + "400.0,/events\n").load().duration())
                .isEqualTo(Duration.ofSeconds(4));
        assertThat(cell("time,path\n400.0,/quiet\n" + busy).load().schedule(0).count())
                .isEqualTo(41);
    }

    @Test
    void onlyGetAndHeadAreSentUnlessThePlanNamesMethods() throws IOException {
        String csv = "time,method,path,status\n" + "0,GET,/a,200\n".repeat(5)
                + "1,HEAD,/a,200\n2,DELETE,/a,200\n3,GET,/socket,101\n";

        assertThat(cell(csv).load().requests()).extracting(Load.Request::name).containsExactly("/a", "HEAD /a");
        assertThat(cell(csv, "load.replay={file: log, methods: delete}").load().requests())
                .extracting(Load.Request::method)
                .containsExactly("DELETE");
    }

    @Test
    void theWeightsAreTheMixOfTheReplayedPart() throws IOException {
        String csv = "time,path\n" + "0,/a\n0,/a\n1,/b\n".repeat(5);

        assertThat(cell(csv, "load.duration=3s").load().schedule(0).weights()).containsExactly(20.0, 5.0);
        assertThat(cell(csv, "load.duration=1s").load().schedule(0).weights()).containsExactly(10.0, 0.0);
        assertThatThrownBy(() -> cell(csv, "load.duration=1s", "goals=['/b: p99 < 1s']"))
                .hasMessageContaining("no request is named");
    }

    @Test
    void aFileOfTimesSendsThePlansRequests() throws IOException {
        Load load = cell("time\n0.5\n1.0\n", "load.path=/own").load();

        assertThat(load.requests()).extracting(Load.Request::path).containsExactly("/own");
        assertThat(load.schedule(0).cursor().replayed()).isNull();
    }

    @ParameterizedTest
    @CsvSource({"404, true", "302, true", "429, false", "499, false", "503, false"})
    void aLoggedStatusIsExpectedAgainUnlessOverloadCausesIt(int status, boolean expected) throws IOException {
        Load load = cell("time,path,status\n0,/a," + status + "\n1,/a,200\n").load();
        ReplayedRequests requests = requireNonNull(load.profile().requests(0));

        assertThat(requests.expects(0, status)).isEqualTo(expected);
        assertThat(requests.expects(1, status)).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            load.rate=5|keep one of them
            load.path=/x|remove load.path
            load.arrivals=constant|remove load.arrivals
            load.speed=0|a factor from
            load={rate: 5, speed: 2}|load.speed would go unused
            load.replay=missing.log|there is no file
            load.replay={methods: [GET]}|names no file
            load.replay={file: log, methods: [PUT]}|has no PUT request
            load.replay={file: log, headers: {Cookie: '{{id}}'}}|{{id}} has no value
            target={url: 'http://localhost:1/api'}|shorten target.url
            """)
    void refusesWhatCannotGoWithAReplay(String override, String why) {
        assertThatThrownBy(() -> cell(CSV, override))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining(why);
    }

    @Test
    void refusesASpreadsheetsDatesWhichWouldBeMisread() {
        assertThatThrownBy(() -> cell("time\n45356.4166\n45356.4167\n")).hasMessageContaining("numbers of days");
        assertThatThrownBy(() -> cell("time\n05.03.2024 10:00:00\n")).hasMessageContainingAll("05.03.2024", "ISO 8601");
    }

    @Test
    void refusesALogPastItsLimits() throws IOException {
        assertThatThrownBy(() -> cell("time\n0\n100000\n")).hasMessageContaining("at most 24h");
        Path file = Files.writeString(folder.resolve("log"), CSV);

        assertThat(new ReplayLogBuilder(List.of("GET"), 3)
                        .build("", file, new LogOptions(null, null, null))
                        .header()
                        .count())
                .isEqualTo(3);
        assertThatThrownBy(
                        () -> new ReplayLogBuilder(List.of("GET"), 2).build("", file, new LogOptions(null, null, null)))
                .hasMessageContaining("past the limit of 2 requests");
    }

    private Cell cell(String log, String... overrides) throws IOException {
        Files.writeString(folder.resolve("log"), log);
        String plan = "target: {burn: 1ms}\nload: {replay: log}\n";
        return PlanReader.read(plan, folder.resolve("plan.yaml"), List.of(overrides), Map.of())
                .cells()
                .get(0);
    }

    private static String line(int second, String target, String end) {
        return "::1 - - [05/Mar/2024:10:00:0" + second + " +0000] \"GET " + target + " HTTP/1.1\" 200 5" + end + "\n";
    }

    private static List<Due> due(Schedule schedule) {
        List<Due> due = new ArrayList<>();
        for (Schedule.Cursor at = schedule.cursor(); at.dueNanos() != Schedule.END; at.advance()) {
            due.add(new Due(
                    at.dueNanos() / 1_000_000, requireNonNull(at.replayed()).target(at.index())));
        }
        return due;
    }
}
