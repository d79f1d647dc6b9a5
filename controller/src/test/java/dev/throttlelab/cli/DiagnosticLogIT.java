package dev.throttlelab.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.testing.Needs;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands that fail, and what their log then shows and hides. */
class DiagnosticLogIT {
    @TempDir
    Path folder;

    private HttpServer server;

    /** A server that refuses every call and quotes its credentials, in a body that Kubernetes' client can read. */
    @BeforeEach
    void startServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 10);
        server.createContext("/", exchange -> {
            byte[] body = """
                    {"apiVersion": "v1", "kind": "Status", "code": 403, "message": "refused %s %s"}
                    """.formatted(
                            exchange.getRequestHeaders().getFirst("Authorization"),
                            exchange.getRequestHeaders().getFirst(Protocol.TOKEN_HEADER))
                    .getBytes(UTF_8);
            exchange.sendResponseHeaders(403, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
    }

    @AfterEach
    void stopServer() {
        server.stop(0);
        System.clearProperty("kubeconfig");
        DiagnosticLog.start(line -> {});
    }

    @Test
    void aFailedAgentCallIsLoggedWithItsTrialAndResumeAppends() throws IOException {
        String url = "target.url=http://alice:url-password@" + address();

        String err = failingRun("""
                load: {rate: 1, setup: [{path: /login, headers: {X-Key: header-value}}]}
                repetitions: 1
                """, "--set", url);

        String first = Files.readString(log());
        assertThat(first)
                .contains("run [--out, --set]", "exit code 3")
                .containsPattern("WARN  \\[trial 2] AgentClient: /\\S+ on the driver at \\S+ failed after .*403")
                .containsPattern("\\[trial 2] .*attempt 2")
                .containsPattern("\\[trial 2] .*failed, stored as number 2")
                .doesNotContain("url-password", "header-value", base64("alice:url-password"));
        assertThat(err).endsWith("Diagnostic log: " + log() + "\n").doesNotContain("AgentClient");

        String verbose = throttlelab(ExitCode.UNMEASURED, "resume", folder + "/run", "--verbose");

        assertThat(Files.readString(log())).startsWith(first).contains("stored as number 3");
        assertThat(verbose).contains("[trial 1] AgentClient").doesNotContain("url-password");
    }

    @Test
    void aTargetThatPrintsItsSecretsLeavesNoneInTheLog() throws IOException {
        Needs.cgroups();

        failingRun("""
                target:
                  command: [sh, -c, 'echo "$WRITTEN $READ $SHORT header-token"; exit 7']
                  env: {WRITTEN: written-out, READ: '${PATH}', SHORT: 1}
                load: {rate: 1, requests: [{path: /, headers: {Authorization: Bearer header-token}}]}
                repetitions: 1
                """);

        assertThat(Files.readString(log()))
                .contains("exited with code 7; its last lines: <WRITTEN> ${PATH} 1 <Authorization>")
                .doesNotContain("written-out", "header-token", System.getenv("PATH"));
    }

    @Test
    void aFailedEngineCallIsLoggedWithItsTrialInTheEnginesWords() throws IOException {
        Needs.docker();
        StringWriter image = new StringWriter();
        Throttlelab.execute(new PrintWriter(image), new PrintWriter(new StringWriter()), "image");

        failingRun("""
                target: {image: '%s', port: 80, mounts: ['./plan.yaml:/opt'], env: {KEY: written-out}}
                load: {rate: 1}
                repetitions: 1
                """.formatted(image.toString().strip()));

        assertThat(Files.readString(log()))
                .containsPattern("\\[trial 1] DockerEngine: start the target failed after \\d+ ms: "
                        + "Docker could not start the target: [^{\\n]*mounting \"")
                .doesNotContain("written-out");
    }

    @Test
    void theRunsTokenIsHidden() {
        StringBuilder lines = new StringBuilder();
        DiagnosticLog.start(lines::append);
        Endpoint endpoint = Endpoint.plain("127.0.0.1", server.getAddress().getPort());

        try (Session session = new Session(line -> {});
                AgentClient agent = session.agent("the driver", endpoint, endpoint, null)) {
            assertThatThrownBy(() -> agent.ask(Route.CLOCK)).hasMessageContaining(session.token());
            assertThat(lines).contains("<token>").doesNotContain(session.token());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{token: kube-credential}",
                "{username: alice, password: kube-credential}",
                "{client-certificate-data: a3ViZQ==, client-key-data: kube-credential}",
                "{token: \"kube-credential}"
            })
    void aKubeconfigsCredentialsAreHidden(String user) throws IOException {
        Path kubeconfig = Files.writeString(folder.resolve("kubeconfig"), """
                current-context: test
                contexts: [{name: test, context: {cluster: test, user: test}}]
                clusters: [{name: test, cluster: {server: 'http://alice:url-password@%s'}}]
                users: [{name: test, user: %s}]
                """.formatted(address(), user));
        System.setProperty("kubeconfig", kubeconfig.toString());

        String log = throttlelab(ExitCode.UNMEASURED, "--verbose", "clean", "--runtime", "kubernetes")
                .lines()
                .filter(line -> !line.startsWith("kubernetes: "))
                .collect(Collectors.joining("\n"));

        assertThat(log)
                .contains("open the runtime kubernetes failed")
                .doesNotContain("kube-credential", "url-password", base64("alice:kube-credential"), "a bug");
    }

    @Test
    void everyVerbTakesVerbose() {
        for (String verb : List.of(
                "run",
                "resume",
                "check",
                "report",
                "compare",
                "history",
                "predict",
                "init",
                "image",
                "doctor",
                "clean",
                "completion")) {
            assertThat(throttlelab(ExitCode.OK, verb, "--verbose", "--help")).contains(verb + " [--verbose, --help]");
        }
    }

    private String failingRun(String plan, String... options) throws IOException {
        Path file = Files.writeString(folder.resolve("plan.yaml"), plan);
        return throttlelab(
                ExitCode.UNMEASURED,
                Stream.concat(Stream.of("run", file.toString(), "--out", folder + "/run"), Stream.of(options))
                        .toArray(String[]::new));
    }

    /** Returns standard error. */
    private static String throttlelab(int exitCode, String... args) {
        StringWriter err = new StringWriter();
        int code = Throttlelab.execute(new PrintWriter(new StringWriter()), new PrintWriter(err), args);
        assertThat(code).as(err.toString()).isEqualTo(exitCode);
        return err.toString();
    }

    private Path log() {
        return folder.resolve("run/run.log");
    }

    private String address() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
