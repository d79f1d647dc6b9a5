package dev.throttlelab.agent.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.TextFormat;
import dev.throttlelab.agent.os.EventLoops;
import dev.throttlelab.api.grpc.GrpcFrames;
import dev.throttlelab.api.grpc.GrpcMethod;
import dev.throttlelab.api.grpc.ProtoTypes;
import dev.throttlelab.api.protocol.Endpoint;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.HexFormat;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replies that no gRPC library would send, as from a proxy or a server that dies. */
@Timeout(120)
class GrpcReplyTest {
    @AutoClose
    private static final Driver DRIVER = new Driver();

    private static final Vertx SERVERS = EventLoops.start(1);

    @AfterAll
    static void stopServers() {
        SERVERS.close().await();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            Say,    200, application/grpc, 00 0000 000208 07,    trailer,
            Repeat, 200, application/grpc, '',                   header,
            Say,    200, application/grpc, '',                   header,  status INTERNAL
            Say,    200, application/grpc, 00000000000000000000, trailer, status INTERNAL
            Repeat, 200, application/grpc, 000000000208,         trailer, status INTERNAL
            Repeat, 200, application/grpc, 0000000000 0000,      trailer, status INTERNAL
            Say,    200, application/grpc, 0000000000,           header,  status UNKNOWN
            Say,    200, application/grpc, 0000000000,           nowhere, status UNKNOWN
            Say,    200, text/html,        0000000000,           trailer, status UNKNOWN
            Repeat, 503, application/grpc, '',                   header,  status 503
            """)
    void anOkCountsOnlyAtTheEndOfAWholeReply(
            String method, int http, String type, String pieces, String statusIn, String failure) throws IOException {
        LoadTotals totals = call(method, request -> {
            HttpServerResponse response = request.response().setStatusCode(http).putHeader("content-type", type);
            if (statusIn.equals("header")) {
                response.putHeader("grpc-status", "0");
            } else if (statusIn.equals("trailer")) {
                response.putTrailer("grpc-status", "0");
            }
            for (String piece : pieces.split(" ", -1)) {
                response.write(Buffer.buffer(HexFormat.of().parseHex(piece)));
            }
            response.end();
        });

        if (failure == null) {
            assertThat(totals.ok()).isEqualTo(5);
        } else {
            assertThat(totals.failures()).containsExactly(entry(failure, 5L));
        }
    }

    @ParameterizedTest
    @CsvSource({"true, 0", "true, 8", "false, 0"})
    void aStreamThatIsCutOffAfterAMessageFails(boolean byReset, int code) throws IOException {
        LoadTotals totals = call(
                "Repeat",
                request -> request.response()
                        .putHeader("content-type", GrpcFrames.CONTENT_TYPE)
                        .write(Buffer.buffer(new byte[5]))
                        .onSuccess(written -> {
                            if (byReset) {
                                request.response().reset(code);
                            } else {
                                request.connection().goAway(code).close();
                            }
                        }));

        assertThat(totals.failures()).containsExactly(entry("closed", 5L));
    }

    @Test
    void aSmallReplyThatIsHugeAsJsonIsNotRead() throws IOException {
        GrpcMethod method =
                new ProtoTypes(descriptors()).method("test.Notes/Repeat").orElseThrow();

        assertThatThrownBy(() -> method.decode(new ByteArrayInputStream(new byte[100_000])))
                .hasMessage("is larger than 16 MiB as JSON");
    }

    private static LoadTotals call(String method, Consumer<HttpServerRequest> answer) throws IOException {
        int port = SERVERS.createHttpServer()
                .requestHandler(request -> request.body().onSuccess(body -> answer.accept(request)))
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        return TestOrders.to(new Endpoint("127.0.0.1", port, true, null))
                .timeout(20_000)
                .descriptors(descriptors())
                .requests(GrpcCallsTest.call(method, "{}"))
                .run(DRIVER);
    }

    private static byte[] descriptors() throws IOException {
        return TextFormat.parse("""
                file {
                  name: "notes.proto" package: "test" syntax: "proto3"
                  message_type { name: "Note" field { name: "%s" number: 1 type: TYPE_INT32 } }
                  service {
                    name: "Notes"
                    method { name: "Say" input_type: "Note" output_type: "Note" }
                    method { name: "Repeat" input_type: "Note" output_type: "Note" server_streaming: true }
                  }
                }""".formatted("n".repeat(1000)), FileDescriptorSet.class)
                .toByteArray();
    }
}
