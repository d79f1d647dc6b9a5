package dev.throttlelab.input.manifests;

import static org.apache.commons.lang3.ObjectUtils.firstNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.StackService;
import dev.throttlelab.plan.WorkloadContainer;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** Finds the containers that keep running, with the replicas, limits and ports that a cluster would give them. */
final class Workloads {
    record Member(StackService service, WorkloadContainer container) {}

    private final List<KubeObject> objects;
    private final KubeObject workload;
    private final JsonNode spec;

    /** Its containers and native sidecars. */
    private final List<JsonNode> running;

    private Workloads(List<KubeObject> objects, KubeObject workload) {
        this.objects = objects;
        this.workload = workload;
        this.spec = workload.pod().path("spec");
        this.running = Stream.concat(
                        spec.path("containers").valueStream(),
                        spec.path("initContainers")
                                .valueStream()
                                .filter(init ->
                                        init.path("restartPolicy").asText().equals("Always")))
                .toList();
    }

    static List<Member> of(List<KubeObject> objects) {
        return objects.stream()
                .filter(KubeObject::keepsRunning)
                .flatMap(workload -> new Workloads(objects, workload).members().stream())
                .filter(member -> member.service().replicas() > 0)
                .toList();
    }

    private List<Member> members() {
        if (!spec.path("containers").isArray()
                || spec.path("containers").isEmpty()
                || !running.stream()
                        .allMatch(container -> container.path("name").isTextual())) {
            throw new BadPlanException(workload + " has no containers, or one without a name; if it is a patch,"
                    + " render the whole with kubectl kustomize, and name the result");
        }
        String main = mainContainer();
        List<Member> members = new ArrayList<>();
        for (JsonNode container : running) {
            String name = container.path("name").asText();
            List<Integer> published = published(container, name.equals(main));
            StackService service = new StackService(
                    name.equals(main) ? workload.name() : workload.name() + "/" + name,
                    replicas(),
                    limits(container),
                    Stream.concat(published.stream(), ports(container).map(Workloads::number))
                            .distinct()
                            .toList(),
                    published);
            boolean init = members.size() >= spec.path("containers").size();
            WorkloadContainer place = new WorkloadContainer(
                    workload.apiVersion(),
                    workload.kind(),
                    workload.namespace().isEmpty() ? null : workload.namespace(),
                    workload.name(),
                    name,
                    init,
                    names(init ? "initContainers" : "containers"),
                    !spec.path("resources").isEmpty(),
                    memoryRequest(container),
                    cpus(range("/min/cpu")),
                    cpus(maxCpus(service.today())),
                    scalesOnCpu());
            members.add(new Member(service, place));
        }
        return members;
    }

    /** The one that the pod names as its default, or the one named like the workload, or the first. */
    private String mainContainer() {
        List<String> names = names("containers");
        String named = workload.pod()
                .at("/metadata/annotations/kubectl.kubernetes.io~1default-container")
                .asText();
        return Stream.of(named, workload.name())
                .filter(names::contains)
                .findFirst()
                .orElse(names.get(0));
    }

    private List<String> names(String list) {
        return spec.path(list)
                .valueStream()
                .map(container -> container.path("name").asText())
                .toList();
    }

    /** The specs of the autoscalers of these kinds that set its replicas. */
    private Stream<JsonNode> scalers(String... kinds) {
        return objects.stream()
                .filter(object -> Set.of(kinds).contains(object.kind()))
                .map(scaler -> scaler.json().path("spec"))
                .filter(scaler -> scaler.at("/scaleTargetRef/name").asText().equals(workload.name()));
    }

    /** That is also what an autoscaler without metrics does. */
    private boolean scalesOnCpu() {
        return scalers("HorizontalPodAutoscaler")
                .map(scaler -> scaler.path("metrics"))
                .anyMatch(metrics -> metrics.isEmpty()
                        || metrics.findParents("target").stream()
                                .anyMatch(metric -> metric.path("name").asText().equals("cpu")
                                        && metric.path("target").has("averageUtilization")));
    }

    /** An autoscaler would at once bring them into its range. */
    private int replicas() {
        int written = workload.json().at("/spec/replicas").asInt(1);
        return scalers("HorizontalPodAutoscaler", "ScaledObject")
                .filter(scaler -> written > 0)
                .map(scaler -> Math.min(
                        Math.max(
                                written,
                                scaler.path("minReplicas")
                                        .asInt(scaler.path("minReplicaCount").asInt(1))),
                        scaler.path("maxReplicas")
                                .asInt(scaler.path("maxReplicaCount").asInt(Integer.MAX_VALUE))))
                .findFirst()
                .orElse(written);
    }

