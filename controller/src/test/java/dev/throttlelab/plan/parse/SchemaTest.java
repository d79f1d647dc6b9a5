package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.throttlelab.plan.parse.keys.ClusterKeys;
import dev.throttlelab.plan.parse.keys.JourneyKeys;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.RequestKeys;
import dev.throttlelab.plan.parse.schema.JsonSchemaWriter;
import io.vertx.core.json.JsonObject;
import io.vertx.json.schema.Draft;
import io.vertx.json.schema.JsonSchema;
import io.vertx.json.schema.JsonSchemaOptions;
import io.vertx.json.schema.Validator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

/** Keeps the published schema and the reference true to the table of keys. */
class SchemaTest {
    private static final Path SCHEMA = Path.of("../docs/plan.schema.json");
    private static final Path REFERENCE = Path.of("../docs/plan.md");

    @BeforeAll
    static void writeWhenAsked() throws IOException {
        if (Boolean.getBoolean("schema.write")) {
            Files.writeString(SCHEMA, generated() + "\n");
        }
    }

    @Test
    void thePublishedSchemaIsTheOneThatTheKeysGive() throws IOException {
        assertThat(Files.readAllLines(SCHEMA))
                .as("write it again as docs/plan.md says")
                .isEqualTo(generated().lines().toList());
    }

    @Test
    void theReferenceNamesEveryKey() throws IOException {
        Stream<String> keys = Stream.of(
                        Keys.PLAN,
                        RequestKeys.LOAD,
                        RequestKeys.STEP,
                        JourneyKeys.TABLE,
                        ClusterKeys.OfToleration.TABLE)
                .flatMap(table -> table.keys().stream())
                .map(key -> "`" + key.name().replaceAll("\\.\\*$", "").replace("*", "NAME") + "`");
        assertThat(Files.readString(REFERENCE)).contains(keys.toList());
    }

    @Test
    void theReaderAndTheSchemaBothTakeTheExamplesInTheReference() throws IOException {
        List<String> examples = Pattern.compile("(?s)```yaml\\R(.*?)```")
                .matcher(Files.readString(REFERENCE))
                .results()
                .map(block -> block.group(1))
                .toList();
        assertThat(examples).isNotEmpty().allSatisfy(example -> {
            assertThat(InlinePlans.read(example).cells()).isNotEmpty();
            assertThat(isValid(example)).as(example).isTrue();
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "limit: {cpus: 1}",
                "limits: [{cpu: 1}]",
                "load.arrivals: 3",
                "repetitions: [1, 2]",
                "repetitions: 0",
                "limits: {period: 100}",
                "search: {for: memory}",
                "kubernetes: {tolerations: [{keys: a}]}"
            })
    void theReaderAndTheSchemaBothRefuse(String line) throws IOException {
        assertThat(InlinePlans.problems(InlinePlans.BUILT_IN + line)).isNotEmpty();
        assertThat(isValid(InlinePlans.BUILT_IN + line)).isFalse();
    }

    private static boolean isValid(String plan) throws IOException {
        JsonSchemaOptions options =
                new JsonSchemaOptions().setDraft(Draft.DRAFT7).setBaseUri("app://plan");
        JsonObject instance = new JsonObject(new ObjectMapper().writeValueAsString(new Yaml().load(plan)));
        return Validator.create(JsonSchema.of(new JsonObject(Files.readString(SCHEMA))), options)
                .validate(instance)
                .getValid();
    }

    private static String generated() throws IOException {
        Map<String, Object> schema = new HashMap<>(JsonSchemaWriter.of(Keys.PLAN));
        schema.put("$schema", "http://json-schema.org/draft-07/schema#");
        schema.put("title", "throttlelab plan");
        schema.put("patternProperties", Map.of("^(x-|\\$schema$)", Map.of()));
        return new ObjectMapper()
                .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
                .writerWithDefaultPrettyPrinter()
                .writeValueAsString(schema);
    }
}
