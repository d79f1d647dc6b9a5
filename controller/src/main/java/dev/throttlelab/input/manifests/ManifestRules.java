package dev.throttlelab.input.manifests;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds what in the manifests is cluster-wide, or would reach outside a namespace. Kinds and volumes pass only if known to be safe. */
final class ManifestRules {
    private static final Pattern CLUSTER_WIDE = Pattern.compile("Cluster.*|CustomResourceDefinition|PersistentVolume"
            + "|Namespace|Node|.*Class|.*WebhookConfiguration|.*AdmissionPolicy(Binding)?|APIService|CSIDriver");
    private static final Pattern ROUTING =
            Pattern.compile("Ingress.*|.*Route|Gateway|VirtualService|Endpoints|EndpointSlice");

    /** Annotations on which common add-ons publish a name, copy an object between namespaces, or take over an address. */
    private static final Pattern PUBLISHING = Pattern.compile("(external-dns\\.alpha\\.kubernetes\\.io|tailscale\\.com"
            + "|replicator\\.v1\\.mittwald\\.de|reflector\\.v1\\.k8s\\.emberstack\\.com|kubed\\.appscode\\.com)/.*"
            + "|consul\\.hashicorp\\.com/(connect-inject|service-sync)|service\\.cilium\\.io/global|cloud\\.google\\.com/neg"
            + "|cni\\.projectcalico\\.org/(ipAddrs.*|floatingIPs)");

    /** Those on which they give a pod a network that no NetworkPolicy covers, or credentials for what is outside. */
    private static final Pattern REACHING = Pattern.compile("k8s\\.v1\\.cni\\.cncf\\.io/networks"
            + "|v1\\.multus-cni\\.io/default-network|vault\\.hashicorp\\.com/agent-inject|iam\\.amazonaws\\.com/role");

    private static final String ALLOW = ", or allow it with target.reach_outside";

    private static final Set<String> OWN_VOLUMES = Set.of(
            "name",
            "emptyDir",
            "configMap",
            "secret",
            "projected",
            "downwardAPI",
            "persistentVolumeClaim",
            "ephemeral",
            "image");

    /** Those that the {@code baseline} Pod Security level lets a container add. */
    private static final Pattern USUAL_CAPABILITY = Pattern.compile("AUDIT_WRITE|CHOWN|DAC_OVERRIDE|FOWNER|FSETID|KILL"
            + "|MKNOD|NET_BIND_SERVICE|SETFCAP|SETGID|SETPCAP|SETUID|SYS_CHROOT");

    private final List<KubeObject> objects;
    private final boolean reachesOutside;
    private final Set<String> problems = new LinkedHashSet<>();

    private ManifestRules(List<KubeObject> objects, boolean reachesOutside) {
        this.objects = objects;
        this.reachesOutside = reachesOutside;
    }

    static List<String> refusals(List<KubeObject> all, boolean reachesOutside) {
        ManifestRules rules = new ManifestRules(
                all.stream().filter(object -> !object.isLeftOut()).toList(), reachesOutside);
        OutsideNames outside = new OutsideNames(all);
        Set<String> names = new HashSet<>();
        for (KubeObject object : rules.objects) {
            if (!object.isKnown()) {
                rules.refuse(object, whyNot(object.kind()) + "; leave it out");
                continue;
            }
            if (!names.add(object.keepsRunning() ? object.name() : object.toString())) {
                rules.refuse(
                        object, "has the name of another, and all go in one namespace; rename one, or leave it out");
            }
            rules.check(object);
            outside.namedIn(object)
                    .forEach(field -> rules.refuseReach(
                            object,
                            "names an address outside its namespace in " + field
                                    + ", and the load would reach what runs there;"
                                    + " use a Service's short name, or render for the namespace "
                                    + KubeObject.ANY_NAMESPACE + ", which stands for the run's own"));
        }
        return List.copyOf(rules.problems);
    }

    private static String whyNot(String kind) {
        if (CLUSTER_WIDE.matcher(kind).matches()) {
            return "is cluster-wide";
        }
        if (ROUTING.matcher(kind).matches()) {
            return "would route traffic into or out of the namespace";
        }
        return kind.equals("DaemonSet")
                ? "would run on every node of the cluster"
                : "is of a kind that may act outside its namespace";
    }

