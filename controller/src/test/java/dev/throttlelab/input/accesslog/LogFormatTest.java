package dev.throttlelab.input.accesslog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.throttlelab.input.accesslog.LogOptions.Unit;
import dev.throttlelab.plan.BadPlanException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every log here has one request: GET /a?b=1, which arrives at ten o'clock and takes two seconds. A ~ is a line break. */
class LogFormatTest {
    private static final long TEN_O_CLOCK = 1_709_632_800_000_000L;
    private static final String COMMON =
            "::1 - - [05/Mar/2024:10:00:02 +0000] \"GET /a?b=1 HTTP/1.1\" 200 5 \"-\" \"c\"";

    private final List<LoggedRequest> requests = new ArrayList<>();

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            $request_time in s|::1 - - [05/Mar/2024:10:00:02 +0000] "GET /a?b=1 HTTP/1.1" 200 5 "-" "c" 2.000 1709632802.000
            number added in ms|::1 - - [05/Mar/2024:10:00:02 +0000] "GET /a?b=1 HTTP/1.1" 200 5 "-" "c" 2000.000 ms
            rt in s|::1 - - [05/Mar/2024:10:00:02 +0000] "GET /a?b=1 HTTP/1.1" 200 5 "-" "c" urt="0.030" rt=2.000
            ingress-nginx|::1 - - [05/Mar/2024:10:00:02 +0000] "GET /a?b=1 HTTP/1.1" 200 5 "-" "c d" 81 2.000 [shop-80] [] 10.0.0.1:80, 10.0.0.2:80 0, 5 0.010, 0.030 502, 200 ab12
            Traefik|::1 - - [05/Mar/2024:10:00:00 +0000] "GET /a?b=1 HTTP/1.1" 200 5 "-" "-" 17 "web@docker" "http://10.0.0.1:80" 2000ms
            %DURATION% in ms|[2024-03-05T10:00:00.000Z] "GET /a?b=1 HTTP/1.1" 200 - 0 154 2000 30 "-" "c d" "id" "shop" "10.0.0.1:80"
            Istio|[2024-03-05T10:00:00.000Z] "GET /a?b=1 HTTP/1.1" 200 - via_upstream - "-" 0 154 2000 30 "-" "c" "id" "shop" "10.0.0.1:80" inbound 127.0.0.6:1 10.0.0.1:80 10.0.0.2:2 - default
            %Ta in ms|Mar  5 10:00:02 lb haproxy[21]: 10.0.0.2:4000 [05/Mar/2024:10:00:00.000] front shop/s1 0/0/1/30/2000 200 512 - - ---- 2/2/0/0/0 0/0 "GET /a?b=1 HTTP/1.1"
            HAProxy|10.0.0.2:4000 [05/Mar/2024:10:00:00.000] front shop/s1 0/0/1/30/2000 200 512 - - ---- 2/2/0/0/0 0/0 {shop c} {} "GET https://shop/a?b=1 HTTP/2.0" 0/0/0/0/0 shop/TLSv1.3/X
            Application Load|h2 2024-03-05T10:00:02.000000Z app/lb/1 10.0.0.2:4000 10.0.0.1:80 0.001 1.997 0.002 200 200 34 366 "GET https://shop:443/a?b=1 HTTP/2.0" "c" - - arn "Root=1"
            Classic Load|2024-03-05T10:00:00.000000Z lb 10.0.0.2:4000 10.0.0.1:80 0.001 1.997 0.002 200 200 0 29 "GET http://shop:80/a?b=1 HTTP/1.1" "c" - -
            Caddy|{"ts":1709632802.0,"request":{"method":"GET","uri":"/a?b=1"},"duration":2.0,"status":200,"resp_headers":{}}
            Duration in ns|{"Duration":2000000000,"OriginDuration":30,"RequestMethod":"GET","RequestPath":"/a?b=1","StartUTC":"2024-03-05T10:00:00Z","time":"2024-03-05T10:00:02Z"}
            @timestamp at arrival|{"@timestamp":"2024-03-05T10:00:00.000Z","method":"GET","path":"/a?b=1","response_code":200,"response_flags":"-","duration":2000,"upstream_service_time":"30"}
            Envoy|{"start_time":"2024-03-05T10:00:00.000Z","method":"GET","x-envoy-origin-path":"/a?b=1","duration":2000}
            query from request_query|{"time":"2024-03-05T10:00:02Z","method":"GET","path":"/a","request_query":"b=1","request_time":2.000}
            """)
    void readsEachServersDefaultAlsoFromDockerAndKubectl(String said, String line) throws IOException {
        String inDocker = "{\"log\":" + new ObjectMapper().writeValueAsString(line + "\n")
                + ",\"stream\":\"stdout\",\"time\":\"2024-03-05T10:00:07.1Z\"}";
        for (String logged : List.of(line, inDocker, "2024-03-05T10:00:07.123456789Z " + line)) {
            assertThat(read(logged + "\n" + logged, null, null).fields()).contains(said);
        }

        assertRead(6);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            log_format timed '$remote_addr [$time_local] '  # who~    '"$request" $upstream_response_time '~ "$request_time";|::1 [05/Mar/2024:10:00:02 +0000] "GET /a?b=1 HTTP/1.1" 0.010, 0.030 : 0.001 2.000
            $time_local $request_method $scheme://$host$uri$is_args$args ${request_time}s|05/Mar/2024:11:00:02 +0100 GET http://shop/a?b=1 2.000s
            "$msec" "$request" "$request_time"|"1709632802.000" "GET /a?b=1 HTTP/1.1" "2.000"
            log_format j escape=json '{"t":"$msec",'~'"m":"$request_method","u":"$request_uri","duration":"$upstream_response_time","d":$request_time}';|{"t":"1709632802.000","m":"GET","u":"/a?b=1","duration":"0.030","d":2.000}
            log-format-upstream: >~  $time_iso8601 $request~  $request_time|2024-03-05T10:00:02+00:00 GET /a?b=1 HTTP/1.1 2.000
            LogFormat "%h %l %u %t %D \\"%r\\" %>s %b \\~\\"%{User-Agent}i\\" %I %O" timed|::1 - ann lee [05/Mar/2024:10:00:00 +0000] 2000000 "GET /a?b=1 HTTP/1.1" 200 5 "c \\" d" 1250 947
            %{end:%d/%b/%Y %T}t.%{end:msec_frac}t %{end:%z}t %m %U%q %T %{ms}T|05/Mar/2024 11:00:02.000 +0100 GET /a?b=1 1 2000
            inline_string: "[%START_TIME%] %REQ(:METHOD)% \\"%REQ(X-ENVOY-ORIGINAL-PATH?:PATH)%\\" %RESPONSE_DURATION% %DURATION%\\n"|[2024-03-05T10:00:00.000Z] GET "/a?b=1" 30 2000
            json_format:~  at: "%START_TIME%"~  how: "%REQ(:METHOD)%"~  what: "%REQ(:PATH)%"~  took: "%DURATION%"|{"took":2000,"what":"/a?b=1","how":"GET","at":"2024-03-05T10:00:00.000Z"}
            log-format "%ci:%cp [%tr] %Tr %Ta %{+Q}r"|10.0.0.2:4000 [05/Mar/2024:10:00:00.000] 30 2000 "GET /a?b=1 HTTP/1.1"
            log-format "[%tr] %HM %HPO%HQ %Tt %Ta"|[05/Mar/2024:10:00:00.000] GET /a?b=1 9000 2000
            log-format "%ci [%tr] %Ta %{+Q,+E}r"|10.0.0.2 [05/Mar/2024:10:00:00.000] 2000 "GET /a?b=1 HTTP/1.1"
            %t "%r" %{MS}T|[05/Mar/2024:10:00:00 +0000] "GET /a?b=1 HTTP/1.1" 2000
            %START_TIME% %REQ(:METHOD)% %REQ_WITHOUT_QUERY(REFERER)% %PATH% %DURATION%|2024-03-05T10:00:00.000Z GET http://shop/c /a?b=1 2000
            {"latency": "$duration_ms", "qs": "$args"}|{"time":"2024-03-05T10:00:02Z","method":"GET","path":"/a","qs":"b=1","duration":30,"latency":2000}
            """)
    void readsAFormatAsItStandsInTheConfiguration(String format, String line) throws IOException {
        read(line, null, format.replace('~', '\n'));

        assertRead(1);
    }

    @Test
    void aStatedUnitIsObeyedWhereTheFileHasNone() throws IOException {
        read("time,duration,path\n1709632800.0,2000,/a?b=1", Unit.MS, null);
        read("time;Duration (ms);http_method;url;query\n1709632800;2000;GET;/a;b=1", null, null);
        read("time,duration,path\ns,[ms],\n1709632800.0,2000,/a?b=1", null, null);
        read(COMMON + " 2000.000", Unit.MS, null);
        read(
                "{\"@timestamp\":\"2024-03-05T10:00:00Z\",\"method\":\"GET\",\"path\":\"/a?b=1\",\"response_code\":200,\"duration\":2000}",
                Unit.MS,
                null);

        assertRead(5);
    }

    @Test
    void aRequestThatCaddyAlsoLogsAsAnErrorIsReadOnce() throws IOException {
        String line = """
                {"ts":1709632802.0,"logger":"http.%s","request":{"method":"GET","uri":"/a?b=1"},"duration":2.0,"status":502%s}
                """;

        read(
                line.formatted("handlers.reverse_proxy", "")
                        + line.formatted("log.error.log0", ",\"err_id\":\"x\"")
                        + line.formatted("log.access.log0", ",\"resp_headers\":{}"),
                null,
                null);

        assertRead(1);
    }

    @Test
    void aFormatThatChangesWithinAFileIsFollowed() throws IOException {
        read(COMMON + " 2.000\n" + COMMON + " 81 2.000 [shop] [] - - 0.030\n" + COMMON + " 2.000", null, null);

        assertRead(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            |0.031, 2.017|COMMON 0.031 2.017
            US|200017, 1250, 947|::1 - - [05/Mar/2024:10:00:00 +0000] 200017 "GET /a HTTP/1.1" 200 5 "-" "c" 1250 947
            |duration=31, latency_ms=2017|{"time":1,"method":"GET","path":"/a","duration":31,"latency_ms":2017}
            |"how": "$request_method"|{"time":1,"how":"DELETE","path":"/a"}
            |"qs": "$args"|{"time":1,"method":"GET","path":"/a","qs":"b=1"}
            |"query": "$args"|{"time":1,"method":"GET","path":"/a","query":{"b":1}}
            |'action' to method|time,action,path~1,DELETE,/a
            |'X.Verb' to method|time,path,X.Verb~1,/a,delete
            |'url_params' to query|time,path,url_params~1,/a,b=1
            |token=hunter2|token=hunter2
            """)
    void aFieldInDoubtIsRefusedAndShown(@Nullable Unit unit, String shown, String log) {
        assertThatThrownBy(() -> read(log.replace("COMMON", COMMON).replace('~', '\n'), unit, null))
                .hasMessageContaining(shown)
                .isInstanceOf(BadPlanException.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            US||has its duration in ms|time,duration_ms~1,200
            MS||has its duration in s|COMMON 2.000 1709632802.000
            S||has its duration in ms|COMMON 200ms
            |$remote_addr [$time_local] "$request" $status|no request in the given format|COMMON
            |$msec $uri|no method|1709632802.000 /a
            |$msec $status$request_time|nothing between|1709632802.000 2002.000
            |%ci [%t] %Tt %{+Q}r|HAProxy's %tr|::1 [05/Mar/2024:10:00:00.000] 2000 "GET /a HTTP/1.1"
            |combined|without fields|COMMON
            """)
    void aUnitOrAFormatThatContradictsTheFileIsRefused(
            @Nullable Unit unit, @Nullable String format, String message, String log) {
        assertThatThrownBy(() -> read(log.replace("COMMON", COMMON).replace('~', '\n'), unit, format))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining(message);
    }

    @Test
    void sizesAddedToApachesFormatStopOnlyAReaderThatNeedsDurations() throws IOException {
        assertThat(read(COMMON + " 1250 947", null, null).unitUnknown()).isTrue();
        assertThatThrownBy(() -> AccessLogReader.readTimed(
                        folder.resolve("log"), new LogOptions(null, null, null), requests::add))
                .hasMessageContainingAll("1250, 947", "--log-format");
    }

    private void assertRead(int count) {
        assertThat(requests).hasSize(count).allSatisfy(request -> {
            assertThat(request.arrivalMicros()).isEqualTo(TEN_O_CLOCK);
            assertThat(request.durationMicros()).isEqualTo(2_000_000);
            assertThat(request.method() + " " + request.target()).isEqualTo("GET /a?b=1");
        });
    }

    private LogSummary read(String log, @Nullable Unit unit, @Nullable String format) throws IOException {
        return AccessLogReader.read(
                Files.writeString(folder.resolve("log"), log), new LogOptions(unit, null, format), requests::add);
    }
}
