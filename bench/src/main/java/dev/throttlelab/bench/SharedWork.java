package dev.throttlelab.bench;

import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.ResponseCheck;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The same work, written for our driver and for k6.
 *
 * @param requests one request, or the steps of a journey
 * @param script k6's, without options. It aborts on a wrong response
 */
@SuppressWarnings("ArrayRecordComponent") // They are never compared.
record SharedWork(Endpoint server, List<LoadOrder.Request> requests, byte @Nullable [] descriptors, String script) {
    private static final String JOURNEY = """
            import http from 'k6/http';
            export default function () {
              const n = 1 + Math.floor(Math.random() * 100000);
              const json = {'Content-Type': 'application/json'};
              const login = http.post('URL/login', `{"user":"u${n}"}`, {headers: json});
              must(login.status === 200);
              const auth = {Authorization: `Bearer ${login.json('token')}`};
              const made = http.post('URL/items', `{"name":"item ${n}"}`, {headers: {...json, ...auth}});
              must(made.status === 201);
              const item = http.get(`URL/items/${made.json('id')}`, {headers: auth});
              must(item.status === 200 && item.json('state') === 'open');
            }
            """;

    private static final String CALL = """
            import grpc from 'k6/net/grpc';
            const client = new grpc.Client();
            client.loadProtoset('echo.protoset');
            export default function () {
              if (__ITER === 0) client.connect('%s', {plaintext: true});
              const n = %s;
              const reply = client.invoke('%s', {id: n, text: 'hello'}, {discardResponseMessage: %s});
              must(reply.status === grpc.StatusOK && %s);
            }
            """;

    static SharedWork get(Endpoint server) {
        return new SharedWork(server, List.of(LoadOrder.Request.of("GET", "/", Map.of(), null)), null, "");
    }

    /** Logs in, which sets a cookie, creates an item with the token, and reads it back. */
    static SharedWork journey(int port) {
        Map<String, String> json = Map.of("Content-Type", "application/json");
        Map<String, String> auth = Map.of("Authorization", "Bearer {{token}}");
        Map<String, String> both = Map.of("Content-Type", "application/json", "Authorization", "Bearer {{token}}");
        List<LoadOrder.Request> steps = List.of(
                step("/login", json, "{\"user\":\"u{{n}}\"}", Map.of("token", Capture.of("/token")), List.of()),
                step("/items", both, "{\"name\":\"item {{n}}\"}", Map.of("id", Capture.of("/id")), List.of()),
                step("/items/{{id}}", auth, null, Map.of(), List.of(check("/state", "\"open\""))));
        return new SharedWork(
                Endpoint.plain("127.0.0.1", port), steps, null, JOURNEY.replace("URL", "http://127.0.0.1:" + port));
    }

    /** With {@code varied}, each message has a drawn value, which the reply is checked for. */
    static SharedWork grpc(Programs programs, int port, boolean varied) throws IOException {
        byte[] descriptors = GrpcEcho.descriptors();
        Files.write(programs.folder.resolve("echo.protoset"), descriptors);
        var call = new LoadOrder.Request(
                GrpcEcho.METHOD,
                "POST",
                "/" + GrpcEcho.METHOD,
                Map.of(),
                "{\"id\":" + (varied ? "{{n}}" : "7") + ",\"text\":\"hello\"}",
                null,
                Set.of(),
                Map.of(),
                varied ? List.of(check("/id", "\"{{n}}\"")) : List.of(),
                GrpcEcho.METHOD);
        String script = CALL.formatted(
                "127.0.0.1:" + port,
                varied ? "1 + Math.floor(Math.random() * 100000)" : "7",
                GrpcEcho.METHOD,
                !varied,
                varied ? "reply.message.id === n" : "true");
        return new SharedWork(new Endpoint("127.0.0.1", port, true, null), List.of(call), descriptors, script);
    }

    /** The schedule's arrivals are those of journeys, if the work is one. */
    LoadOrder order(Schedule schedule, long timeoutNanos) {
        List<LoadOrder.Step> steps = IntStream.range(0, requests.size())
                .mapToObj(position -> new LoadOrder.Step(position, 0))
                .toList();
        return new LoadOrder(
                List.of(server),
                schedule,
                schedule,
                timeoutNanos,
                Generator.CONNECTIONS / (server.http2() ? Generator.STREAMS : 1),
                0,
                1,
                List.of(),
                0,
                Map.of("n", LoadOrder.Values.range(1, 100_000)),
                requests,
                steps.size() > 1 ? List.of(new LoadOrder.Journey("journey", steps)) : List.of(),
                descriptors);
    }

    private static LoadOrder.Request step(
            String path,
            Map<String, String> headers,
            @Nullable String body,
            Map<String, Capture> captures,
            List<ResponseCheck> checks) {
        String method = body == null ? "GET" : "POST";
        return new LoadOrder.Request(path, method, path, headers, body, null, Set.of(), captures, checks, null);
    }

    private static ResponseCheck check(String pointer, String expected) {
        return new ResponseCheck(ResponseCheck.Kind.JSON, pointer, expected, pointer);
    }
}
