package dev.throttlelab.runtime.kubernetes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.input.manifests.KubeObject;
import dev.throttlelab.input.manifests.ManifestSet;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.ClusterSettings;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.WorkloadContainer;
import dev.throttlelab.runtime.RuntimeFault;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** Makes the run's copy of the user's manifests: for its own namespace, and under a cell's limits. It calls no cluster. */
record OwnManifests(Cell cell, ClusterSettings cluster) {
    /** An annotation on each pod that keeps running, with the name of its workload. */
    static final String WORKLOAD = "dev.throttlelab/workload";

    private static final ObjectMapper JSON = new ObjectMapper();

    /** An object as the API server takes it. */
    record Request(KubeObject object, String path, String body) {
        /** Leaves out the body, which may hold secrets. */
        @Override
        public String toString() {
            return object.toString();
        }
    }

    static WorkloadContainer containerOf(Service service) {
        return ((Target.Manifests) service.source()).container();
    }

    /** Those of the files that a start applies, as they are written. */
    List<KubeObject> applied() {
        return written().stream().filter(object -> !object.isLeftOut()).toList();
    }

    /**
     * What a pod needs comes before the pods. They keep off the drivers' nodes if they can.
     *
     * @param pairedIn the run, if this copy is one side of its gate
     */
    List<Request> requests(String namespace, List<String> driverNodes, @Nullable String pairedIn) {
        return applied().stream()
                .sorted(Comparator.comparing(object -> !object.pod().isMissingNode()))
                .map(object -> {
                    try {
                        detach(object, namespace);
                        if (object.pod() instanceof ObjectNode pod) {
                            place(object, pod, driverNodes);
                            limit(object, pod);
                            if (pairedIn != null && object.keepsRunning()) {
                                pair(object, pod, pairedIn);
                            }
                        }
                    } catch (UnsupportedOperationException | ClassCastException e) {
                        throw new RuntimeFault("the " + object
                                + " has a field of the wrong type; find it with: kubectl apply --dry-run=server");
                    }
                    String body = object.json().toString().replace(KubeObject.ANY_NAMESPACE, namespace);
                    return new Request(object, object.collection(namespace), body);
                })
                .toList();
    }

    /** How the copy differs from the files in what may matter, as clauses that complete "The stack ran". */
    List<String> departures() {
        List<String> clauses = new ArrayList<>();
        for (KubeObject object : written()) {
            JsonNode spec = object.pod().path("spec");
            if (object.isLeftOut()) {
                clauses.add("without the " + object);
            }
            if (!spec.path("priorityClassName").asText("").isEmpty()) {
                clauses.add("without the priority of " + object.name() + ", so that it could evict no other pod");
            }
            if (!spec.path("resources").isEmpty() && servicesOf(object).size() > 1) {
                clauses.add("with the pod-level limits of " + object.name() + " on each of its containers, not shared");
            }
        }
        return clauses;
    }

    /** The CPU limit and request of a container, as a start or a resize sets them. */
    static void setCpu(ObjectNode container, Service service) {
        CpuLimit limit = service.limits().cpus();
        CpuLimit request = service.requestOrLimit();
        set(container, "limits", "cpu", limit == null ? null : limit.millicores() + "m");
        set(container, "requests", "cpu", request == null ? null : request.millicores() + "m");
    }

    private List<KubeObject> written() {
        return new ManifestSet(((Target.Manifests) cell.target()).model()).objects();
    }

    private List<Service> servicesOf(KubeObject object) {
        return cell.services().stream()
                .filter(service ->
                        object.keepsRunning() && containerOf(service).workload().equals(object.name()))
                .toList();
    }

