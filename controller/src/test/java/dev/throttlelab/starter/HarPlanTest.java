package dev.throttlelab.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.api.protocol.Capture;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.runtime.ImageConfig;
import dev.throttlelab.starter.recording.RecordedRequests;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HarPlanTest extends RecordingFixture {
    /** Chromium logs in to Gitea, opens an issue and reads it. Most assets, headers and lines of pages are cut. */
    private static final Path GITEA = Path.of("src/test/resources/recordings/gitea.har");

    private static final String TOKEN = "Zm9v+YmFy0123456789";

    private final ArrayNode entries = JsonNodeFactory.instance.arrayNode();

    @ParameterizedTest
    @ValueSource(strings = {"// exported on Monday\n", "# one\r\n\r\n# two\r\n", "/* of the\n shop */ "})
    void aCommentBeforeTheRecordingIsSkipped(String comment) {
        Path file = write("shop.har", comment + """
                {"log": {"entries": [{
                  "startedDateTime": "2026-01-01T00:00:00Z", "time": 5,
                  "request": {"method": "GET", "url": "http://shop.test/cart"}, "response": {"status": 200}}]}}
                """);

        assertThat(load(file).requests()).map(RecordingFixture::sent).containsExactly("GET /cart");
    }

    @Test
    void aLoginAndANewIssueBecomeAJourney() {
        StarterPlan plan = plan(GITEA);
        Load load = cells(plan).get(0).load();
        List<Load.Request> steps = load.requests();

        assertThat(plan.text()).doesNotContain("demo-password", "localhost", "Cookie", "402");
        assertThat(plan.todo()).containsExactly("export LOAD_PASSWORD with the password of request 2");
        assertThat(steps).hasSize(10);
        assertThat(sent(steps.get(1)))
                .isEqualTo("POST /user/login _csrf=<csrf>&user_name=demo&password=<LOAD_PASSWORD>");
        assertThat(steps.get(1).expect()).isEqualTo(Set.of(303));
        assertThat(sent(steps.get(6)))
                .contains("\r\n\r\n<csrf_token>\r\n", "Build fails: {{name}} & ${HOME} #1", "\"no\".\r\nÄrger: 100%");
        assertThat(steps.subList(7, 10))
                .map(RecordingFixture::sent)
                .containsExactly(
                        "POST /-/fetch-redirect redirect=<redirect>",
                        "GET <location>",
                        "GET <location>/content-history/overview");
        assertThat(load.journeys().get(0).steps())
                .map(step -> step.thinkNanos() / 1_000_000)
                .containsExactly(0L, 5100L, 0L, 1100L, 400L, 1900L, 2200L, 600L, 0L, 1000L);
        assertThat(load.schedule(0).count()).isBetween(130L, 230L);
    }

    @Test
    void everyKindOfTargetTakesARecording() {
        environment.put("LOAD_PASSWORD", "x");
        StarterPlan.Surroundings here = with(RecordedRequests.read(GITEA, null));
        ImageConfig image = new ImageConfig(List.of(), List.of(), List.of(), Map.of(), "/", path -> "");
        Path compose = write("compose.yaml", "services: {web: {image: web, ports: ['443:443']}}");
        Path pod = write("pod.yaml", """
                apiVersion: v1
                kind: Pod
                metadata: {name: web}
                spec: {containers: [{name: web, image: web, ports: [{containerPort: 8080}]}]}
                """);
        assertThat(List.of(
                        StarterPlan.ofImage("web", name -> image, here),
                        StarterPlan.ofFiles(List.of(compose), null, here),
                        StarterPlan.ofFiles(List.of(pod), null, here)))
                .allSatisfy(
                        plan -> assertThat(cells(plan).get(0).load().journeys()).hasSize(1));
    }

    @Test
    void whatDidNotMakeTheServiceWorkIsLeftOutAndCounted() {
        entry("GET", "/second", "", "").put("startedDateTime", "1970-01-01 01:10:00+0100");
        entry("GET", "/first", "", "");
        entry("GET", "/app.js?v=1", "", "");
        entry("GET", "/chrome", "", "").put("_fromCache", "disk");
        entry("GET", "/safari", "", "").put("_fetchType", "Memory Cache");
        entry("GET", "/aborted", "", "").withObjectProperty("response").put("status", 0);
        entry("GET", "/socket", "", "").withObjectProperty("response").put("status", 101);
        header(entry("OPTIONS", "/a", "", ""), "request", "Access-Control-Request-Method", "PUT");
        entry("POST", "/upload", "", "").withObjectProperty("request").put("bodySize", 9);
        for (int i = 0; i < 3; i++) {
            entry("POST", "", "", "").withObjectProperty("request").put("url", "https://tracker.test/hit");
        }
        RecordedRequests recording = RecordedRequests.read(har(), null);

        assertThat(recording.steps()).map(RecordedRequests.Step::path).containsExactly("/first", "/second");
        assertThat(recording.notes())
                .containsExactly(
                        "Requests left out: 1 for static assets, 2 answered by the browser's cache, 1 aborted or"
                                + " unanswered, 1 for WebSockets, 1 for CORS preflights, 1 with a body that is binary"
                                + " or was not recorded, 3 to other hosts.",
                        "The requests are those to shop.example. --host takes another: tracker.test (3).",
                        "Longer pauses were cut to 10s.");
        assertThat(RecordedRequests.read(har(), "tracker.test").steps()).hasSize(3);
    }

    @Test
    void idsAndTokensFromJsonAreCapturedButNotTheirLookalikes() {
        entry(
                "POST",
                "/login",
                "{\"password\": \"hunter22\"}",
                "{\"token\": \"" + TOKEN + "\", \"was\": \"hunter22\"}");
        header(
                entry("POST", "/shops/1/orders", "{}", "{\"shop\": {\"id\": 1}, \"data\": {\"id\": 1}}"),
                "request",
                "Authorization",
                "Bearer " + TOKEN);
        entry("PUT", "/shops/1/orders/1?page=1", "{\"orderId\": 1, \"userId\": 1, \"password\": \"hunter22\"}", "");
        List<Load.Request> steps = load(har()).requests();

        assertThat(steps.get(0).captures()).isEqualTo(Map.of("token", Capture.of("/token")));
        assertThat(headers(steps.get(1))).containsEntry("Authorization", "Bearer {{token}}");
        assertThat(steps.get(1).captures()).isEqualTo(Map.of("data_id", Capture.of("/data/id")));
        assertThat(sent(steps.get(2)))
                .isEqualTo("PUT /shops/1/orders/<data_id>?page=1"
                        + " {\"orderId\": <data_id>, \"userId\": 1, \"password\": \"<LOAD_PASSWORD>\"}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '§', textBlock = """
            <meta name="csrf-token" content="%s">                             | +
            <input value="x"><input value="%s" name="_token" id="f12">        | +
            <input name="other" value="x"><input name=_token value=%s>        | +
            <input name="__RequestVerificationToken" type="hidden" value="%s"> | &#x2B;
            <script>window.app = {user: 7, csrf: '%s'};</script>              | +
            """)
    void aTokenInAPageIsFoundAgainWhenItHasChanged(String page, String plus) {
        entry("GET", "/form", "", page.formatted(TOKEN.replace("+", plus)));
        entry("POST", "/form", "", "")
                .withObject("/request/postData")
                .putArray("params")
                .addObject()
                .put("name", "_token")
                .put("value", TOKEN);
        List<Load.Request> steps = load(har()).requests();

        assertThat(sent(steps.get(1))).isEqualTo("POST /form _token=<token>");
        assertThat(Pattern.compile(steps.get(0).captures().get("token").where())
                        .matcher(page.formatted("fresh").replace("f12", "f345"))
                        .results()
                        .map(found -> found.group(1))
                        .findFirst())
                .contains("fresh");
    }

    @Test
    void aTokenFromACookieAndAnIdFromALocationAreCaptured() {
        header(entry("GET", "/", "", ""), "response", "Set-Cookie", "XSRF-TOKEN=" + TOKEN + "%3D; Path=/");
        ObjectNode order = entry("POST", "/orders", "{}", "");
        header(order, "request", "X-XSRF-TOKEN", TOKEN + "=");
        header(order, "response", "Location", "https://shop.example/v1/orders/7/view?from=/a/1");
        entry("POST", "/pay?order_id=7", "{\"orderId\": 7, \"userId\": 7}", "");
        StarterPlan plan = plan(har());
        List<Load.Request> steps = cells(plan).get(0).load().requests();

        assertThat(plan.todo()).isEmpty();
        assertThat(steps.get(0).captures().values())
                .containsExactly(new Capture(Capture.Kind.HEADER, "Set-Cookie", "(?:^|; )XSRF-TOKEN=([^;]+)"));
        assertThat(headers(steps.get(1))).containsEntry("X-XSRF-TOKEN", "{{xsrf_token}}");
        assertThat(steps.get(1).captures().values())
                .containsExactly(new Capture(Capture.Kind.HEADER, "Location", "/([^/?#]+)/[^/?#]*(?:[?#]|$)"));
        assertThat(sent(steps.get(2)))
                .isEqualTo("POST /pay?order_id=<order_id> {\"orderId\": <order_id>, \"userId\": 7}");
    }

    @Test
    void aCredentialInAQueryOrABodyIsInNoChecksum() {
        environment.putAll(Map.of("K", "1..2", "MY_TOKEN", "t", "ITEM", "7"));
        StarterPlan plan = plan(write("calls.sh", """
                curl "h/items/$ITEM?api_key=$K&t=$MY_TOKEN&sig=abc" -d password=hunter22
                """));

        assertThat(PlanReader.read(write("plan.yaml", plan.text()), List.of(), environment)
                        .secrets()
                        .fingerprint())
                .containsOnlyKeys("checksum of ITEM");
    }

    @Test
    void aSessionFromBeforeTheRecordingIsAVariableAndLaterCookiesAreTheJars() {
        ObjectNode first = entry("GET", "/a", "", "");
        header(first, "request", "Cookie", "me=" + TOKEN);
        header(first, "response", "Set-Cookie", "seen=1; Path=/\ncart=0123456789");
        header(entry("GET", "/b", "", ""), "request", "Cookie", "me=" + TOKEN + "; seen=1; cart=0123456789");

        assertThat(load(har()).requests())
                .map(RecordingFixture::headers)
                .containsOnly(Map.of("Cookie", "me=<LOAD_ME_COOKIE>"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"log": {"entries": [hunter22      | cut short at line 1
            {"info": {}}                       | not a HAR file
            {"log": {"entries": []}}           | no request to send
            {"log": {"entries": [{"a": 1}]}}   | entry 1 has no request.url
            """)
    void aBadFileIsRefusedWithoutQuotingIt(String text, String message) {
        assertThatThrownBy(() -> RecordedRequests.read(write("bad.har", text), null))
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter22");
    }

    private ObjectNode entry(String method, String target, String json, String response) {
        ObjectNode entry = entries.addObject()
                .put("startedDateTime", Instant.ofEpochSecond(entries.size()).toString());
        entry.putObject("request")
                .put("method", method)
                .put("url", "https://shop.example" + target)
                .putObject("postData")
                .put("mimeType", "application/json")
                .put("text", json);
        entry.putObject("response").put("status", 200).putObject("content").put("text", response);
        return entry;
    }

    private static void header(ObjectNode entry, String side, String name, String value) {
        entry.withArray("/" + side + "/headers").addObject().put("name", name).put("value", value);
    }

    private Path har() {
        return write("shop.har", "{\"log\": {\"entries\": " + entries + "}}");
    }
}
