package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Baseline;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.keys.ClusterKeys;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.keys.RequestKeys;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a run stores and prints of a plan has its variables as written, and never their values. */
class VariablesTest {
    private static final String CANARY = "Canary7Xq";

    /** Something that each key with free text takes, and some that get quoted in a refusal. */
    private static final List<String> VALUES = List.of(
            CANARY,
            "/" + CANARY + "?k=é " + CANARY,
            "http://u:" + CANARY + "@" + CANARY + ".test:81/" + CANARY,
            "/" + CANARY + ":/data:ro",
            "./" + CANARY + ".csv",
            CANARY + ": p99 < 1s",
            CANARY + "x".repeat(100) + " it's");

    private static final Map<TargetKind, String> PLANS = Map.of(
            TargetKind.BUILT_IN, "{target: {burn: 1ms}, load: {rate: 1}}",
            TargetKind.IMAGE, "{target: {image: a, services: {x: {image: b}}}, load: {rate: 1}}",
            TargetKind.COMMAND, "{target: {command: a}, load: {rate: 1}}",
            TargetKind.COMPOSE, "{target: {compose: missing.yaml}, load: {rate: 1}}",
            TargetKind.MANIFESTS, "{target: {manifests: missing.yaml}, load: {rate: 1}}",
            TargetKind.URL, "{target: {url: 'http://localhost'}, load: {rate: 1}}",
            TargetKind.LAB, "{lab: {kind: spin}}");

    @TempDir
    Path folder;

    private final Set<String> accepting = new HashSet<>();

    @Test
    void noKeyStoresOrPrintsAVariablesValue() throws IOException {
        Files.writeString(folder.resolve(CANARY + ".csv"), "time,path\n0,/a\n1,/a\n");
        for (Key<?> key : Keys.PLAN.keys()) {
            String name = key.name().replace("*", "x");
            TargetKind kind = Stream.of(TargetKind.URL, TargetKind.IMAGE)
                    .filter(key.kinds()::contains)
                    .findFirst()
                    .orElse(Collections.min(key.kinds()));
            for (String form : List.of("'${V}'", "['${V}']", "{file: '${V}'}")) {
                search(key, PLANS.get(kind), name + "=" + form);
            }
        }
        Map<Key<?>, KeyTable> lists = Map.of(
                LoadKeys.REQUESTS, RequestKeys.LOAD,
                LoadKeys.SETUP, RequestKeys.SETUP,
                ClusterKeys.TOLERATIONS, ClusterKeys.OfToleration.TABLE);
        lists.forEach((list, table) -> table.keys()
                .forEach(key -> search(
                        key,
                        PLANS.get(TargetKind.URL),
                        list.name() + "=[{"
                                + key.name().replace("json.*", "json./x").replace("*", "x") + ": '${V}'}]")));
        search(LoadKeys.REPLAY, "{target: {burn: 1ms}}", "load.replay=${V}");
        search(Keys.GOALS, "{target: {burn: 1ms}, load: {rate: 1, requests: [{name: '${N}'}]}}", "goals=['${V}']");
        search(Keys.BASELINE, "{target: {burn: [1ms, 2ms]}, load: {rate: 1}}", "baseline.burn=${V}");

        assertThat(accepting)
                .as("keys that took a value, so that more than their refusals was searched")
                .contains("name", "goals", "path", "method", "body_file", "capture.*", "target.url", "target.image")
                .contains("target.command", "target.entrypoint", "target.workdir", "target.ready", "target.mounts")
                .contains("target.cgroup", "target.services.*.image", "load.path", "load.replay", "load.values.*");
    }

    @Test
    void aNumberOrAFixedWordIsRecordedSinceItIsWhatWasMeasured() {
        Plan plan = read(
                "{target: {burn: 1ms}, limits: {cpus: ['${A}', 1]}, load: {rate: 1, arrivals: '${B}'}, goals: ['p99 < ${C}']}",
                Map.of("A", "500m", "B", "constant", "C", "0.1s"));

        assertThat(plan.cells()).extracting(Cell::id).containsExactly("cpus=0.5", "cpus=1");
        assertThat(plan.cells().get(0).settings()).contains(entry("load.arrivals", "constant"));
        assertThat(plan.goals()).extracting(Goal::text).containsExactly("p99 < 100ms");
        assertThat(plan.secrets().redact("500m constant")).isEqualTo("500m constant");
        assertThat(plan.secrets().fingerprint()).isEmpty();
    }