    /** A request that equals the limit is left out, and so falls with the limit, which keeps a Guaranteed pod in its class. */
    private Limits limits(JsonNode container) {
        Long cpus = limit(container, "cpu");
        Long podRequest = firstNonNull(amount(spec, "/resources/requests/cpu"), amount(spec, "/resources/limits/cpu"));
        Long request = firstNonNull(
                amount(container, "/resources/requests/cpu"),
                amount(container, "/resources/limits/cpu"),
                range("/defaultRequest/cpu", "/default/cpu", "/max/cpu", "/min/cpu"),
                podRequest == null ? null : Math.max(1, podRequest / running.size()));
        return new Limits(
                cpus(cpus),
                null,
                Limits.DEFAULT_PERIOD,
                null,
                limit(container, "memory"),
                request == null || request.equals(cpus) ? null : new CpuLimit(request),
                null);
    }

    private @Nullable Long memoryRequest(JsonNode container) {
        boolean ofPod = !spec.path("resources").isEmpty() && amount(container, "/resources/limits/memory") == null;
        return firstNonNull(amount(container, "/resources/requests/memory"), ofPod ? Long.valueOf(0) : null);
    }

    /** A LimitRange bounds a limit by itself, and as a multiple of the request. */
    private @Nullable Long maxCpus(Limits today) {
        Long ratio = range("/maxLimitRequestRatio/cpu");
        CpuLimit request = firstNonNull(today.request(), today.cpus());
        return ObjectUtils.min(
                range("/max/cpu"), ratio == null || request == null ? null : ratio * request.millicores() / 1000);
    }

    private static @Nullable CpuLimit cpus(@Nullable Long millicores) {
        return millicores == null ? null : new CpuLimit(millicores);
    }

    /** The kubelet gives a container without a limit that of its pod. A limit of 0 is none. */
    private @Nullable Long limit(JsonNode container, String resource) {
        Long limit = firstNonNull(
                amount(container, "/resources/limits/" + resource),
                range("/default/" + resource, "/max/" + resource),
                amount(spec, "/resources/limits/" + resource));
        return limit == null || limit == 0 ? null : limit;
    }

    /** The first of these that a LimitRange sets for containers. */
    private @Nullable Long range(String... fields) {
        return objects.stream()
                .filter(object -> object.kind().equals("LimitRange"))
                .flatMap(range -> range.json().at("/spec/limits").valueStream())
                .filter(item -> item.path("type").asText().equals("Container"))
                .flatMap(item -> Stream.of(fields).map(field -> amount(item, field)))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** In millicores or in bytes, rounded up as the API server does. */
    private @Nullable Long amount(JsonNode parent, String field) {
        JsonNode value = parent.at(field);
        if (value.isMissingNode() || value.isNull()) {
            return null;
        }
        try {
            BigDecimal amount =
                    value.isNumber() ? value.decimalValue() : new Quantity(value.asText()).getNumericalAmount();
            if (amount.signum() < 0) {
                throw new ArithmeticException("negative");
            }
            return amount.movePointRight(field.endsWith("cpu") ? 3 : 0)
                    .setScale(0, RoundingMode.CEILING)
                    .longValueExact();
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new BadPlanException(workload + ": " + field.substring(1).replace('/', '.') + " is " + value
                    + ", which is no quantity such as 500m or 1Gi");
        }
    }

    /** The ports to which a Service sends traffic. One that no container declares is taken for the main one's. */
    private List<Integer> published(JsonNode container, boolean main) {
        JsonNode labels = workload.pod().at("/metadata/labels");
        return objects.stream()
                .filter(object -> object.kind().equals("Service"))
                .map(service -> service.json().path("spec"))
                .filter(service -> !service.path("selector").isEmpty()
                        && service.path("selector")
                                .propertyStream()
                                .allMatch(label -> label.getValue().equals(labels.get(label.getKey()))))
                .flatMap(Workloads::ports)
                .map(port -> port.hasNonNull("targetPort") ? port.path("targetPort") : port.path("port"))
                .flatMap(wanted -> declared(container, wanted)
                        .or(() -> Optional.of(wanted.asInt())
                                .filter(number -> main
                                        && number > 0
                                        && running.stream()
                                                .allMatch(any ->
                                                        declared(any, wanted).isEmpty())))
                        .stream())
                .distinct()
                .toList();
    }

    private static Optional<Integer> declared(JsonNode container, JsonNode wanted) {
        return ports(container)
                .filter(port -> wanted.equals(port.path("name")) || wanted.equals(port.path("containerPort")))
                .map(Workloads::number)
                .findFirst();
    }

    private static Stream<JsonNode> ports(JsonNode owner) {
        return owner.path("ports")
                .valueStream()
                .filter(port -> port.path("protocol").asText("TCP").equals("TCP"));
    }

    private static int number(JsonNode port) {
        return port.path("containerPort").asInt();
    }
}
