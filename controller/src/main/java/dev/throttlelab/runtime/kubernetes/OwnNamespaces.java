package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.OwnerProcess;
import dev.throttlelab.runtime.RuntimeFault;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPort;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The namespaces that runs make for manifests, one for each start. No Job can own one, so a killed run's stays until it is cleaned. */
final class OwnNamespaces {
    /** A label with the namespace of the run's drivers. */
    private static final String HOME = "dev.throttlelab/home";

    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);
    private static final IntOrString DNS = new IntOrString(53);

    private OwnNamespaces() {}

    /** Makes one in which the cluster itself keeps pods from the node. */
    static void create(ApiServer api, ObjectMeta metadata) {
        String name = metadata.getName();
        Namespace namespace = new NamespaceBuilder()
                .withNewMetadataLike(metadata)
                .addToLabels(HOME, api.namespace())
                .addToLabels("pod-security.kubernetes.io/enforce", "baseline")
                .endMetadata()
                .build();
        api.call("create a namespace", client -> client.resource(namespace).create());
        // No pod is admitted until the cluster has made this account.
        if (!Interruption.poll(
                TIMEOUT,
                POLL_INTERVAL,
                () -> api.call(
                        "read the default account",
                        client -> client.serviceAccounts()
                                        .inNamespace(name)
                                        .withName("default")
                                        .get()
                                != null))) {
            throw new RuntimeFault("the cluster gave the namespace " + name + " no default service account");
        }
    }

    /** Has the cluster keep its pods from every address outside it but DNS. */
    static void fence(ApiServer api, String name) {
        NetworkPolicy fence = new NetworkPolicyBuilder()
                .withNewMetadata()
                .withName("throttlelab")
                .withNamespace(name)
                .endMetadata()
                .withNewSpec()
                .withPodSelector(new LabelSelector())
                .withPolicyTypes("Egress")
                .addNewEgress()
                .withTo(new NetworkPolicyPeer(null, null, new LabelSelector()))
                .endEgress()
                .addNewEgress()
                .withPorts(new NetworkPolicyPort(null, DNS, "UDP"), new NetworkPolicyPort(null, DNS, "TCP"))
                .endEgress()
                .endSpec()
                .build();
        api.call("create a network policy", client -> client.resource(fence).create());
    }

    /** Deletes one with all that it holds, without waiting. It need not exist. */
    static void remove(ApiServer api, String name) {
        api.call(
                "remove the namespace " + name,
                client -> client.namespaces().withName(name).delete());
    }

    /** Removes those of a run, and waits until they have gone. */
    static void removeOwn(ApiServer api, String run) {
        removeAll(api, list(api, ClusterResources.RUN + "=" + run));
    }

    /** Removes those whose controller is dead. One on another machine is taken for dead once its run has no Job. */
    static List<String> removeOrphans(ApiServer api) {
        List<Namespace> orphans = list(api, ClusterResources.RUN + "," + HOME).stream()
                .filter(namespace -> {
                    Map<String, String> labels = namespace.getMetadata().getLabels();
                    boolean abandoned = api.namespace().equals(labels.get(HOME))
                            && api.call(
                                    "list jobs",
                                    client -> client.resources(Job.class)
                                            .withLabel(ClusterResources.RUN, labels.get(ClusterResources.RUN))
                                            .list()
                                            .getItems()
                                            .isEmpty());
                    return OwnerProcess.isDead(labels.getOrDefault(ClusterResources.OWNER, ""), abandoned);
                })
                .toList();
        removeAll(api, orphans);
        return orphans.stream()
                .map(namespace -> "namespace " + namespace.getMetadata().getName() + ", with all that it held")
                .toList();
    }

    private static void removeAll(ApiServer api, List<Namespace> namespaces) {
        List<String> names = namespaces.stream()
                .map(namespace -> namespace.getMetadata().getName())
                .toList();
        names.forEach(name -> remove(api, name));
        for (String name : names) {
            if (!Interruption.poll(
                    TIMEOUT,
                    POLL_INTERVAL,
                    () -> api.call(
                            "read the namespace " + name,
                            client -> client.namespaces().withName(name).get() == null))) {
                throw new RuntimeFault("the namespace " + name + " is still terminating");
            }
        }
    }

    /** An account that may not list namespaces runs no manifests, and so has none. */
    private static List<Namespace> list(ApiServer api, String selector) {
        return api.call("list namespaces", client -> {
            try {
                return client.namespaces().withLabelSelector(selector).list().getItems();
            } catch (KubernetesClientException e) {
                if (e.getCode() != HttpURLConnection.HTTP_FORBIDDEN) {
                    throw e;
                }
                return List.of();
            }
        });
    }
}
