package dev.throttlelab.plan.parse.schema;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Describes a table of keys as a JSON Schema, for editors. It knows each key in its canonical spelling only. */
public final class JsonSchemaWriter {
    private JsonSchemaWriter() {}

    public static Map<String, Object> of(KeyTable table) {
        return section(table, "");
    }

    private static Map<String, Object> section(KeyTable table, String pattern) {
        Map<String, Object> properties = new HashMap<>();
        table.children(pattern).forEach(child -> properties.put(child, place(table, KeyTable.join(pattern, child))));
        Object others = requireNonNullElse(properties.remove(KeyTable.ANY), false);
        return Map.of("type", "object", "properties", properties, "additionalProperties", others);
    }

    private static Map<String, Object> place(KeyTable table, String pattern) {
        Key<?> key = table.key(pattern);
        List<Map<String, Object>> forms = new ArrayList<>();
        if (key != null) {
            forms.add(key.type().schema());
        }
        if (!table.children(pattern).isEmpty()) {
            forms.add(section(table, pattern));
        }
        if (table.takesCombinations(pattern) || (key != null && key.takesAxis())) {
            forms.add(ValueType.arrayOf(either(forms)));
        }
        Map<String, Object> schema = new HashMap<>(either(forms));
        if (key != null) {
            schema.put(
                    "description",
                    key.help() + (key.defaultText() == null ? "" : " Default: " + key.defaultText() + "."));
        }
        return schema;
    }

    private static Map<String, Object> either(List<Map<String, Object>> forms) {
        return forms.size() == 1 ? forms.get(0) : ValueType.anyOf(List.copyOf(forms));
    }
}
