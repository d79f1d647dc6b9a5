package dev.throttlelab.runtime.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.runtime.RuntimeFault;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A shell script is the plugin, and a server on loopback takes only the token that it was told of. */
class CredentialPluginTest {
    private static final String PRELUDE = """
            #!/bin/sh
            cd "$(dirname "$0")"
            credential() {
              echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "'$1'"'$2'}}'
            }
            expired=',"expirationTimestamp":"2001-01-01T00:00:00Z"'
            """;

    @TempDir
    Path folder;

    private final List<String> log = new CopyOnWriteArrayList<>();
    private volatile String valid = "first-secret";
    private HttpServer server;

    @BeforeEach
    void startServer() throws IOException {
        DiagnosticLog.start(log::add);
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 10);
        server.createContext("/version", exchange -> {
            boolean known =
                    ("Bearer " + valid).equals(exchange.getRequestHeaders().getFirst("Authorization"));
            byte[] body = (known
                            ? "{\"gitVersion\": \"v1.34.0\"}"
                            : "{\"apiVersion\": \"v1\", \"kind\": \"Status\", \"code\": 401, \"message\": \"Unauthorized\"}")
                    .getBytes(UTF_8);
            exchange.sendResponseHeaders(known ? 200 : 401, body.length);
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
        assertThat(String.join("\n", log)).doesNotContain("-secret");
    }

    @Test
    void aPluginThatWarnsLogsIn() throws IOException {
        plugin("""
                echo 'WARNING: this version is deprecated: update it' >&2
                echo "$1 $REGION $KUBERNETES_EXEC_INFO" >>calls
                credential first-secret
                """);

        try (ApiServer api = connect()) {
            assertThat(api.version()).isEqualTo("v1.34.0");
            assertThat(api.namespace()).isEqualTo("shop");
            assertThat(api.answers()).isTrue();
        }
        assertThat(Files.readAllLines(folder.resolve("calls")))
                .singleElement()
                .asString()
                .startsWith("$two words north {")
                .contains("client.authentication.k8s.io/v1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "exit 1",
                "credential first-secret; echo 'was first-secret' >&2; exit 1",
                "credential first-secret >&2; exit 1",
                "echo first-secret; echo 'was first-secret' >&2",
                "true"
            })
    void aPluginThatFailsIsQuotedWithoutItsToken(String ending) throws IOException {
        plugin("echo 'Your session has expired; run: cloud login' >&2\n" + ending);

        assertThatThrownBy(this::connect)
                .isInstanceOf(RuntimeFault.class)
                .hasMessageContainingAll("credential plugin ./plugin", "Your session has expired; run: cloud login")
                .hasMessageNotContaining("-secret");
    }

    @Test
    void aMissingPluginGivesItsHint() throws IOException {
        plugin("");
        Files.delete(folder.resolve("plugin"));

        assertThatThrownBy(this::connect).hasMessageContaining("./plugin cannot be started: Install the cloud tools");
    }

    @Test
    void anExpiredTokenIsRenewedAndAFailureToDoSoIsQuoted() throws IOException {
        plugin("credential first-secret $expired");
        try (ApiServer api = connect()) {
            valid = "second-secret";
            plugin("echo 'a warning' >&2; credential second-secret $expired");
            assertThat(api.answers()).isTrue();

            plugin("echo 'second-secret was revoked' >&2; exit 4");
            assertThatThrownBy(() -> api.call("ask", KubernetesClient::getKubernetesVersion))
                    .isInstanceOf(RuntimeFault.class)
                    .hasMessageContainingAll("exited with code 4", "<kubeconfig credential> was revoked");
        }
    }

    @Test
    void aPluginMayGiveACertificate() throws IOException {
        plugin(
                "echo 'a warning' >&2; echo '{\"status\": {\"clientCertificateData\": \"cert\", \"clientKeyData\": \"a2V5\"}}'");

        Config config = ApiServer.defaultConfig();

        assertThat(config.getClientCertData()).isEqualTo("cert");
        assertThat(config.getClientKeyData()).isEqualTo("a2V5");
    }

    private ApiServer connect() {
        return new ApiServer(ApiServer.defaultConfig(), null);
    }

    private void plugin(String script) throws IOException {
        Files.setPosixFilePermissions(
                Files.writeString(folder.resolve("plugin"), PRELUDE + script),
                PosixFilePermissions.fromString("rwx------"));
        Path kubeconfig = Files.writeString(
                folder.resolve("kubeconfig"), """
                current-context: test
                contexts: [{name: test, context: {cluster: test, user: test, namespace: shop}}]
                clusters: [{name: test, cluster: {server: 'http://127.0.0.1:%d'}}]
                users:
                  - name: test
                    user:
                      exec:
                        apiVersion: client.authentication.k8s.io/v1
                        command: ./plugin
                        args: [$two words]
                        env: [{name: REGION, value: north}]
                        installHint: Install the cloud tools
                """.formatted(server.getAddress().getPort()));
        System.setProperty("kubeconfig", kubeconfig.toString());
    }
}
