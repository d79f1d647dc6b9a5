package dev.throttlelab.plan;

import org.jspecify.annotations.Nullable;

/**
 * What makes a request a gRPC call. Its body is then JSON.
 *
 * @param method {@code package.Service/Method}
 * @param descriptors the descriptor set of {@code load.proto}; null to ask the target by reflection
 */
@SuppressWarnings("ArrayRecordComponent") // A file is held once, however often it is used.
public record GrpcCall(String method, byte @Nullable [] descriptors) {
    public String service() {
        return method.substring(0, method.indexOf('/'));
    }
}
