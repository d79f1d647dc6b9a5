package dev.throttlelab.runtime.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.log.CallLog;
import dev.throttlelab.log.DiagnosticLog;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.EditReplacePatchable;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Base64;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The cluster's API, in one namespace. A call that fails throws {@link RuntimeFault} with Kubernetes' own reason. */
final class ApiServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ApiServer.class);
    /** Where the client points when nothing has configured it. */
    private static final String UNCONFIGURED = "https://kubernetes.default.svc";

    private static final int TIMEOUT_MILLIS = 15_000;
    private static final int RETRIES = 2;

    private final KubernetesClient client;
    private final String version;

    /** Throws {@link RuntimeFault} when the server does not answer. Without a namespace, takes the configuration's. */
    ApiServer(Config config, @Nullable String namespace) {
        hideCredentials(config);
        Config ours = new ConfigBuilder(config)
                .withNamespace(ObjectUtils.firstNonNull(namespace, config.getNamespace(), "default"))
                .withRequestTimeout(TIMEOUT_MILLIS)
                .withRequestRetryBackoffLimit(RETRIES)
                .build();
        try {
            client = new KubernetesClientBuilder().withConfig(ours).build();
        } catch (KubernetesClientException e) {
            throw fault("use the kubeconfig's certificates and keys", e);
        }
        try {
            version = call(
                    "reach the cluster at " + config.getMasterUrl().replaceFirst("//[^/]*@", "//"),
                    api -> api.getKubernetesVersion().getGitVersion());
        } catch (RuntimeFault e) {
            client.close();
            throw new RuntimeFault(e.reason() + "; check the context with: kubectl cluster-info", e);
        }
    }

    /** The current context of the kubeconfig, or inside a pod its service account. */
    static Config defaultConfig() {
        Config config;
        try {
            config = CredentialPlugin.configure().orElseGet(() -> Config.autoConfigure(null));
        } catch (CredentialPlugin.Failure e) {
            throw fault("log in to the cluster", e);
        } catch (Interruption e) {
            throw e;
        } catch (RuntimeException e) {
            // The cause is dropped, since the parser's message may quote a line that holds a credential.
            throw new RuntimeFault("the kubeconfig cannot be read; see what is wrong with: kubectl config view");
        }
        if (config.getCurrentContext() == null && config.getMasterUrl().startsWith(UNCONFIGURED)) {
            throw new RuntimeFault(
                    "no Kubernetes cluster is configured; point KUBECONFIG at a file with a current context");
        }
        return config;
    }

    boolean answers() {
        try {
            call("reach the cluster", KubernetesClient::getKubernetesVersion);
            return true;
        } catch (RuntimeFault e) {
            return false;
        }
    }

    String version() {
        return version;
    }

    String namespace() {
        return client.getNamespace();
    }

    /** Makes a call; {@code what} follows "cannot" in the message of its failure. */
    <T> T call(String what, Function<KubernetesClient, T> call) {
        return CallLog.call(LOG, Level.DEBUG, what, () -> {
            try {
                return call.apply(client);
            } catch (KubernetesClientException e) {
                throw Thread.interrupted() ? new Interruption() : fault(what, e);
            }
        });
    }

    static RuntimeFault fault(String what, Throwable failure) {
        String reason = reasonOf(failure);
        return new RuntimeFault("cannot " + what + ": " + reason + remedyFor(reason), failure);
    }

    /** Merges the fields that {@code changes} sets into an object or its subresource. */
    void patch(String what, Function<KubernetesClient, EditReplacePatchable<?>> target, HasMetadata changes) {
        patch(what, target, client.getKubernetesSerialization().asJson(changes));
    }

    void patch(String what, Function<KubernetesClient, EditReplacePatchable<?>> target, String json) {
        call(what, api -> target.apply(api).patch(PatchContext.of(PatchType.STRATEGIC_MERGE), json));
    }

    @Override
    public void close() {
        client.close();
    }

    private static void hideCredentials(Config config) {
        String basic =
                Base64.getEncoder().encodeToString((config.getUsername() + ":" + config.getPassword()).getBytes(UTF_8));
        Stream.of(
                        config.getOauthToken(),
                        config.getAutoOAuthToken(),
                        config.getPassword(),
                        basic,
                        config.getClientKeyData(),
                        config.getProxyPassword())
                .forEach(credential -> DiagnosticLog.hide(credential, "<kubeconfig credential>"));
    }

    /** The server's message if it answered, and otherwise the root cause. */
    private static String reasonOf(Throwable failure) {
        if (failure instanceof KubernetesClientException refusal
                && refusal.getStatus() != null
                && refusal.getStatus().getMessage() != null) {
            return refusal.getStatus().getMessage();
        }
        return failure.getCause() != null
                ? reasonOf(failure.getCause())
                : requireNonNullElse(failure.getMessage(), failure.toString());
    }

    private static String remedyFor(String reason) {
        if (reason.contains("violates PodSecurity") && reason.contains("hostPID")) {
            return "; a probe must see the node's processes and cgroups, so name a privileged namespace: for a run with --namespace, for a watch with --probe-namespace, or record the counters yourself and use --samples";
        }
        if (reason.contains("violates PodSecurity")) {
            return "; set target.user to the image's numeric uid:gid, other than root";
        }
        if (reason.contains("is forbidden: User ") && reason.contains("cannot create resource \"namespaces\"")) {
            return "; target.manifests needs an account that may make namespaces, and anything in them";
        }
        return reason.contains("is forbidden: User ") ? "; docker/role.yaml grants what a run needs" : "";
    }
}