    private void check(KubeObject object) {
        // Its own, and those of its templates for pods and claims.
        object.json().findValues("metadata").stream()
                .flatMap(metadata -> metadata.path("annotations").propertyStream())
                .filter(annotation -> !annotation.getValue().asText().equals("false"))
                .forEach(annotation -> checkAnnotation(object, annotation.getKey()));
        if (object.kind().equals("Service")) {
            checkService(object, object.json().path("spec"));
        }
        for (JsonNode subject : object.json().path("subjects")) {
            boolean own = subject.path("namespace").asText(object.namespace()).equals(object.namespace())
                    || objects.stream().anyMatch(other -> isAccount(other, subject));
            if (!own || !subject.path("kind").asText().equals("ServiceAccount")) {
                refuse(
                        object,
                        "gives rights to " + subject.path("name").asText()
                                + ", which is outside the namespace; remove that subject");
            }
        }
        for (JsonNode claim : object.claims()) {
            Stream.of("volumeName", "selector", "dataSource", "dataSourceRef")
                    .filter(field -> !claim.path("spec").path(field).isEmpty()
                            || !claim.path("spec").path(field).asText("").isEmpty())
                    .forEach(field -> refuse(
                            object,
                            "asks for data that exists already, with " + field
                                    + "; remove that, to start with an empty volume"));
        }
        checkPod(object, object.pod().path("spec"));
        object.containers().forEach(container -> checkContainer(object, container));
    }

    private void checkAnnotation(KubeObject object, String name) {
        String why = "has the annotation " + name + ", which acts outside the namespace; remove it";
        if (PUBLISHING.matcher(name).matches()) {
            refuse(object, why);
        } else if (REACHING.matcher(name).matches()) {
            refuseReach(object, why);
        }
    }

    private static boolean isAccount(KubeObject object, JsonNode subject) {
        return object.kind().equals("ServiceAccount")
                && object.name().equals(subject.path("name").asText());
    }

    private void checkService(KubeObject service, JsonNode spec) {
        String type = spec.path("type").asText("");
        String why = "is of type " + type + ", which reaches outside the namespace; ";
        if (type.equals("ExternalName")) {
            refuseReach(service, why + "run that service in the manifests");
        } else if (!type.isEmpty() && !type.equals("ClusterIP")) {
            refuse(service, why + "make it ClusterIP");
        }
        if (!spec.path("externalIPs").isEmpty()) {
            refuse(service, "has externalIPs, whose traffic it would take; remove them");
        }
    }

    private void checkPod(KubeObject object, JsonNode spec) {
        Stream.of("hostNetwork", "hostPID", "hostIPC")
                .filter(field -> spec.path(field).asBoolean())
                .forEach(field -> refuse(object, "has " + field + ", which reaches into the node; remove it"));
        for (JsonNode alias : spec.path("hostAliases")) {
            if (!alias.path("ip").asText().matches("127\\..*|::1")) {
                refuseReach(object, "has hostAliases for an address outside its pod; remove them");
            }
        }
        for (JsonNode volume : spec.path("volumes")) {
            volume.forEachEntry((source, settings) -> {
                if (!OWN_VOLUMES.contains(source) && !settings.isNull()) {
                    refuse(
                            object,
                            "mounts the " + source + " volume "
                                    + volume.path("name").asText()
                                    + ", whose data is not the run's own; use emptyDir or a PersistentVolumeClaim");
                }
            });
            String claim = volume.at("/persistentVolumeClaim/claimName").asText("");
            if (!claim.isEmpty()
                    && objects.stream().noneMatch(other -> other.toString().equals("PersistentVolumeClaim " + claim))) {
                refuse(object, "mounts the claim " + claim + ", which the files do not make; add it, or use emptyDir");
            }
        }
    }

    private void checkContainer(KubeObject object, JsonNode container) {
        String its =
                " in the container " + container.path("name").asText() + ", which reaches into the node; remove it";
        if (container.at("/securityContext/privileged").asBoolean()) {
            refuse(object, "has privileged" + its);
        }
        for (JsonNode capability : container.at("/securityContext/capabilities/add")) {
            if (!USUAL_CAPABILITY.matcher(capability.asText()).matches()) {
                refuse(object, "has the capability " + capability.asText() + its);
            }
        }
        if (container
                .path("ports")
                .valueStream()
                .anyMatch(port -> port.path("hostPort").asInt() != 0)) {
            refuse(object, "has a hostPort" + its);
        }
    }

    private void refuseReach(KubeObject object, String why) {
        if (!reachesOutside) {
            refuse(object, why + ALLOW);
        }
    }

    private void refuse(KubeObject object, String why) {
        problems.add(object + " " + why);
    }
}
