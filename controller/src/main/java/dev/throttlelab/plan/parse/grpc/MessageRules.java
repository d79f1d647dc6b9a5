package dev.throttlelab.plan.parse.grpc;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.throttlelab.api.grpc.GrpcMethod;
import dev.throttlelab.api.grpc.ProtoTypes;
import dev.throttlelab.plan.parse.units.Spelling;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Finds the fields of a call's JSON that protobuf would not take. Its own parser stops at the first, suggests nothing, and
 * quotes the value, which may be a secret.
 */
record MessageRules(ProtoTypes types, GrpcMethod method, Consumer<String> problems) {
    /** Stands in a body for a captured value, which is not known before the load and so is not checked. */
    static final String CAPTURED = "throttlelab-captured";

    static final String TYPE_KEY = "@type";
    private static final String ANY = "google.protobuf.Any";

    /** The well-known types have forms of their own in JSON, such as text for a time. */
    static boolean hasOwnForm(Descriptor type) {
        return type.getFile().getPackage().equals("google.protobuf")
                && !type.getName().equals("Empty");
    }

    /** The name of a message in the URL that an {@code Any} has. */
    static String typeName(String url) {
        return url.substring(url.lastIndexOf('/') + 1);
    }

    void checkBody(JsonNode body) {
        Descriptor type = method.descriptor().getInputType();
        if (hasFields(type, body)) {
            checkFields(type, body, "");
        } else if (!parses(type, body)) {
            problems.accept("body must be a " + type.getFullName() + " in JSON");
        }
    }

    private static boolean hasFields(Descriptor type, JsonNode value) {
        return value.isObject() && (!hasOwnForm(type) || type.getFullName().equals(ANY));
    }

    private void checkFields(Descriptor declared, JsonNode object, String path) {
        boolean isAny = declared.getFullName().equals(ANY);
        Descriptor type = isAny ? packedType(object, path).orElse(null) : declared;
        if (type == null) {
            return;
        }
        if (hasOwnForm(type)) {
            if (!parses(declared, object)) {
                problems.accept("body: " + path + "value must be a " + type.getFullName() + " in JSON");
            }
            return;
        }
        for (Map.Entry<String, JsonNode> entry : object.properties()) {
            String name = entry.getKey();
            if (!(isAny && name.equals(TYPE_KEY)) && !name.contains(CAPTURED)) {
                type.getFields().stream()
                        .filter(field -> name.equals(field.getName()) || name.equals(field.getJsonName()))
                        .findFirst()
                        .ifPresentOrElse(
                                field -> checkValue(field, entry.getValue(), path + name),
                                () -> problems.accept("body: "
                                        + noField(
                                                type,
                                                name,
                                                type.getFields().stream()
                                                        .map(FieldDescriptor::getName)
                                                        .toList())));
            }
        }
    }

    static String noField(Descriptor type, String name, List<String> known) {
        return type.getFullName() + " has no field " + Spelling.quote(name) + "; "
                + (known.isEmpty() ? "it has none" : Spelling.suggest(name, known));
    }

    private Optional<Descriptor> packedType(JsonNode any, String path) {
        String url = any.path(TYPE_KEY).asText();
        Optional<Descriptor> type = url.contains("/") ? types.message(typeName(url)) : Optional.empty();
        if (type.isEmpty() && !any.isEmpty() && !url.contains(CAPTURED)) {
            problems.accept("body: " + path + TYPE_KEY
                    + " must name a known message, as in type.googleapis.com/package.Message");
        }
        return type;
    }

    private void checkValue(FieldDescriptor field, JsonNode value, String path) {
        FieldDescriptor item = field.isMapField() ? field.getMessageType().findFieldByName("value") : field;
        boolean inShape = !field.isRepeated() || (field.isMapField() ? value.isObject() : value.isArray());
        List<JsonNode> items = field.isRepeated() ? value.valueStream().toList() : List.of(value);
        if (inShape
                && item.getJavaType() == FieldDescriptor.JavaType.MESSAGE
                && items.stream().allMatch(each -> hasFields(item.getMessageType(), each))) {
            items.forEach(each -> checkFields(item.getMessageType(), each, path + "."));
        } else if (!parses(
                field.getContainingType(), JsonNodeFactory.instance.objectNode().set(field.getName(), value))) {
            String shape = field.isMapField() ? "a map of " : field.isRepeated() ? "a list of " : "";
            problems.accept("body: " + path + " takes " + shape + describe(item));
        }
    }

    private boolean parses(Descriptor type, JsonNode value) {
        String json = value.toString();
        try {
            return json.contains(CAPTURED) || method.parse(type, json) != null;
        } catch (InvalidProtocolBufferException e) {
            return false;
        }
    }

    private static String describe(FieldDescriptor field) {
        return switch (field.getJavaType()) {
            case MESSAGE -> field.getMessageType().getFullName();
            case BYTE_STRING -> "bytes, written in base64";
            case ENUM ->
                String.join(
                        " or ",
                        field.getEnumType().getValues().stream()
                                .map(EnumValueDescriptor::getName)
                                .toList());
            default -> field.getType().name().toLowerCase(Locale.ROOT);
        };
    }
}
