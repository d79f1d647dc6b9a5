package dev.throttlelab.agent.load;

import dev.throttlelab.api.grpc.GrpcStatus;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.ReadinessCheck;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Asks gRPC's health service whether a server is ready. */
final class GrpcHealth {
    private static final String METHOD = "grpc.health.v1.Health/Check";

    // From health.proto.
    private static final int SERVICE_FIELD = 1;
    private static final int STATUS_FIELD = 1;
    private static final long SERVING = 1;

    private GrpcHealth() {}

    /** An empty service stands for the whole server. */
    static ReadinessCheck.Reply check(
            Driver driver, Endpoint server, String service, Map<String, String> headers, Duration timeout) {
        try {
            UntypedCall call = UntypedCall.send(
                    driver, server, METHOD, headers, List.of(UntypedCall.message(SERVICE_FIELD, service)), timeout);
            if (call.status() == GrpcStatus.UNIMPLEMENTED.code()) {
                return new ReadinessCheck.Reply("it has no gRPC health service; change or remove target.ready", true);
            }
            if (call.status() != GrpcStatus.OK.code()) {
                return new ReadinessCheck.Reply(
                        "its health service answers " + GrpcStatus.describe(call.status()), false);
            }
            boolean serving = call.replies().stream()
                    .anyMatch(reply ->
                            reply.getField(STATUS_FIELD).getVarintList().contains(SERVING));
            return new ReadinessCheck.Reply(serving ? null : "its health service says that it is not serving", false);
        } catch (IOException e) {
            return new ReadinessCheck.Reply("the reply of its health service cannot be read", false);
        }
    }
}
