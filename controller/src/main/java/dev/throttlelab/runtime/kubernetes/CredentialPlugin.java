package dev.throttlelab.runtime.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.runtime.Background;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import io.fabric8.kubernetes.api.model.ExecConfig;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.OAuthTokenProvider;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a kubeconfig's {@code exec} command for its credential. The client library can do that too, but it reads standard
 * error as part of the credential, and logs the whole output of a command that fails. Safe for any thread.
 */
final class CredentialPlugin implements OAuthTokenProvider {
    private static final Logger LOG = LoggerFactory.getLogger(CredentialPlugin.class);
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String HIDDEN = "<kubeconfig credential>";
    private static final Pattern CREDENTIAL = Pattern.compile("\"(?:token|clientKeyData)\"\\s*:\\s*\"([^\"]+)");

    /** Long enough to log in with a browser. */
    private static final Duration TIMEOUT = Duration.ofMinutes(3);

    /** A token may be revoked before it expires, and the client does not say when one was refused. */
    private static final Duration RENEWAL = Duration.ofMinutes(1);

    private final ExecConfig exec;
    private final Config config;
    private @Nullable String token;
    private Instant expires = Instant.MIN;
    private Instant due = Instant.MIN;

    /** Its message quotes the plugin's standard error, and never a credential. */
    static final class Failure extends KubernetesClientException {
        private static final long serialVersionUID = 1;

        private Failure(String message) {
            super(message);
        }
    }

    /** @param said its standard error, without credentials */
    private record Printed(String output, String said) {}

    private CredentialPlugin(ExecConfig exec, Config config) {
        this.exec = exec;
        this.config = config;
    }

    /** The kubeconfig's current context, logged in; empty if its user has no plugin. */
    static Optional<Config> configure() {
        var files = Config.getKubeconfigFilenames().stream()
                .map(File::new)
                .filter(file -> file.isFile() && file.length() > 0)
                .map(KubeConfigUtils::parseConfig)
                .toArray(io.fabric8.kubernetes.api.model.Config[]::new);
        Config config = Config.empty();
        // The library leaves the plugin alone when it has a provider.
        config.setOauthTokenProvider(() -> "");
        KubeConfigUtils.merge(config, null, files);
        NamedContext context = config.getCurrentContext();
        return Stream.of(files)
                .flatMap(file -> Stream.ofNullable(file.getUsers()).flatMap(List::stream))
                .filter(user -> context != null && user.getUser() != null)
                .filter(user -> user.getName().equals(context.getContext().getUser()))
                .findFirst()
                .map(user -> user.getUser().getExec())
                .map(exec -> new CredentialPlugin(exec, config).logIn());
    }

    private Config logIn() {
        Config.configFromSysPropsOrEnvVars(config);
        JsonNode status = renew();
        if (status.hasNonNull("clientKeyData")) {
            config.setClientCertData(status.path("clientCertificateData").asText());
            config.setClientKeyData(status.path("clientKeyData").asText());
            config.setClientKeyAlgo(Config.getKeyAlgorithm(null, config.getClientKeyData()));
        }
        config.setOauthTokenProvider(this);
        return config;
    }

    /** Null if the plugin gives a certificate instead, which the client takes only once. */
    @Override
    public synchronized @Nullable String getToken() {
        if (token != null && !Instant.now().isBefore(due)) {
            try {
                var unused = renew();
            } catch (Failure e) {
                if (!Instant.now().isBefore(expires)) {
                    throw e;
                }
                LOG.warn("The token is kept until it expires, since {}", e.getMessage());
                scheduleRenewal();
            }
        }
        return token;
    }

    private synchronized JsonNode renew() {
        Printed printed = run();
        try {
            JsonNode status = JSON.readTree(printed.output).path("status");
            if (status.hasNonNull("token") || status.hasNonNull("clientKeyData")) {
                String expiry = status.path("expirationTimestamp").textValue();
                expires = expiry == null ? Instant.now().plus(RENEWAL) : Instant.parse(expiry);
                token = status.path("token").textValue();
                scheduleRenewal();
                return status;
            }
        } catch (JsonProcessingException | DateTimeParseException e) {
            // The parser's message would quote the output.
        }
        throw failure("printed no ExecCredential with a token or a key", printed.said);
    }

