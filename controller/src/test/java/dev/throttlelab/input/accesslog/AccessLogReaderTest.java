package dev.throttlelab.input.accesslog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.plan.BadPlanException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AccessLogReaderTest {
    /** 2024-03-05T10:00:00Z. */
    private static final long TEN_O_CLOCK = 1_709_632_800_000_000L;

    private static final String LINE = "::1 - - [05/Mar/2024:10:00:00 +0000] \"GET /a HTTP/1.1\" 200 5";

    private final List<LoggedRequest> requests = new ArrayList<>();

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            0|true|-1|::1 - - [05/Mar/2024:10:00:00 +0000] "GET /a?b HTTP/1.1" 404 -
            0|true|-1|shop.test:443 ::1 - ann lee [05/Mar/2024:05:30:00 -0430] "GET /a?b HTTP/2.0" 404 5 "-" "x \\" 0.250"
            0|true|-1|Mar  5 host nginx[7]: ::1 - - [2024-03-05T11:00:00+01:00] shop.test "GET /a?b HTTP/1.1" 404 5
            -250000|true|250000|::1 - - [05/Mar/2024:10:00:00 +0000] "GET /a?b HTTP/1.1" 404 5 "-" "0.100" 0.250 - .
            -250000|true|250000|::1 - - [05/Mar/2024:10:00:00 +0000] "GET /a?b HTTP/1.1" 404 5 "-" "curl" 812 0.250 [up]
            -250000|true|250000|::1 - - [05/Mar/2024:10:00:00 +0000] "GET /a?b HTTP/1.1" 404 5 uct="0.001" rt=0.250
            0|true|250000|::1 - - [05/Mar/2024:10:00:00 +0000] "GET /a?b HTTP/1.1" 404 5 "-" "-" 17 "web" "-" 250ms
            0|true|-1|::1 - - [05/Mar/2024:10:00:00 +0000] "GET http://ann:x@elsewhere.test:81/a?b HTTP/1.1" 404 5
            -250000|true|250000|{"time_local":"05/Mar/2024:10:00:00 +0000","request":"GET /a?b HTTP/1.1","status":"404","request_time":"0.250"}
            250000|false|250000|{"time_iso8601":"2024-03-05T10:00:00Z","msec":"1709632800.500","request_method":"GET","uri":"/a","args":"b","status":404,"request_time":0.25}
            500000|false|-1|{"ts":1709632800.5,"request":{"method":"GET","uri":"/a?b","headers":{"Date":["x"]}},"duration":0.25,"status":404}
            250000|false|250000|{"time":1709632800500,"req":{"method":"GET","url":"/a?b"},"res":{"statusCode":404},"duration_ms":250}
            500000|false|250000|{"start_time":"2024-03-05T10:00:00.5Z","method":"GET","path":"\\/a?b","response_code":404,"duration":"250ms"}
            0|true|-1|{"@timestamp":"2024-03-05 10:00:00","method":"get","url":"https://elsewhere.test/a?b","status":404,"agent":"\\x22"}
            """)
    void readsALineOfEachServer(long arrival, boolean wholeSecond, long duration, String line) throws IOException {
        read(line);

        assertThat(requests)
                .containsExactly(new LoggedRequest(TEN_O_CLOCK + arrival, wholeSecond, duration, "GET", "/a?b", 404));
    }

    @Test
    void aWholeNumberIsNoDurationWithoutItsUnitAndApacheStampsArrivals() throws IOException {
        byte[] apache = (LINE + " \"-\" \"curl\" 2000000").getBytes(UTF_8);

        assertThat(read(apache, new LogOptions(null, null, null)).unitUnknown()).isTrue();
        assertThat(read(apache, new LogOptions(LogOptions.Unit.US, null, null)).unitUnknown())
                .isFalse();
        read(apache, new LogOptions(LogOptions.Unit.US, LogOptions.Stamp.COMPLETION, null));

        assertThat(requests).extracting(LoggedRequest::durationMicros).containsExactly(-1L, 2_000_000L, 2_000_000L);
        assertThat(requests)
                .extracting(request -> request.arrivalMicros() - TEN_O_CLOCK)
                .containsExactly(0L, 0L, -2_000_000L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /caf\\xC3\\xA9|/caf%C3%A9
            /café|/caf%E9
            /a\\x0D\\x0AHost: x|/a%0D%0AHost:%20x
            /a\\"b\\\\|/a%22b%5C
            HTTP://elsewhere.test?a|/?a
            https://elsewhere.test|/
            """)
    void aTargetKeepsItsBytesButCannotLeaveTheRequestLineOrNameAHost(String logged, String sent) throws IOException {
        read(LINE.replace("/a", logged));

        assertThat(requests).extracting(LoggedRequest::target).containsExactly(sent);
    }

    @Test
    void jsonEscapesAreSentAsUtf8() throws IOException {
        read("{\"time\":1,\"method\":\"GET\",\"path\":\"/caf\\u00e9\"}");

        assertThat(requests).extracting(LoggedRequest::target).containsExactly("/caf%C3%A9");
    }

    @Test
    void junkIsCountedAndBlankLinesAreNot() throws IOException {
        LogSummary summary = read(String.join(
                "\r\n",
                "\0".repeat(1 << 20) + LINE,
                "",
                LINE.replace("GET /a HTTP/1.1\" 200", "-\" 400"),
                LINE.replace("GET /a HTTP/1.1", "\\x16\\x03\\x01 \\x00"),
                LINE.replace("GET /a", "CONNECT elsewhere.test:443"),
                LINE.replace("GET /a", "OPTIONS *"),
                LINE.replace("05/Mar", "31/Feb"),
                "\u0016\u0003ÿ]\"[",
                "{\"level\":\"info\",\"time\":1,\"message\":\"started\"}",
                LINE + " \"-\" \"ÿþ\"",
                LINE + " \"-\" \"Mozi"));

        assertThat(requests).hasSize(2);
        assertThat(summary.unreadable()).isEqualTo(8);
        assertThat(summary.firstUnreadable()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "time,duration,method,path\n1.5,0.25,GET,\"/a,b\"\n",
                "Requests of Monday\n\nPath;Time;Method;Duration\n/a,b;1,5;get;0,25\n;;;\n",
                "time\tpath\tduration\r\n1970-01-01T01:00:01.500+01:00\t/a,b\t2.5E-1"
            })
    void csvTimesAreArrivals(String csv) throws IOException {
        assertThat(read(csv).unreadable()).isZero();
        assertThat(requests).containsExactly(new LoggedRequest(1_500_000, false, 250_000, "GET", "/a,b", 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"slow", "12 apples", "\"1,250\""})
    void aCsvDurationThatIsNoNumberIsNamedByItsLineAndItsRequestIsKept(String duration) throws IOException {
        String fine = "time,duration,path\n1,0.25,/a\n2,,/a\n3,-,/a\n4,-1,/a\n";
        assertThat(read(fine + "5," + duration + ",/a\n6,slow,/a\n").firstBadDuration())
                .isEqualTo(6);
        assertThat(requests).hasSize(6);
        assertThat(read(fine).firstBadDuration()).isNull();
    }

    @Test
    void gzipAndByteOrderMarksChangeNothing() throws IOException {
        read(LINE);
        read(("\uFEFF" + LINE).getBytes(UTF_8), new LogOptions(null, null, null));
        read(LINE.getBytes(UTF_16), new LogOptions(null, null, null));
        byte[] gzip = gzip("\uFEFF" + LINE);
        read(gzip, new LogOptions(null, null, null));

        assertThat(requests).hasSize(4).containsOnly(requests.get(0));
        assertThatThrownBy(() -> read(Arrays.copyOf(gzip, 30), new LogOptions(null, null, null)))
                .hasMessageContaining("cut short");
    }

    @Test
    void aFileWithoutRequestsIsRefusedWithItsFirstLineAndTheForms() {
        assertThatThrownBy(() -> read("\n\u001b10:00 GET /a?key=hunter2\nmore"))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContainingAll(".10:00 GET /a?...", "--log-format", "JSON lines", "CSV")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(() -> read("")).hasMessageContaining("It is empty");
    }

    private LogSummary read(String text) throws IOException {
        return read(text.getBytes(ISO_8859_1), new LogOptions(null, null, null));
    }

    private LogSummary read(byte[] bytes, LogOptions options) throws IOException {
        return AccessLogReader.read(Files.write(folder.resolve("log"), bytes), options, requests::add);
    }

    private static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
