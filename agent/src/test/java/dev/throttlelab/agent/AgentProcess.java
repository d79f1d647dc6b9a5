package dev.throttlelab.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.agent.os.ChildJvm;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.Route;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A real agent, as a child process on loopback. */
final class AgentProcess implements AutoCloseable {
    static final String TOKEN = "a-test-token";

    final Process process;
    final Endpoint endpoint;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** Takes what to put before {@code java}, what the agent's watchdog watches, and its role and order. */
    AgentProcess(List<String> wrapper, String watched, String role, String order) throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        command.addAll(ChildJvm.command(
                List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"), Agent.class, role, "127.0.0.1", "0", order));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().putAll(Map.of(Protocol.TOKEN_VARIABLE, TOKEN, Protocol.WATCHDOG_VARIABLE, watched));
        process = builder.start();
        String line = process.inputReader(UTF_8).readLine();
        assertThat(line).startsWith(Protocol.LISTENING);
        endpoint = Endpoint.plain("127.0.0.1", Integer.parseInt(line.substring(Protocol.LISTENING.length())));
    }

    <I, O> O call(Route<I, O> route, I input) {
        HttpResponse<String> response = post(route.path(), Protocol.write(input), TOKEN);
        if (response.statusCode() != 200) {
            throw new IllegalStateException(response.body());
        }
        return Protocol.read(response.body(), route.out());
    }

    <O> O call(Route<Route.Nothing, O> route) {
        return call(route, Route.Nothing.NOTHING);
    }

    LoadReport load(LoadOrder order) {
        call(Route.LOAD_PREPARE, order);
        call(Route.LOAD_START, new LoadOrder.Start(false, 0, call(Route.CLOCK)));
        return call(Route.LOAD_REPORT);
    }

    HttpResponse<String> post(String path, String body, String token) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://" + endpoint.authority() + path))
                .POST(HttpRequest.BodyPublishers.ofString(body));
        if (token != null) {
            request.header(Protocol.TOKEN_HEADER, token);
        }
        return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
