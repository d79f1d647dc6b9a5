package dev.throttlelab.plan.parse.keys;

import static dev.throttlelab.plan.parse.schema.ValueTypes.STRING;

import dev.throttlelab.api.grpc.GrpcStatus;
import dev.throttlelab.api.grpc.ProtoTypes;
import dev.throttlelab.api.protocol.ReadinessCheck;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.ValueType;
import dev.throttlelab.plan.parse.schema.ValueTypes;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.InputFile;
import dev.throttlelab.plan.parse.yaml.YamlNode;
import java.util.List;
import java.util.stream.Stream;

/** The value types that gRPC adds to a plan, or widens. */
final class GrpcValueTypes {
    private static final ValueType<Integer> HTTP_STATUS = ValueTypes.integer(200, 599);
    private static final List<String> STATUS_NAMES =
            Stream.of(GrpcStatus.values()).map(GrpcStatus::name).toList();

    static final ValueType<String> METHOD = ValueType.ofText(STRING, GrpcValueTypes::method);

    static final ValueType<InputFile> DESCRIPTOR_SET =
            new ValueType<>(ValueType.Form.SINGLE, STRING, GrpcValueTypes::descriptorSet);

    /** A status of HTTP, or one of gRPC by its name or its code. */
    static final ValueType<Integer> STATUS = new ValueType<>(
            ValueType.Form.SINGLE, ValueType.anyOf(List.of(ValueTypes.NUMBER, STRING)), GrpcValueTypes::status);

    /** A path, or gRPC's health service. */
    static final ValueType<String> READY = ValueType.ofText(
            STRING, text -> ReadinessCheck.healthService(text) != null ? text : RequestValueTypes.path(text));

    private GrpcValueTypes() {}

    /** Other tools also write a slash before the service, or a dot before the method. */
    private static String method(String written) {
        if (!written.matches("/?\\w[\\w.]*[./]\\w+")) {
            throw new BadPlanException(Spelling.quote(written) + " is not a method; write package.Service/Method");
        }
        return written.replaceFirst("^/", "").replaceFirst("\\.(\\w+)$", "/$1");
    }

    private static ParsedValue<InputFile> descriptorSet(String name, YamlNode node, ParseContext context) {
        String path = context.text(node);
        InputFile file = context.file(path);
        try {
            var unused = new ProtoTypes(file.bytes());
        } catch (IllegalArgumentException e) {
            throw new BadPlanException(Spelling.quote(path) + " is not a descriptor set; make one with: "
                    + "protoc --include_imports --descriptor_set_out=api.protoset api.proto");
        }
        return ParsedValue.of(file, file.label(ParseContext.shown(node, path)), node);
    }

    private static ParsedValue<Integer> status(String name, YamlNode node, ParseContext context) {
        String text = context.settingText(node).strip();
        GrpcStatus status = text.matches("[0-9]{1,2}") ? GrpcStatus.of(Integer.parseInt(text)) : null;
        if (text.matches("[A-Za-z][A-Za-z_ -]*")) {
            status = GrpcStatus.valueOf(Spelling.match(text, STATUS_NAMES)
                    .orElseThrow(() -> new BadPlanException(Spelling.quote(text)
                            + " is no number from 200 to 599, and no gRPC status; "
                            + Spelling.suggest(text, STATUS_NAMES))));
        }
        return status == null
                ? HTTP_STATUS.reader().read(name, node, context)
                : ParsedValue.of(status.code(), status.name(), node);
    }
}
