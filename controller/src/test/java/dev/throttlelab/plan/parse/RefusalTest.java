package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalTest {
    @Test
    void everyProblemComesAtOnceWithItsLineAndFix() {
        assertThat(InlinePlans.problems(
                        "target:\n  burn: 30\n  thread: 4\nlimits:\n  cpus: 500\nload:\n  rate: 1,000\n  rate: 2\n"))
                .containsExactly(
                        "plan.yaml:2: target.burn: '30' has no unit; write 30s or 30ms",
                        "plan.yaml:3: unknown key 'target.thread'; did you mean threads?",
                        "plan.yaml:5: limits.cpus: '500' is more than 256 CPUs; for millicores write 500m",
                        "plan.yaml:7: load.rate: '1,000' could be 1000 or 1; write one of those",
                        "plan.yaml:8: the key 'rate' is repeated (first at plan.yaml:7); keep one of them");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            limits: {cpus: [0,5]} | one value or two
            limits: {cpus: [1,5, 2]} | one value or two
            limits: {cpus: 0,5} | a comma ends the value
            limits: {cpuset: [0, 1]} | ['0', '1'] for an axis
            limits: {cpus: [0.5, 500m]} | twice
            limits: [{cpus: 1}, {cpus: 1, period: 100ms}] | appears twice
            limits: [] | must be a map
            limits: {cpus: 5m} | no less than 1ms
            limits: {cpus: 0.0005} | finer than a millicore
            limits: {period: 2s} | from 1ms to 1s
            limits: {cpus: 0.5, burst: 51ms} | no burst above
            limits: {burst: 5ms} | needs a quota
            limits: {cpus: 1, request: 2} | above the limit
            limits: {memory: 512} | with its unit
            cpus: 1 | did you mean limits.cpus?
            name: ${UNSET} | has no UNSET
            name: ../x | without slashes
            target.port: 80 | does not apply to the built-in target
            load.duration: 10ms | schedules no request
            load.path: '/{{id}}' | {{id}} has no value
            load.path: {{id}} | in quotes
            load.setup: [{path: '/{{t}}', capture: {t: /t}}] | {{t}} has no value
            load.requests: [{headers: {A B: c}}] | a header's name
            load.requests: [{headers: {A: é}}] | outside ASCII
            load.requests: [{name: a}, {name: a}] | two requests
            load.requests: [{body_file: absent}] | there is no file
            load.requests: [{headers: {A: , Accept-Encoding: gzip, br }}] | a comma ends the value
            load.values.id: [1..9] | without brackets
            load.values.id: 9..1 | from 9
            goals: [p99 > 1s] | upper bound
            goals: [errors < 0.01] | 0.01% or 1%
            goals: [errors < 0%] | never be met
            search: {for: cpus} | needs goals
            baseline: {cpus: 1} | does not name one axis
            """)
    void oneMistakeIsOneProblem(String line, String cause) {
        assertThat(InlinePlans.problems(InlinePlans.BUILT_IN + line))
                .singleElement()
                .asString()
                .startsWith("plan.yaml:3: ")
                .contains(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            `# nothing` | is empty
            {load: {rate: 1}} | nothing to measure
            {target: {burn: 1ms}} | load.rate is missing
            {target: {url: 'http://a'}, limits: {cpus: 1}, load: {rate: 1}} | does not apply to a url
            {target: {url: 'http://a'}, load: {rate: 1}, goals: [throttled < 1%]} | counters
            {target: {url: 'http://a', replicas: 2}, load: {rate: 1}} | does not apply to a url
            {lab: {kind: spin}, load: {rate: 1}} | does not apply to a lab
            {lab: {kind: spin}, goals: [p99 < 1s]} | does not apply to a lab
            {lab: {kind: spin, thread: 1}} | did you mean threads?
            {target: {burn: 1ms}, load: {rate: [1, 2]}, baseline: {rate: 3}} | choose from 1, 2
            {target: {burn: 1ms}, load: {rate: [1, 2]}, goals: [p99 < 1s], search: {for: rate}} | cannot be an axis
            """)
    void aPlanThatCannotBeMeasuredIsRefused(String plan, String cause) {
        assertThat(InlinePlans.problems(plan)).singleElement().asString().contains(cause);
    }

    @Test
    void problemsInJsonNameTheirLines() {
        String plan = "{\n\t\"target\": {\"burn\": \"1ms\"},\n\t\"load\": {\n\t\t\"rate\":\n%s\n\t}\n}";

        assertThat(InlinePlans.problems(plan.formatted("\"fast\"")))
                .singleElement()
                .asString()
                .startsWith("plan.yaml:5: load.rate");
        assertThat(InlinePlans.problems(plan.formatted("1,\n\"rate\": 2")))
                .singleElement()
                .asString()
                .startsWith("plan.yaml:6: ")
                .contains("first at plan.yaml:4");
        assertThat(InlinePlans.problems(plan.formatted("1\n\"path\": \"/\"")))
                .singleElement()
                .asString()
                .startsWith("plan.yaml:6: not JSON from column 1");
    }

    @Test
    void jsonsEscapedSlashInYamlIsRefusedWithItsFix() {
        assertThat(InlinePlans.problems("name: \"a\\/b\""))
                .singleElement()
                .asString()
                .contains("write / for \\/");
    }

    @Test
    void aFenceCopiedFromMarkdownIsNamed() {
        assertThat(InlinePlans.problems("```yaml\nname: a\n```"))
                .hasSize(2)
                .allMatch(problem -> problem.contains("is Markdown"));
    }

    @Test
    void aCommentInJsonIsNamed() {
        assertThat(InlinePlans.problems("// the plan\n{\"target\": {\"burn\": \"1ms\"}}"))
                .containsExactly("plan.yaml:1: // does not start a comment; write # or remove the line");
    }

    @Test
    void aNoBreakSpaceAfterAColonIsNamed() {
        assertThat(InlinePlans.problems("name:\u00a0a\ntarget:\n  burn: 1ms"))
                .containsExactly("plan.yaml:1: a no-break or wide space follows the colon; write a plain space");
    }

    @Test
    void everyLineIndentedWithATabIsNamed() {
        assertThat(InlinePlans.problems("target:\n\tburn: 1ms\nload:\n\trate: 1"))
                .containsExactly(
                        "plan.yaml:2: indented with a tab; indent with plain spaces",
                        "plan.yaml:4: indented with a tab; indent with plain spaces");
    }

    @Test
    void whatIsBeyondTheStatedLimitsIsRefused() {
        String aliases = "x-0: &a0 [a]\n"
                + IntStream.range(1, 30)
                        .mapToObj(i -> "x-" + i + ": &a" + i + " [*a" + (i - 1) + ", *a" + (i - 1) + "]\n")
                        .collect(Collectors.joining());
        String hundred = IntStream.rangeClosed(1, 100).boxed().toList().toString();
        assertThat(InlinePlans.problems(aliases).toString()).contains("aliases expanded");
        assertThat(InlinePlans.problems("[".repeat(5000)).toString()).contains("levels deep");
        assertThat(InlinePlans.problems("a: &a [*a]").toString()).contains("levels deep");
        assertThat(InlinePlans.problems("#".repeat(2 << 20)).toString()).contains("1MiB");
        assertThat(InlinePlans.problems(
                                InlinePlans.BUILT_IN,
                                "load.rate=" + hundred,
                                "load.seed=" + hundred,
                                "limits.cpus=" + hundred)
                        .toString())
                .contains("1000000 cells");
    }

    @Property(seed = "2", tries = 1500)
    void aMistypedPlanIsReadOrRefusedWithALocationAndNoSecret(@ForAll long seed) {
        Random random = new Random(seed);
        StringBuilder text = new StringBuilder(
                List.of("""
                target: {image: [a, b], command: 'x "y z"', env: {K: '${TOKEN}'}, services: {db: {image: r, port: 1}}, mounts: [v:/d]}
                limits: [{cpus: 0.5, burst: 1ms}, {cpuset: 0-1, memory: 1g}]
                load: {rate: 10/s, tls: {insecure: true}, values: {id: 1..9}, setup: [{capture: {t: /t}}], requests: [{path: '/{{id}}', body: {a: [1]}, expect: 200}]}
                baseline: {image: a}
                """, """
                target:
                  url: http://u:${PASSWORD}@h:1/p?q
                load: &l
                  duration: 1m30s
                goals: [p(99) < 1s, errors < 1%]
                search: {for: rate, from: 1, to: 9}
                kubernetes: {tolerations: [{key: a}]}
                """, "lab:\n  kind: [spin]\n  threads: [1, 2x]\nbaseline: {lab.threads: 1}\n")
                        .get(random.nextInt(3)));
        String typed = " \n\t:,.-[]{}'\"#&*!|$0a9é?<%\\";
        for (int slips = 1 + random.nextInt(2); slips > 0; slips--) {
            int at = random.nextInt(text.length());
            text.replace(
                    at,
                    at + random.nextInt(4),
                    random.nextBoolean() ? "" : String.valueOf(typed.charAt(random.nextInt(typed.length()))));
        }
        List<Cell> cells;
        try {
            cells = InlinePlans.read(text.toString()).cells();
        } catch (BadPlanException e) {
            assertThat(e.getMessage().lines())
                    .as("%s", text)
                    .allMatch(line -> line.matches("plan\\.yaml:[1-9][0-9]*: .+")
                            && !line.contains("s3cr")
                            && !line.contains("w:rd"));
            return;
        }
        assertThat(cells).isNotEmpty().allSatisfy(cell -> {
            Cell restored = StoredCells.restored(cell);
            assertThat(restored.limits()).isEqualTo(cell.limits());
            assertThat(restored.load().schedule(0)).isEqualTo(cell.load().schedule(0));
        });
    }
}
