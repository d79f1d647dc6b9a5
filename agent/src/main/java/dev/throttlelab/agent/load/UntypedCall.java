package dev.throttlelab.agent.load;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.throttlelab.api.grpc.GrpcFrames;
import dev.throttlelab.api.grpc.GrpcStatus;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A finished call to one of gRPC's own services, whose few fields are written and read by their numbers. */
record UntypedCall(int status, List<UnknownFieldSet> replies) {

    static UntypedCall send(
            Driver driver,
            Endpoint server,
            String method,
            Map<String, String> metadata,
            List<UnknownFieldSet> messages,
            Duration timeout)
            throws IOException {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.putAll(metadata);
        headers.put("Content-Type", GrpcFrames.CONTENT_TYPE);
        var request = LoadOrder.Request.of("POST", "/" + method, headers, GrpcFrames.write(messages));
        Endpoint overHttp2 = new Endpoint(server.host(), server.port(), true, server.tls());
        try (var reply = driver.fetch(overHttp2, request, timeout)) {
            List<UnknownFieldSet> replies = new ArrayList<>();
            if (reply.status() == GrpcStatus.OK.code()) {
                for (byte[] message : reply.content().grpcMessages()) {
                    replies.add(UnknownFieldSet.parseFrom(message));
                }
            }
            return new UntypedCall(reply.status(), replies);
        }
    }

    /** A message with one field of text. */
    static UnknownFieldSet message(int field, String text) {
        var value = UnknownFieldSet.Field.newBuilder().addLengthDelimited(ByteString.copyFromUtf8(text));
        return UnknownFieldSet.newBuilder().addField(field, value.build()).build();
    }

    /** Every value that the replies have at a path of field numbers. */
    List<ByteString> bytesAt(int... path) throws IOException {
        List<ByteString> values =
                replies.stream().map(UnknownFieldSet::toByteString).toList();
        for (int field : path) {
            List<ByteString> inner = new ArrayList<>();
            for (ByteString message : values) {
                inner.addAll(UnknownFieldSet.parseFrom(message).getField(field).getLengthDelimitedList());
            }
            values = inner;
        }
        return values;
    }
}