    private void scheduleRenewal() {
        Instant next = Instant.now().plus(RENEWAL);
        due = expires.isBefore(next) ? expires : next;
    }

    private Printed run() {
        Process process = start();
        Future<String> out = read(process.getInputStream());
        Future<String> err = read(process.getErrorStream());
        try {
            process.getOutputStream().close();
            boolean ended = process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            if (!ended) {
                stop(process);
            }
            String output = textOf(out);
            String said = withoutCredentials(textOf(err), output);
            if (!ended) {
                throw failure("did not finish in " + TIMEOUT.toMinutes() + " minutes", said);
            }
            if (process.exitValue() != 0) {
                throw failure("exited with code " + process.exitValue(), said);
            }
            if (!said.isBlank()) {
                LOG.info("The credential plugin said: {}", said);
            }
            return new Printed(output, said);
        } catch (InterruptedException e) {
            stop(process);
            throw new Interruption();
        } catch (IOException | ExecutionException e) {
            stop(process);
            throw failure("cannot be read from: " + e.getMessage(), "");
        }
    }

    private Process start() {
        File kubeconfig = config.getFileWithAuthInfo();
        String program = requireNonNullElse(exec.getCommand(), "");
        if (program.contains("/") && kubeconfig != null) {
            program =
                    kubeconfig.toPath().toAbsolutePath().resolveSibling(program).toString();
        }
        List<String> command = new ArrayList<>(List.of(program));
        command.addAll(requireNonNullElse(exec.getArgs(), List.of()));
        ProcessBuilder builder = new ProcessBuilder(command);
        Stream.ofNullable(exec.getEnv())
                .flatMap(List::stream)
                .forEach(each -> builder.environment().put(each.getName(), requireNonNullElse(each.getValue(), "")));
        builder.environment().put("KUBERNETES_EXEC_INFO", request());
        try {
            return builder.start();
        } catch (IOException e) {
            String hint = exec.getInstallHint();
            throw failure(
                    "cannot be started"
                            + (hint == null ? "; check that it is installed and on the PATH" : ": " + hint.strip()),
                    "");
        }
    }

    private String request() {
        ObjectNode request =
                JSON.createObjectNode().put("apiVersion", exec.getApiVersion()).put("kind", "ExecCredential");
        ObjectNode spec = request.putObject("spec").put("interactive", false);
        if (Boolean.TRUE.equals(exec.getProvideClusterInfo())) {
            spec.putObject("cluster")
                    .put("server", config.getMasterUrl())
                    .put("certificate-authority-data", config.getCaCertData());
        }
        return request.toString();
    }

    /** A script that traces its commands repeats its credential on standard error. */
    private String withoutCredentials(String message, String output) {
        List<String> credentials = Stream.concat(
                        CREDENTIAL.matcher(output + "\n" + message).results().map(found -> found.group(1)),
                        Stream.of(output.strip(), requireNonNullElse(token, "")))
                .filter(each -> !each.isEmpty())
                .toList();
        credentials.forEach(each -> DiagnosticLog.hide(each, HIDDEN));
        return credentials.stream().reduce(message, (text, each) -> text.replace(each, HIDDEN));
    }

    private Failure failure(String what, String message) {
        return new Failure("the kubeconfig's credential plugin " + exec.getCommand() + " " + what
                + RuntimeFault.logExcerpt(message));
    }

    private static void stop(Process process) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.toHandle().destroyForcibly();
    }

    private static Future<String> read(InputStream stream) {
        FutureTask<String> text = new FutureTask<>(() -> new String(stream.readAllBytes(), UTF_8));
        Background.start("credential-plugin", text::run);
        return text;
    }

    /** A browser that the plugin started may hold its pipe open. */
    private static String textOf(Future<String> text) throws InterruptedException, ExecutionException {
        try {
            return text.get(5, TimeUnit.SECONDS);
        } catch (TimeoutException e) {
            return "";
        }
    }
}
