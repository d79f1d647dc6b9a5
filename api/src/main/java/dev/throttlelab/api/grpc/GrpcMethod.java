package dev.throttlelab.api.grpc;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.TypeRegistry;
import com.google.protobuf.UninitializedMessageException;
import com.google.protobuf.util.JsonFormat;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.StringJoiner;

/** One method, whose messages are translated by protobuf's own mapping to JSON. Any thread may use it. */
public final class GrpcMethod {
    /** An empty message of five bytes is printed with all its fields, so a stream of them can grow a thousandfold. */
    private static final int MAX_JSON_CHARS = 16 << 20;

    private final MethodDescriptor method;
    private final JsonFormat.Parser parser;
    private final JsonFormat.Printer printer;

    GrpcMethod(MethodDescriptor method, TypeRegistry types) {
        this.method = method;
        this.parser = JsonFormat.parser().usingTypeRegistry(types);
        this.printer = JsonFormat.printer()
                .usingTypeRegistry(types)
                .alwaysPrintFieldsWithNoPresence()
                .omittingInsignificantWhitespace();
    }

    public MethodDescriptor descriptor() {
        return method;
    }

    /** The body of a call. The exception's message may quote the JSON, and so a secret. */
    public byte[] encode(String json) throws InvalidProtocolBufferException {
        try {
            return GrpcFrames.write(List.of(parse(method.getInputType(), json).build()));
        } catch (UninitializedMessageException e) {
            throw e.asInvalidProtocolBufferException();
        }
    }

    /** Loads the classes that translating needs, which would otherwise delay the first calls of a load. */
    public void warmUp() {
        try {
            var unusedReply = printer.print(DynamicMessage.getDefaultInstance(method.getOutputType()));
            var unusedBody = encode("{}");
        } catch (InvalidProtocolBufferException notEmpty) {
            // Not every type has an empty message. The classes are loaded all the same.
        }
    }

    /** Reads JSON as any message, such as a part of a call's. */
    public DynamicMessage.Builder parse(Descriptor type, String json) throws InvalidProtocolBufferException {
        DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
        parser.merge(json, message);
        return message;
    }

    /** A reply as JSON: its message, or a list of them if the method streams. */
    public String decode(InputStream body) throws IOException {
        StringJoiner json = method.isServerStreaming() ? new StringJoiner(",", "[", "]") : new StringJoiner(",");
        for (byte[] message : GrpcFrames.read(body)) {
            if (json.add(print(message)).length() > MAX_JSON_CHARS) {
                throw new GrpcFrames.UnreadableReply("is larger than " + (MAX_JSON_CHARS >> 20) + " MiB as JSON");
            }
        }
        return json.toString();
    }

    private String print(byte[] bytes) throws GrpcFrames.UnreadableReply {
        Descriptor type = method.getOutputType();
        try {
            return printer.print(DynamicMessage.parseFrom(type, bytes));
        } catch (InvalidProtocolBufferException | IllegalArgumentException e) {
            throw new GrpcFrames.UnreadableReply(
                    "is no valid " + type.getFullName() + ", or holds an Any whose type load.proto must add");
        }
    }
}
