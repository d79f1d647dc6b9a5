package dev.throttlelab.api.protocol;

import java.util.List;
import java.util.Map;

/**
 * Asks a gRPC server for the types of its services. It holds secrets, so it is never logged.
 *
 * @param headers the metadata to send
 * @param symbols the full names of services and messages to ask for, besides the services that the server lists
 */
public record ReflectionOrder(Endpoint endpoint, Map<String, String> headers, List<String> symbols) {
    /**
     * What the server told.
     *
     * @param status that of {@code GrpcStatus} or of HTTP; unless it is OK, the descriptor set is empty
     */
    @SuppressWarnings("ArrayRecordComponent") // Replies are never compared.
    public record Reply(int status, byte[] descriptorSet) {}
}
