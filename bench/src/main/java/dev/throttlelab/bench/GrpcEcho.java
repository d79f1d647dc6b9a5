package dev.throttlelab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.TextFormat;
import dev.throttlelab.api.grpc.GrpcFrames;
import io.vertx.core.Vertx;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpServerOptions;
import java.io.IOException;

/** A gRPC server on the servers' CPU, which returns each message unread so that it outruns its clients. */
public final class GrpcEcho implements AutoCloseable {
    static final String METHOD = "bench.Echo/Say";

    final int port;
    private final Process process;

    GrpcEcho() throws IOException {
        process = Programs.startJava(Programs.SERVERS_CPU, System.getProperty("java.class.path"), GrpcEcho.class);
        port = Integer.parseInt(requireNonNull(process.inputReader(UTF_8).readLine(), "the server did not start"));
    }

    static byte[] descriptors() throws IOException {
        return TextFormat.parse("""
                file {
                  name: "echo.proto" package: "bench" syntax: "proto3"
                  message_type {
                    name: "Note"
                    field { name: "id" json_name: "id" number: 1 label: LABEL_OPTIONAL type: TYPE_INT32 }
                    field { name: "text" json_name: "text" number: 2 label: LABEL_OPTIONAL type: TYPE_STRING }
                  }
                  service { name: "Echo" method { name: "Say" input_type: ".bench.Note" output_type: ".bench.Note" } }
                }
                """, FileDescriptorSet.class).toByteArray();
    }

    /** Prints its port, and serves until its standard input ends. */
    public static void main(String[] args) throws IOException {
        Vertx vertx = Vertx.vertx();
        var options = new HttpServerOptions()
                .setInitialSettings(new Http2Settings().setMaxConcurrentStreams(Generator.STREAMS));
        var server = vertx.createHttpServer(options)
                .requestHandler(request -> request.body()
                        .onSuccess(body -> request.response()
                                .setChunked(true)
                                .putHeader("content-type", GrpcFrames.CONTENT_TYPE)
                                .putTrailer("grpc-status", "0")
                                .end(body)));
        System.out.println(server.listen(0, "127.0.0.1").await().actualPort());
        var unused = System.in.readAllBytes();
        vertx.close().await();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
