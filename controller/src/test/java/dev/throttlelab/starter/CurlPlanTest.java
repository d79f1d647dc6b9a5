package dev.throttlelab.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Load;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CurlPlanTest extends RecordingFixture {
    private List<Load.Request> requests(String script) {
        return load(write("requests.sh", script)).requests();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '§', textBlock = """
            curl localhost:8080                                      ¦ GET /
            $ curl -sSL "https://h/a?b=1&c=2#top" -o /dev/null | jq . ¦ GET /a?b=1&c=2
            curl -sXDELETE h/a/1 > out 2>&1 # gone                   ¦ DELETE /a/1
            curl -I --url h/a                                        ¦ HEAD /a
            curl h/a -d a=1 --data-raw @b --data-urlencode 'c=x &y'  ¦ POST /a a=1&@b&c=x%20%26y
            curl -G h/a?z=0 -d a=1 --url-query 'q=a b'               ¦ GET /a?z=0&q=a%20b&a=1
            curl h/a --json '{"a":' --json ' 1.50}'                  ¦ POST /a {"a": 1.50}
            curl h/a -d @body.txt                                    ¦ POST /a a=1&b=2
            curl 'h/a?f\\[x\\]=1'                                    ¦ GET /a?f[x]=1
            B=http://h/v1; curl $B/a                                 ¦ GET /v1/a
            curl "$URL/a" -d "who=$WHO" --data-urlencode "q=${WHO}"  ¦ POST /a who=me&q=<WHO>
            curl h/a --data-raw $'it\\'s \\u00e4\\xc3\\xa4\\ud83d\\ude00\\041' ¦ POST /a it's ää😀!
            curl h/a -d '{{a}} {{{{ {{{b}} ${A} $${B} $ # : - *x !y' ¦ POST /a {{a}} {{{{ {{{b}} ${A} $${B} $ # : - *x !y
            """)
    void aCommandBecomesTheRequestThatCurlWouldSend(String command, String request) {
        environment.put("WHO", "me");
        write("body.txt", "a=1\r\n&b=2\n");
        assertThat(requests(command)).map(RecordingFixture::sent).containsExactly(request);
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void aBrowsersCopyKeepsWhatTheServiceReads(String lineEnd) {
        List<Load.Request> requests = requests("""
                ```sh
                curl 'https://shop.example/cart' \\
                  -H 'accept-encoding: gzip, deflate, br, zstd' \\
                  -H 'content-type: text/plain' \\
                  -b 'lang=en; _ga=GA1.2.345678901; who=0123456789abcdef' \\
                  -H 'origin: https://shop.example' \\
                  -H 'sec-fetch-mode: cors' \\
                  --data-raw $'a\\r\\n\\tb' ;
                curl 'https://tracker.test/hit'
                ```
                """.replace("\n", lineEnd));
        assertThat(requests).map(RecordingFixture::sent).containsExactly("POST /cart a\r\n\tb");
        assertThat(headers(requests.get(0)))
                .isEqualTo(Map.of(
                        "accept-encoding", "gzip, deflate",
                        "content-type", "text/plain",
                        "Cookie", "lang=en; who=<LOAD_WHO_COOKIE>"));
    }

    @Test
    void aFormHasItsPartsAndItsBoundary() {
        write("note.txt", "text");
        Load.Request request =
                requests("curl h/up -F a=1 -F 'f=@note.txt;type=text/x'").get(0);
        String boundary = "--" + headers(request).get("Content-Type").replace("multipart/form-data; boundary=", "");
        assertThat(sent(request).replace(boundary, "|").replace("\r\n", "~"))
                .isEqualTo("POST /up |~Content-Disposition: form-data; name=\"a\"~~1~|~Content-Disposition: form-data;"
                        + " name=\"f\"; filename=\"note.txt\"~Content-Type: text/x~~text~|--~");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-u demo:hunter22",
                "--oauth2-bearer hunter22",
                "-H 'Authorization: hunter22'",
                "-H 'X-Api-Key: hunter22'",
                "-H 'X-Shop: hunter22hunter22hunter22'",
                "-b 'session=hunter22'",
                "-e 'https://elsewhere.test/?access_token=hunter22'",
                "-d 'user[password]=hunter22'",
                "-d 'next=%2Fa%3Ftoken%3Dhunter22'",
                "-d 'again=hunter22&pwd=hunter22'",
                "-d '{\"clientSecret\": \"hunter22\"}'",
                "-d '{\"id\": '$ID', \"password\": \"a \\\" hunter22\"}'",
                "--json '{\"password\": {\"new\": \"hunter22\"}}'",
                "--json '{\"query\": \"mutation { login(password: \\\"hunter22\\\") }\"}'",
                "--json '{\"db\": \"postgres://app:hunter22@db/x\", \"x\": \"eyJhunter22aaa.bbbbbbbbbb.c\"}'",
                "-H 'Content-Type: text/xml' -d '<a><w:Password Type=\"t\">hunter22</w:Password></a>'",
                "-F password=hunter22",
                "-H 'Content-Type: multipart/form-data' -d '--b\nContent-Disposition: form-data; name=pwd\n\nhunter22\n--b--'",
                "'h/b;jsessionid=hunter22?key=hunter22hunter22'",
                "h/reset/hunter22hunter22",
                "http://demo:hunter22@h/b",
                "; TOKEN=hunter22; curl h/b -H \"X-Mine: $TOKEN\""
            })
    void noCredentialReachesThePlan(String arguments) {
        StarterPlan plan = plan(write("requests.sh", "curl h/a " + arguments));
        assertThat(plan.text() + plan.todo()).doesNotContain("hunter22", "ZGVtbzpodW50ZXIyMg");
        assertThat(plan.todo()).isNotEmpty();
        environment.putAll(Map.of("ID", "1", "TOKEN", "t"));
        assertThat(cells(plan)).isNotEmpty();
    }

    @Test
    void whatOnlySoundsLikeACredentialStays() {
        String body =
                "{\"max_tokens\": 100, \"token_type\": \"a\", \"author\": \"b\", \"key\": \"c\", \"passenger\": 2}";
        assertThat(sent(requests("curl h/token/refresh --json '" + body + "'").get(0)))
                .isEqualTo("POST /token/refresh " + body);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '¦', quoteCharacter = '§', textBlock = """
            curl h/a --digest -u a:hunter22  ¦ curl's --digest is not supported
            curl h/a -T file                 ¦ curl's --upload-file is not supported
            curl h/a --user=a:hunter22       ¦ --user must be followed by a space
            curl h/a -b jar.txt              ¦ --cookie with a file
            curl h/a -H                      ¦ --header has no value
            curl h/[1-9]                     ¦ would expand
            curl $URL                        ¦ its path is unknown
            curl ftp://h/a                   ¦ nor an HTTP URL
            curl h/a -d "$(cat hunter22)"    ¦ need a shell
            curl h/a -d @- <<END             ¦ input from <
            cat a | curl h/a -d @-           ¦ input from a pipe
            curl h/a -d 'hunter22            ¦ never closed
            curl h/a -d $'\\xff'             ¦ not UTF-8
            curl h/a -H “A: b”               ¦ typographic
            hunter22                         ¦ line 3: this is not a curl command
            curl ^"http://h/a^" ^            ¦ Windows cmd
            """)
    void whatCannotBeHonouredIsRefusedByName(String command, String message) {
        assertThatThrownBy(() -> requests("curl \\\n h/first\n" + command))
                .isInstanceOf(BadPlanException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter22");
    }
}
