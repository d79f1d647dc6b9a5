package dev.throttlelab.plan.parse.grpc;

import com.fasterxml.jackson.core.JsonPointer;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import java.util.Optional;

/** Follows the JSON pointer of a check or a capture through the type of a reply. */
final class ReplyPointers {
    private ReplyPointers() {}

    /** Why no reply of the method can have a value there, if none can. */
    static Optional<String> problem(MethodDescriptor method, String pointer) {
        JsonPointer path = JsonPointer.compile(pointer);
        if (!method.isServerStreaming()) {
            return within(method.getOutputType(), path);
        }
        return path.mayMatchElement()
                ? within(method.getOutputType(), path.tail())
                : Optional.of("a stream's reply is a list of messages; start with /0 for the first");
    }

    private static Optional<String> within(Descriptor type, JsonPointer path) {
        if (path.matches() || MessageRules.hasOwnForm(type)) {
            return Optional.empty();
        }
        String name = path.getMatchingProperty();
        for (FieldDescriptor field : type.getFields()) {
            if (field.getJsonName().equals(name)) {
                return within(field, path.tail());
            }
        }
        return Optional.of(MessageRules.noField(
                type,
                name,
                type.getFields().stream().map(FieldDescriptor::getJsonName).toList()));
    }

    private static Optional<String> within(FieldDescriptor field, JsonPointer path) {
        if (path.matches()) {
            return Optional.empty();
        }
        if (field.isMapField()) {
            return within(field.getMessageType().findFieldByName("value"), path.tail());
        }
        if (field.isRepeated() && !path.mayMatchElement()) {
            return Optional.of(field.getJsonName() + " is a list; follow it with /0 for the first item");
        }
        JsonPointer rest = field.isRepeated() ? path.tail() : path;
        if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE) {
            return within(field.getMessageType(), rest);
        }
        return rest.matches() ? Optional.empty() : Optional.of(field.getJsonName() + " has no fields");
    }
}
