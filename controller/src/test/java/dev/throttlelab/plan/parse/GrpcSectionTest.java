package dev.throttlelab.plan.parse;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.TextFormat;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

public class GrpcSectionTest {
    /** Like a set that was made without its imports, of which one declares only options. */
    private static final String FILES = """
            file {
              name: "shop.proto" package: "shop" syntax: "proto3"
              dependency: ["gogo.proto", "google/protobuf/any.proto", "google/protobuf/duration.proto"]
              enum_type { name: "Size" value { name: "SMALL" number: 0 } value { name: "LARGE" number: 1 } }
              message_type {
                name: "Item"
                field { name: "item_id" number: 1 type: TYPE_INT64 }
                field { name: "key" number: 2 type: TYPE_BYTES }
                field { name: "size" number: 3 type: TYPE_ENUM type_name: ".shop.Size" }
                field { name: "parts" number: 4 label: LABEL_REPEATED type: TYPE_MESSAGE type_name: ".shop.Item" }
                field { name: "extra" number: 5 type: TYPE_MESSAGE type_name: ".google.protobuf.Any" }
                field { name: "ttl" number: 6 type: TYPE_MESSAGE type_name: ".google.protobuf.Duration" }
                field { name: "red" number: 7 type: TYPE_BOOL oneof_index: 0 }
                field { name: "blue" number: 8 type: TYPE_BOOL oneof_index: 0 }
                oneof_decl { name: "colour" }
              }
              service {
                name: "Items"
                method { name: "Get" input_type: ".shop.Item" output_type: ".shop.Item" }
                method { name: "List" input_type: ".shop.Item" output_type: ".shop.Item" server_streaming: true }
                method { name: "Upload" input_type: ".shop.Item" output_type: ".shop.Item" client_streaming: true }
              }
            }
            """;

    @TempDir
    Path folder;

    public static byte[] descriptors() throws IOException {
        return TextFormat.parse(FILES, FileDescriptorSet.class).toByteArray();
    }

    @BeforeEach
    void writeDescriptors() throws IOException {
        Files.write(folder.resolve("shop.protoset"), descriptors());
    }

    @ParameterizedTest
    @ValueSource(strings = {"shop.Items/Get", "/shop.Items/Get", "shop.Items.Get"})
    void aCallIsAPostOverHttp2NamedAfterItsMethod(String method) {
        Cell cell = InlinePlans.cell(plan("{grpc: " + method + ", body: {itemId: '{{id}}'}, expect: [ok, 5]}"));

        Load.Request call = cell.load().requests().get(0);
        assertThat(cell.load().http2()).isTrue();
        assertThat(cell.settings()).containsEntry("load.http", "2").containsEntry("target.ready", "grpc:shop.Items");
        assertThat(call.name()).isEqualTo("shop.Items/Get");
        assertThat(call.method() + " " + call.path()).isEqualTo("POST /shop.Items/Get");
        assertThat(call.headers()).isEmpty();
        assertThat(call.expect()).containsExactly(0, 5);
    }

    @Test
    void capturedValuesAndWellKnownTypesPass() {
        String setup = "load.setup=[{grpc: shop.Items/List, capture: {got: /0/parts/0/itemId}}]";
        String body =
                "{item_id: '{{got}}', ttl: 1.5s, extra: {'@type': x/shop.Item, size: LARGE}, parts: [{red: true}]}";

        assertThat(InlinePlans.cell(plan("{grpc: shop.Items/Get, body: " + body + "}"), setup)
                        .load()
                        .setup())
                .hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            grpc: shop.Items/Got                                    | load.proto has no method shop.Items/Got; did you mean Get?
            grpc: shop.Item/Get                                     | did you mean shop.Items/Get?
            grpc: other.Thing/Do                                    | its services are shop.Items
            grpc: Get                                               | write package.Service/Method
            grpc: shop.Items/Upload                                 | takes a stream of messages
            grpc: shop.Items/Get, body: {itm_id: 1}                 | shop.Item has no field 'itm_id'; did you mean item_id?
            grpc: shop.Items/Get, body: {parts: [{sise: 1}]}        | did you mean size?
            grpc: shop.Items/Get, body: {parts: [{size: HUGE}]}     | parts.size takes SMALL or LARGE
            grpc: shop.Items/Get, body: {item_id: '${PASSWORD}'}    | item_id takes int64
            grpc: shop.Items/Get, body: {key: '{{id}}'}             | key takes bytes, written in base64
            grpc: shop.Items/Get, body: {ttl: soon}                 | ttl takes google.protobuf.Duration
            grpc: shop.Items/Get, body: {extra: {'@type': x/a.B}}   | extra.@type must name a known message
            grpc: shop.Items/Get, body: {red: true, blue: true}     | oneof
            grpc: shop.Items/Get, body: 'item_id=1'                 | body is not JSON
            grpc: shop.Items/Get, body: [1]                         | body must be a shop.Item
            grpc: shop.Items/Get, check: {json: {/item_id: 1}}      | did you mean itemId?
            grpc: shop.Items/Get, check: {json: {/parts/size: 1}}   | parts is a list
            grpc: shop.Items/List, check: {json: {/itemId: 1}}      | start with /0
            grpc: shop.Items/Get, expect: 200                       | 200 is a status of HTTP
            grpc: shop.Items/Get, expect: NOT_FUOND                 | did you mean NOT_FOUND?
            grpc: shop.Items/Get, path: /get                        | a gRPC call has no path
            grpc: shop.Items/Get, headers: {content-type: text/xml} | remove its Content-Type
            path: /get                                              | load.proto is for gRPC calls
            """)
    void aCallThatCannotWorkIsRefused(String request, String problem) {
        assertThat(InlinePlans.problems(plan("{" + request + "}")))
                .singleElement()
                .asString()
                .contains(problem)
                .doesNotContain("p@ss");
    }

    @Test
    void theRestOfThePlanMustSuitGrpc() throws IOException {
        String plan = plan("{grpc: shop.Items/Get}");
        assertThat(InlinePlans.problems(plan, "load.http=1.1").toString()).contains("gRPC needs HTTP/2");
        assertThat(InlinePlans.problems(InlinePlans.BUILT_IN, "load.requests=[{expect: NOT_FOUND}]")
                        .toString())
                .contains("is a status of gRPC");

        Files.writeString(folder.resolve("shop.protoset"), "syntax = \"proto3\";\npackage shop;\n");
        assertThat(InlinePlans.problems(plan).toString()).contains("is not a descriptor set; make one with: protoc");
    }

    private String plan(String request) {
        return """
                target: {command: ./shop, ready: 'grpc:shop.Items'}
                load:
                  rate: 10
                  proto: %s
                  values: {id: 1000..10000}
                  requests: [%s]
                """.formatted(folder.resolve("shop.protoset"), request);
    }
}
