package dev.throttlelab.watch.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.store.result.Json;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The query API of Prometheus, and of the servers that copy it. No redirect is followed, so a token goes nowhere else. */
public final class PrometheusApi {
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String base;
    private final @Nullable String token;
    private final Set<String> warnings = new LinkedHashSet<>();

    /** Takes the server's address, with any path that stands before {@code /api/v1}. */
    public PrometheusApi(String url, @Nullable String token) {
        if (!isPlainAddress(url)) {
            // The text is not repeated, since it may hold a password.
            throw new BadPlanException(
                    "--prometheus takes an address such as http://localhost:9090, with no user, password or query");
        }
        if (token != null && !token.matches("\\p{Graph}+")) {
            throw new BadPlanException("--token-file must hold the token alone, on one line");
        }
        this.base = StringUtils.stripEnd(url, "/");
        this.token = token;
    }

    /** The series of a query, evaluated at each step from the first to the last second, counted from the epoch. */
    JsonNode range(String query, long first, long last, long step) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + "/api/v1/query_range?query="
                + URLEncoder.encode(query, UTF_8) + "&start=" + first + "&end=" + last + "&step=" + step));
        if (token != null) {
            request.header("Authorization", "Bearer " + token);
        }
        JsonNode reply = read(Interruption.await(
                client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()),
                TIMEOUT,
                "cannot query " + base));
        reply.path("warnings").forEach(warning -> warnings.add(warning.asText()));
        return reply.path("data").path("result");
    }

    /** What the server has warned of so far, such as a partial answer. */
    List<String> warnings() {
        return List.copyOf(warnings);
    }

    private JsonNode read(HttpResponse<String> response) {
        String answers = base + " answers " + response.statusCode();
        if (response.statusCode() == 401 || response.statusCode() == 403) {
            throw new RuntimeFault(answers
                    + (token == null
                            ? "; name a file with a bearer token in --token-file"
                            : " to the token in --token-file"));
        }
        String foreign = answers + ", but not as Prometheus does; give the address that stands before /api/v1";
        try {
            JsonNode reply = Json.MAPPER.readTree(response.body());
            if (!reply.path("status").asText().equals("success")) {
                throw new RuntimeFault(
                        reply.has("error")
                                ? answers + ": " + reply.path("error").asText()
                                : foreign);
            }
            return reply;
        } catch (JsonProcessingException e) {
            throw new RuntimeFault(foreign);
        }
    }

    private static boolean isPlainAddress(String url) {
        try {
            URI uri = new URI(url);
            return url.matches("https?://[^?#]+") && uri.getHost() != null && uri.getUserInfo() == null;
        } catch (URISyntaxException e) {
            return false;
        }
    }
}
