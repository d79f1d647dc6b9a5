package dev.throttlelab.agent.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.throttlelab.api.grpc.GrpcMethod;
import dev.throttlelab.api.grpc.ProtoTypes;
import dev.throttlelab.api.protocol.LoadOrder;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Turns the JSON of one of a plan's gRPC calls into its body, and its replies into JSON. Any thread may use it. */
final class GrpcCodec {
    /** A body that its values have made unfit for its type. The message quotes none of it. */
    static final class InvalidMessage extends IllegalStateException {
        /** As a kind of failure. */
        static final String KIND = "invalid message";

        private static final long serialVersionUID = 1;

        private InvalidMessage(String message) {
            super(message);
        }
    }

    /** By an order's descriptor set, which is so read once for all its calls and replicas. */
    private static final Map<Object, ProtoTypes> TYPES = Collections.synchronizedMap(new WeakHashMap<>());

    private final String name;
    private final GrpcMethod method;

    private GrpcCodec(String name, GrpcMethod method) {
        this.name = name;
        this.method = method;
    }

    /** Null for a request that is no gRPC call. The controller has checked that the order's types have its method. */
    static @Nullable GrpcCodec of(LoadOrder.Request request, byte @Nullable [] descriptors) {
        if (request.grpc() == null) {
            return null;
        }
        byte[] set = requireNonNull(descriptors, "an order with gRPC calls has their types");
        GrpcMethod method = TYPES.computeIfAbsent(set, key -> new ProtoTypes(set))
                .method(request.grpc())
                .orElseThrow();
        method.warmUp();
        return new GrpcCodec(request.name(), method);
    }

    boolean isUnary() {
        return !method.descriptor().isServerStreaming();
    }

    byte[] encode(String json) {
        try {
            return method.encode(json);
        } catch (InvalidProtocolBufferException e) {
            throw new InvalidMessage("with its values, the body of the call '" + name + "' is no "
                    + method.descriptor().getInputType().getFullName());
        }
    }

    byte[] decode(InputStream reply) throws IOException {
        return method.decode(reply).getBytes(UTF_8);
    }
}
