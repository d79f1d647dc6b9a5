package dev.throttlelab.store.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.analysis.comparison.Comparison;
import dev.throttlelab.report.Report;
import dev.throttlelab.store.RunFolder;
import dev.throttlelab.store.result.Json;
import dev.throttlelab.store.result.ReplicaResult;
import dev.throttlelab.store.result.StoredRun;
import dev.throttlelab.store.result.Trial;
import dev.throttlelab.testing.ReleasedRuns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the upgrade does to copies of the runs that releases stored. */
class UpgradeTest {
    private static final String FIRST_TRIAL = "trials/00001.json";

    @TempDir
    Path folder;

    @Test
    void noMeasuredValueOfAnyTrialIsLost() throws IOException {
        List<Path> trials;
        try (Stream<Path> files = Files.walk(ReleasedRuns.ALL)) {
            trials = files.filter(file -> file.getParent().endsWith("trials") && Files.isRegularFile(file))
                    .toList();
        }

        assertThat(trials).hasSizeGreaterThan(50);
        for (Path file : trials) {
            ObjectNode stored = tree(file);
            Map<String, Integer> lost = new TreeMap<>();
            leaves(stored.get("measured")).forEach(value -> lost.merge(value, 1, Integer::sum));
            leaves(Upgrade.TRIAL.apply(stored).get("measured")).forEach(value -> lost.merge(value, -1, Integer::sum));
            lost.values().removeIf(count -> count <= 0);
            assertThat(lost).as("%s", file).isEmpty();
        }
    }

    @Test
    void parallelListsBecomeReplicasInTheirOrder() throws IOException {
        Trial trial = firstTrial("format-1-4f2e807/service", stored -> {
            ObjectNode measured = stored.withObjectProperty("measured");
            ObjectNode start = (ObjectNode) measured.at("/targets/0");
            ObjectNode probe = (ObjectNode) measured.at("/probes/0");
            measured.putArray("targets").add(start.deepCopy().put("node", "a")).add(start.put("node", "b"));
            measured.putArray("probes")
                    .add(probe.deepCopy().put("drain_usage_nanos", 1))
                    .add(probe.put("drain_usage_nanos", 2));
        });

        assertThat(trial.measured().service().name()).isEqualTo("target");
        assertThat(trial.measured().service().replicas())
                .extracting(replica ->
                        replica.start().node() + " " + replica.probe().drainUsageNanos())
                .containsExactly("a 1", "b 2");
        assertThat(trial.measured().service().replicas())
                .extracting(ReplicaResult::tenant)
                .containsOnlyNulls();
    }

    @Test
    void theFirstReleasesWarningsAboutLimitsAreKept() throws IOException {
        List<String> kept = List.of(
                "the runtime rounded the quota up from 0.5 ms to 1 ms",
                "a parent cgroup allows only 1.5 CPUs, so the target was not unlimited");

        Trial trial = firstTrial("format-1/sweep", stored -> kept.forEach(stored.withArrayProperty("warnings")::add));

        assertThat(trial.warnings()).isEqualTo(kept);
        assertThat(trial.isFreshStart()).isTrue();
    }

    @Test
    void aWarningThatHasSinceGainedArgumentsStillReads() throws IOException {
        Trial trial = firstTrial(
                "format-1-4f2e807/service",
                stored -> stored.putArray("diagnostics")
                        .addObject()
                        .put("code", "still_warming_up")
                        .put("severity", "warning")
                        .putArray("arguments")
                        .add(9)
                        .add(5));

        assertThat(trial.warnings()).singleElement().asString().contains("from 9 to 5 ms");
    }

    @Test
    void aDamagedTrialIsNamedAndLeftOut() throws IOException {
        Path run = copy("format-1/sweep");
        ObjectNode stored = tree(run.resolve(FIRST_TRIAL));
        stored.withObjectProperty("measured").remove("probes");
        Files.writeString(run.resolve(FIRST_TRIAL), stored.toString());

        StoredRun read = RunFolder.open(run).load();

        assertThat(read.damaged()).singleElement().asString().startsWith(FIRST_TRIAL + " is damaged");
        assertThat(read.trials()).isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "format-1/service, sweep, regression_found",
        "format-1/paired, paired, no_regression_found",
        "format-1-4f2e807/service, service, no_regression_found"
    })
    void aStoredComparisonSaysWhatItsReleaseDid(String name, String base, String code) throws IOException {
        Path run = copy(name);
        JsonNode then =
                tree(Files.move(run.resolve("compared-with-" + base + ".json"), run.resolve(RunFolder.COMPARISON)));

        Comparison now = RunFolder.open(run)
                .readDerived(RunFolder.COMPARISON, Comparison.class)
                .orElseThrow();

        assertThat(now.diagnostics().get(0).code().word()).isEqualTo(code);
        assertThat(now.findings())
                .isEqualTo(
                        then.get("findings").valueStream().map(JsonNode::asText).toList());
        assertThat(now.cells())
                .extracting(Comparison.CellVerdict::explanation)
                .isEqualTo(then.findValuesAsText("explanation"));
    }

    @Test
    void aComparisonOfThisVersionIsLeftAlone() throws IOException {
        ObjectNode today =
                Json.MAPPER.valueToTree(Report.read(RunFolder.open(ReleasedRuns.FORMAT_1_LATER.resolve("gate")))
                        .summary()
                        .comparison());

        assertThat(Upgrade.COMPARISON.apply(today.deepCopy()).without("format").toString())
                .isEqualTo(today.toString());
    }

    private Trial firstTrial(String name, Consumer<ObjectNode> change) throws IOException {
        Path run = copy(name);
        ObjectNode stored = tree(run.resolve(FIRST_TRIAL));
        change.accept(stored);
        Files.writeString(run.resolve(FIRST_TRIAL), stored.toString());
        StoredRun read = RunFolder.open(run).load();
        assertThat(read.damaged()).isEmpty();
        return read.trials().get(0);
    }

    private Path copy(String name) throws IOException {
        FileUtils.copyDirectory(
                ReleasedRuns.ALL.resolve(name).toFile(), folder.resolve("run").toFile());
        return folder.resolve("run");
    }

    private static ObjectNode tree(Path file) throws IOException {
        return Json.MAPPER.readValue(file.toFile(), ObjectNode.class);
    }

    private static List<String> leaves(JsonNode node) {
        List<String> values = new ArrayList<>();
        if (node.isValueNode() && !node.isNull()) {
            values.add(node.toString());
        }
        node.forEach(child -> values.addAll(leaves(child)));
        return values;
    }
}
