package dev.throttlelab.agent.load;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.AnyProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import com.google.protobuf.TimestampProto;
import dev.throttlelab.api.protocol.Endpoint;
import io.grpc.BindableService;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerCredentials;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServiceDescriptor;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.ProtoFileDescriptorSupplier;
import io.grpc.protobuf.ProtoUtils;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A grpc-java server with the service {@code test.Notes}. {@code Say} returns its note, and {@code Repeat} streams it three
 * times. A note's {@code code} is the status to end with; for -1 the call never ends. Replies are compressed for a
 * client that accepts gzip.
 */
final class GrpcTestServer implements AutoCloseable {
    /** A call as the server saw it. */
    record Seen(DynamicMessage note, Metadata metadata, long millisLeft) {
        Object field(String name) {
            return note.getField(note.getDescriptorForType().findFieldByName(name));
        }
    }

    private static final String PROTO = """
            name: "notes.proto" package: "test" syntax: "proto3"
            dependency: ["google/protobuf/any.proto", "google/protobuf/timestamp.proto"]
            message_type {
              name: "Note"
              field { name: "note_id" number: 1 type: TYPE_INT64 }
              field { name: "text" number: 2 type: TYPE_STRING }
              field { name: "code" number: 3 type: TYPE_INT32 }
              field { name: "raw" number: 4 type: TYPE_BYTES }
              field { name: "at" number: 5 type: TYPE_MESSAGE type_name: ".google.protobuf.Timestamp" }
              field { name: "extra" number: 6 type: TYPE_MESSAGE type_name: ".google.protobuf.Any" }
            }
            service {
              name: "Notes"
              method { name: "Say" input_type: ".test.Note" output_type: ".test.Note" }
              method { name: "Repeat" input_type: ".test.Note" output_type: ".test.Note" server_streaming: true }
            }
            """;

    final Queue<Seen> seen = new ConcurrentLinkedQueue<>();
    private final Server server;

    GrpcTestServer(ServerCredentials credentials, BindableService... others) throws Exception {
        FileDescriptor file = FileDescriptor.buildFrom(
                TextFormat.parse(PROTO, FileDescriptorProto.class),
                new FileDescriptor[] {AnyProto.getDescriptor(), TimestampProto.getDescriptor()});
        var say = method(file, "Say", MethodDescriptor.MethodType.UNARY);
        var repeat = method(file, "Repeat", MethodDescriptor.MethodType.SERVER_STREAMING);
        ServiceDescriptor service = ServiceDescriptor.newBuilder("test.Notes")
                .setSchemaDescriptor((ProtoFileDescriptorSupplier) () -> file)
                .addMethod(say)
                .addMethod(repeat)
                .build();
        NettyServerBuilder builder = NettyServerBuilder.forAddress(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), credentials)
                .addService(ServerServiceDefinition.builder(service)
                        .addMethod(say, echo(1))
                        .addMethod(repeat, echo(3))
                        .build());
        List.of(others).forEach(builder::addService);
        server = builder.build().start();
    }

    Endpoint endpoint(Endpoint.@Nullable Tls tls) {
        return new Endpoint(InetAddress.getLoopbackAddress().getHostAddress(), server.getPort(), true, tls);
    }

    @Override
    public void close() {
        server.shutdownNow();
    }

    private static MethodDescriptor<DynamicMessage, DynamicMessage> method(
            FileDescriptor file, String name, MethodDescriptor.MethodType type) {
        Descriptor note = file.findMessageTypeByName("Note");
        var marshaller = ProtoUtils.marshaller(DynamicMessage.getDefaultInstance(note));
        return MethodDescriptor.newBuilder(marshaller, marshaller)
                .setType(type)
                .setFullMethodName("test.Notes/" + name)
                .build();
    }

    private ServerCallHandler<DynamicMessage, DynamicMessage> echo(int times) {
        return (call, metadata) -> {
            long millisLeft = requireNonNull(Context.current().getDeadline()).timeRemaining(TimeUnit.MILLISECONDS);
            call.request(1);
            return new ServerCall.Listener<>() {
                @Override
                public void onMessage(DynamicMessage note) {
                    Seen got = new Seen(note, metadata, millisLeft);
                    seen.add(got);
                    answer(call, note, (int) got.field("code"), times);
                }
            };
        };
    }

    /** A unary call that fails gets trailers only, and a stream fails after its messages. */
    private static void answer(ServerCall<?, DynamicMessage> call, DynamicMessage note, int code, int times) {
        if (code == 0 || times > 1) {
            call.setCompression("gzip");
            call.sendHeaders(new Metadata());
            for (int i = 0; i < times; i++) {
                call.sendMessage(note);
            }
        }
        if (code >= 0) {
            Metadata trailers = new Metadata();
            trailers.put(Metadata.Key.of("cost", Metadata.ASCII_STRING_MARSHALLER), "7");
            call.close(Status.fromCodeValue(code), trailers);
        }
    }
}
