package dev.throttlelab.run.trial;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.grpc.GrpcStatus;
import dev.throttlelab.api.grpc.ProtoTypes;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.ReflectionOrder;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.parse.grpc.CallRules;
import dev.throttlelab.runtime.RuntimeFault;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the types of a load's gRPC calls, once for each start of a target, whose quota pays for reflection. */
final class GrpcTypes {
    private static final String ADVICE = "; give load.proto a descriptor set";

    /** Statuses of reflection that another trial would get too. */
    private static final Set<Integer> ABSENT = Set.of(GrpcStatus.UNIMPLEMENTED.code(), 404);

    private static final Set<Integer> DENIED =
            Set.of(GrpcStatus.UNAUTHENTICATED.code(), GrpcStatus.PERMISSION_DENIED.code(), 401, 403);

    private byte @Nullable [] known;

    /**
     * The plan's descriptor set, or else the server's; null for a load without calls. Throws {@link BadPlanException} if the
     * server tells none, or if a call does not fit what it tells. {@code login} sends setup requests, and returns their captures.
     */
    byte @Nullable [] of(
            Load load,
            Endpoint server,
            Function<ReflectionOrder, ReflectionOrder.Reply> ask,
            Function<List<Load.Request>, LoadOrder.Captured> login) {
        if (known != null) {
            return known;
        }
        List<Load.Request> calls = Stream.concat(load.setup().stream(), load.requests().stream())
                .filter(request -> request.grpc() != null)
                .toList();
        byte[] given =
                calls.isEmpty() ? null : requireNonNull(calls.get(0).grpc()).descriptors();
        if (calls.isEmpty() || given != null) {
            return given;
        }
        List<String> symbols = calls.stream()
                .flatMap(call -> Stream.concat(
                        Stream.of(requireNonNull(call.grpc()).service()),
                        CallRules.packedTypes(call, load.values()).stream()))
                .distinct()
                .toList();
        Map<String, String> metadata = LoadOrders.knownHeaders(load, calls.stream(), Map.of());
        ReflectionOrder.Reply reply = ask.apply(new ReflectionOrder(server, metadata, symbols));
        if (reply.status() != GrpcStatus.OK.code() && !ABSENT.contains(reply.status())) {
            // A call in the setup needs the types itself, so only the requests before the first can be sent.
            List<Load.Request> untyped = load.setup().stream()
                    .takeWhile(request -> request.grpc() == null)
                    .toList();
            if (untyped.stream().anyMatch(request -> !request.captures().isEmpty())) {
                Map<String, String> captures = new HashMap<>();
                login.apply(untyped).nameByValue().forEach((value, name) -> captures.put(name, value));
                reply = ask.apply(
                        new ReflectionOrder(server, LoadOrders.knownHeaders(load, calls.stream(), captures), symbols));
            }
        }
        requireAnswered(reply.status());
        CallRules rules = new CallRules(new ProtoTypes(reply.descriptorSet()), "the target", load.values());
        List<String> problems =
                calls.stream().flatMap(call -> rules.problems(call).stream()).toList();
        if (!problems.isEmpty()) {
            throw new BadPlanException(problems);
        }
        known = reply.descriptorSet();
        return known;
    }

    private static void requireAnswered(int status) {
        if (ABSENT.contains(status)) {
            throw new BadPlanException("the target has no gRPC reflection to tell its types" + ADVICE);
        }
        String problem = "the target answers gRPC reflection with " + GrpcStatus.describe(status);
        if (DENIED.contains(status)) {
            throw new BadPlanException(problem + ADVICE + ", or a call the headers that it wants");
        }
        if (status != GrpcStatus.OK.code()) {
            throw new RuntimeFault(problem + ADVICE);
        }
    }
}