    /** Cuts an object's ties to where it came from, which an export from a cluster has too. */
    private static void detach(KubeObject object, String namespace) {
        ObjectNode json = object.json();
        json.remove("status");
        json.withObject("/metadata").retain("name", "labels", "annotations").put("namespace", namespace);
        json.at("/spec/volumeClaimTemplates")
                .forEach(claim -> claim.withObject("/metadata").remove("namespace"));
        json.path("subjects").forEach(subject -> ((ObjectNode) subject).put("namespace", namespace));
        if (object.kind().equals("Service")
                && !json.at("/spec/clusterIP").asText().equals("None")) {
            json.withObject("/spec").remove(Set.of("clusterIP", "clusterIPs"));
        }
        if (object.isJob()) {
            // A start waits to see that it has succeeded.
            json.withObject("/spec").remove("ttlSecondsAfterFinished");
        }
        if (object.kind().equals("Secret") && json.path("data") instanceof ObjectNode data) {
            data.properties().forEach(entry -> {
                String bytes = new String(object.secretBytes(entry.getKey()), ISO_8859_1);
                byte[] own = bytes.replace(KubeObject.ANY_NAMESPACE, namespace).getBytes(ISO_8859_1);
                entry.setValue(data.textNode(Base64.getEncoder().encodeToString(own)));
            });
        }
    }

    private void place(KubeObject object, ObjectNode pod, List<String> driverNodes) {
        PodSpecs.STAY_PUT.forEach(pod.withObject("/metadata/annotations")::put);
        ObjectNode spec = pod.withObject("/spec").put("terminationGracePeriodSeconds", 1);
        spec.remove(Set.of("priorityClassName", "priority"));
        cluster.nodeSelector()
                .forEach((label, value) -> spec.withObject("/nodeSelector").put(label, value));
        cluster.tolerations()
                .forEach(toleration -> spec.withArray("/tolerations").add(JSON.<JsonNode>valueToTree(toleration)));
        spec.withArray("/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution")
                .add(JSON.<JsonNode>valueToTree(PodAffinities.awayFrom(driverNodes)));
        ClusterSettings.PullPolicy pull = cluster.pullPolicy();
        if (pull != null) {
            object.containers().forEach(container -> ((ObjectNode) container).put("imagePullPolicy", pull.word()));
        }
    }

    /** Puts every pod of a workload on one node with those of the other version, which rules that spread them would forbid. */
    private static void pair(KubeObject object, ObjectNode pod, String run) {
        // A workload's name may be longer than a label.
        String place = DigestUtils.sha256Hex(object.name()).substring(0, 16);
        pod.withObject("/metadata/labels").put(ClusterResources.PLACE, place);
        ObjectNode spec = pod.withObject("/spec");
        spec.remove("topologySpreadConstraints");
        spec.withObject("/affinity").remove("podAntiAffinity");
        spec.withArray("/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution")
                .add(JSON.<JsonNode>valueToTree(PodAffinities.inPlace(run, place)));
    }

    private void limit(KubeObject object, ObjectNode pod) {
        for (Service service : servicesOf(object)) {
            WorkloadContainer place = containerOf(service);
            pod.withObject("/metadata/annotations").put(WORKLOAD, object.name());
            if (!object.kind().equals("Pod")) {
                object.json().withObject("/spec").put("replicas", service.replicas());
            }
            // Throttling by a pod's quota shows in no container's counters, and such a pod cannot be resized.
            pod.withObject("/spec").remove("resources");
            ObjectNode container = (ObjectNode) object.containers()
                    .filter(each -> each.path("name").asText().equals(place.name()))
                    .findFirst()
                    .orElseThrow();
            container.remove("resizePolicy");
            if (cell.isProfiled()) {
                ManifestFlags.addTo(container, pod.withObject("/spec"));
            }
            setCpu(container, service);
            setMemory(container, service);
        }
    }

    private static void setMemory(ObjectNode container, Service service) {
        WorkloadContainer place = containerOf(service);
        Long bytes = service.limits().memoryBytes();
        if (place.podResources() || !Objects.equals(bytes, service.today().memoryBytes())) {
            set(container, "requests", "memory", Objects.toString(place.memoryRequestUnder(bytes), null));
            set(container, "limits", "memory", Objects.toString(bytes, null));
        }
    }

    private static void set(ObjectNode container, String part, String resource, @Nullable String amount) {
        ObjectNode amounts = container.withObject("/resources/" + part);
        if (amount == null) {
            amounts.remove(resource);
        } else {
            amounts.put(resource, amount);
        }
    }
}
