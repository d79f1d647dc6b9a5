package dev.throttlelab.input.manifests;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.plan.BadPlanException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** One object of the manifests. Its JSON may hold secrets. */
public record KubeObject(ObjectNode json) {
    /** The namespace to render manifests for. Wherever they hold this word, a start puts its own namespace. */
    public static final String ANY_NAMESPACE = "throttlelab-run";

    private static final Set<String> KEEP_RUNNING =
            Set.of("/Pod", "/ReplicationController", "apps/Deployment", "apps/StatefulSet", "apps/ReplicaSet");

    /** What is known to act inside its namespace alone, besides workloads. */
    private static final Set<String> SUPPORTING = Set.of(
            "/ConfigMap",
            "/Secret",
            "/Service",
            "/ServiceAccount",
            "/PersistentVolumeClaim",
            "/LimitRange",
            "policy/PodDisruptionBudget",
            "rbac.authorization.k8s.io/Role",
            "rbac.authorization.k8s.io/RoleBinding");

    /** These would change replicas, limits or the work in the middle of a window, keep the drivers out, or refuse a generous limit. */
    private static final Set<String> LEFT_OUT = Set.of(
            "HorizontalPodAutoscaler",
            "VerticalPodAutoscaler",
            "ScaledObject",
            "CronJob",
            "NetworkPolicy",
            "ResourceQuota");

    public String apiVersion() {
        return json.path("apiVersion").asText();
    }

    public String kind() {
        return json.path("kind").asText();
    }

    public String name() {
        return json.at("/metadata/name").asText();
    }

    /** Empty if the files name none. */
    public String namespace() {
        return json.at("/metadata/namespace").asText("");
    }

    /** Where the API server takes objects of its kind. Holds for the kinds that are applied. */
    public String collection(String namespace) {
        return (apiVersion().contains("/") ? "/apis/" : "/api/") + apiVersion() + "/namespaces/" + namespace + "/"
                + kind().toLowerCase(Locale.ROOT) + "s";
    }

    public boolean keepsRunning() {
        return KEEP_RUNNING.contains(type());
    }

    public boolean isJob() {
        return type().equals("batch/Job");
    }

    boolean isKnown() {
        return keepsRunning() || isJob() || SUPPORTING.contains(type());
    }

    public boolean isLeftOut() {
        return LEFT_OUT.contains(kind());
    }

    /** False for Helm's tests, and for its hooks of an upgrade, a rollback or a removal. */
    boolean isInstalled() {
        return json.at("/metadata/annotations/helm.sh~1hook").asText("install").contains("install");
    }

    /** Helm waits for a hook's pod to end, as it does for a Job, so that is what it becomes. */
    ObjectNode asInstalled() {
        if (!kind().equals("Pod")
                || json.at("/metadata/annotations/helm.sh~1hook").isMissingNode()
                || !json.at("/spec/restartPolicy").asText().matches("Never|OnFailure")) {
            return json;
        }
        ObjectNode job = json.objectNode().put("apiVersion", "batch/v1").put("kind", "Job");
        job.set("metadata", json.get("metadata"));
        ObjectNode pod = json.deepCopy().retain("metadata", "spec");
        pod.withObject("/metadata").retain("labels", "annotations");
        ObjectNode spec = job.putObject("spec");
        if (json.at("/spec/restartPolicy").asText().equals("Never")) {
            spec.put("backoffLimit", 0);
        }
        spec.set("template", pod);
        return job;
    }

    /** What holds its pods' metadata and spec; missing if it runs none. */
    public JsonNode pod() {
        if (kind().equals("Pod")) {
            return json;
        }
        return keepsRunning() || isJob() ? json.at("/spec/template") : MissingNode.getInstance();
    }

    /** Those of its pods, the init containers last. */
    public Stream<JsonNode> containers() {
        return Stream.of("containers", "initContainers")
                .flatMap(list -> pod().path("spec").path(list).valueStream());
    }

    /** The spec of each PersistentVolumeClaim that it is, or has made. */
    public List<JsonNode> claims() {
        if (kind().equals("PersistentVolumeClaim")) {
            return List.of(json);
        }
        return Stream.concat(
                        json.at("/spec/volumeClaimTemplates").valueStream(),
                        pod().at("/spec/volumes")
                                .valueStream()
                                .map(volume -> volume.at("/ephemeral/volumeClaimTemplate")))
                .filter(JsonNode::isObject)
                .toList();
    }

    /** A Secret's values as text, by key; empty for any other kind. */
    Map<String, String> secretValues() {
        Map<String, String> values = new LinkedHashMap<>();
        if (kind().equals("Secret")) {
            json.path("data").forEachEntry((key, value) -> values.put(key, new String(secretBytes(key), UTF_8)));
            json.path("stringData").forEachEntry((key, value) -> values.put(key, value.asText("")));
        }
        return values;
    }

    /** One entry of a Secret's {@code data}. */
    public byte[] secretBytes(String key) {
        try {
            return Base64.getDecoder()
                    .decode(json.path("data").path(key).asText("").replaceAll("[\\r\\n]", ""));
        } catch (IllegalArgumentException e) {
            throw new BadPlanException(this + ": data." + key + " is not base64; encode it, or put it in stringData");
        }
    }

    @Override
    public String toString() {
        return kind() + " " + name();
    }

    private String type() {
        return apiVersion().substring(0, Math.max(0, apiVersion().indexOf('/'))) + "/" + kind();
    }
}
