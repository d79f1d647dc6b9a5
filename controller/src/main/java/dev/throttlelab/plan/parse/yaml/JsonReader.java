package dev.throttlelab.plan.parse.yaml;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** Turns JSON into {@link YamlNode}s. A YAML parser will not do, since it refuses JSON's tabs and its {@code \/}. */
final class JsonReader {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_YAML_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(YamlReader.MAX_DEPTH)
                    .build())
            .build();

    private JsonReader() {}

    static List<YamlNode> documents(String text, IntFunction<SourceLocation> atLine) throws IOException {
        List<YamlNode> documents = new ArrayList<>();
        try (JsonParser json = JSON.createParser(text)) {
            while (json.nextToken() != null) {
                documents.add(value(json, atLine));
            }
        }
        return documents;
    }

    private static YamlNode value(JsonParser json, IntFunction<SourceLocation> atLine) throws IOException {
        SourceLocation origin = atLine.apply(json.currentTokenLocation().getLineNr());
        if (json.isExpectedStartObjectToken()) {
            List<YamlNode.Field> fields = new ArrayList<>();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                SourceLocation key = atLine.apply(json.currentTokenLocation().getLineNr());
                json.nextToken();
                fields.add(new YamlNode.Field(name, value(json, atLine), false, key));
            }
            return new YamlNode.Mapping(fields, origin);
        }
        if (json.isExpectedStartArrayToken()) {
            List<YamlNode> items = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                items.add(value(json, atLine));
            }
            return new YamlNode.Sequence(items, origin);
        }
        return new YamlNode.Scalar(json.getText(), !json.hasToken(JsonToken.VALUE_STRING), false, origin);
    }
}