    @Test
    void cellsGoalsAndBaselinesThatDifferOnlyByVariablesStayApart() {
        Plan plan = read("""
                target: {image: ['api:${OLD}', 'api:${NEW}']}
                load: {rate: 1, requests: [{path: '/${OLD}'}, {path: '/${NEW}'}]}
                goals: ['/${NEW}: p99 < 1s', '/v1: p50 < 1s']
                baseline: {target.image: 'api:v1'}
                """, Map.of("OLD", "v1", "NEW", "v2"));

        assertThat(plan.cells()).extracting(Cell::id).containsExactly("image=api:${OLD}", "image=api:${NEW}");
        assertThat(plan.cells().get(0).load().requests())
                .extracting(Load.Request::path)
                .containsExactly("/v1", "/v2");
        assertThat(plan.goals()).extracting(Goal::text).containsExactly("/${NEW}: p99 < 1s", "/${OLD}: p50 < 1s");
        assertThat(plan.baseline()).extracting(Baseline::value).isEqualTo("api:${OLD}");
    }

    @Test
    void aChangedValueChangesTheFingerprintAndTheRunsNameButARenewedTokenDoesNot() {
        String text = "{name: 'api-${A}', target: {command: 'serve ${A}', env: {T: '${T}'}}, load: {rate: 1}}";
        Plan first = read(text, Map.of("A", "main", "T", "old"));
        Plan renewed = read(text, Map.of("A", "main", "T", "new"));
        Plan other = read(text, Map.of("A", "branch", "T", "old"));

        assertThat(first.name())
                .matches("api-\\$\\{A}-\\p{XDigit}{4}")
                .isEqualTo(renewed.name())
                .isNotEqualTo(other.name());
        assertThat(first.secrets().fingerprint())
                .containsOnlyKeys("checksum of A")
                .isEqualTo(renewed.secrets().fingerprint())
                .isNotEqualTo(other.secrets().fingerprint());
    }

    private void search(Key<?> key, String plan, String override) {
        for (String value : VALUES) {
            Map<String, String> environment = Map.of("V", value, "N", CANARY);
            // Some keys are of use only beside others, so each is read by itself too.
            YamlNode node = YamlNode.Scalar.of("${V}", SourceLocation.DEFAULT);
            String shown = new ParseContext(folder, environment)
                    .read(key.name(), key.type(), node)
                    .text();
            try {
                shown += stored(read(plan, environment, override));
                accepting.add(key.name());
            } catch (BadPlanException refusal) {
                shown += refusal.getMessage();
            }
            assertThat(shown).as("%s with %s", override, value).doesNotContainIgnoringCase(CANARY);
        }
    }

    /** All that a run takes from its plan to store or print. Reports must be able to rebuild each cell from it. */
    private static String stored(Plan plan) {
        List<Object> all = new ArrayList<>(List.of(plan.name(), plan.text(), plan.axes(), plan.goals()));
        all.add(plan.baseline() + " " + plan.search());
        for (Cell cell : plan.cells()) {
            all.addAll(List.of(cell.id(), cell.params(), cell.settings()));
            Stream.concat(cell.load().setup().stream(), cell.load().requests().stream())
                    .forEach(request -> all.add(request.name()));
            all.add(StoredCells.json(cell));
            assertThat(names(StoredCells.restored(cell))).isEqualTo(names(cell));
        }
        return all.toString();
    }

    private static List<String> names(Cell cell) {
        return cell.load().requests().stream().map(Load.Request::name).toList();
    }

    private Plan read(String text, Map<String, String> environment, String... overrides) {
        return PlanReader.read(text, folder.resolve("plan.yaml"), List.of(overrides), environment);
    }
}
