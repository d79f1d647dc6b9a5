package dev.throttlelab.runtime.kubernetes;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.ReadinessCheck;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.input.manifests.KubeObject;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.WorkloadContainer;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.kubernetes.StackPods.Running;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobCondition;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One start of the user's manifests, in a namespace of its own. The drivers and probes stay outside it. */
final class ManifestsDeployment implements Deployment {
    private static final Duration START_POLL_INTERVAL = Duration.ofMillis(500);

    /** Time enough for a volume to be made, or for a terminating pod to make room. */
    private static final Duration SCHEDULING_TIMEOUT = Duration.ofMinutes(1);

    private final KubernetesRuntime kubernetes;
    private final ApiServer api;
    private final Slot slot;
    private final Target.Manifests target;
    private final List<AgentJob> drivers;
    private Cell cell;
    private List<Running> running = List.of();
    private @Nullable String namespace;
    private @Nullable StackPods pods;

    ManifestsDeployment(KubernetesRuntime kubernetes, ApiServer api, Cell cell, Slot slot) {
        this.kubernetes = kubernetes;
        this.api = api;
        this.cell = cell;
        this.slot = slot;
        this.target = (Target.Manifests) cell.target();
        this.drivers = kubernetes.driversFor(cell, slot);
    }

    @Override
    public List<AgentClient> drivers() {
        return drivers.stream().map(driver -> driver.pod().agent()).toList();
    }

    @Override
    public Stream<Replica> startTargets() {
        OwnManifests manifests = new OwnManifests(cell, kubernetes.cluster);
        // A volume may have come free since the run began.
        List<String> refusals = StorageCheck.refusals(api, manifests.applied());
        if (!refusals.isEmpty()) {
            throw new RuntimeFault(refusals.get(0));
        }
        ObjectMeta metadata = kubernetes.resources.next("stack");
        String own = metadata.getName();
        namespace = own;
        OwnNamespaces.create(api, metadata);
        if (!target.reachesOutside()) {
            OwnNamespaces.fence(api, own);
        }
        StackPods started = new StackPods(api, own);
        pods = started;
        List<String> driverNodes =
                drivers().stream().map(agent -> requireNonNull(agent.node())).toList();
        Map<Boolean, List<OwnManifests.Request>> hasPods =
                manifests.requests(own, driverNodes, slot.paired() ? kubernetes.session.id() : null).stream()
                        .collect(Collectors.partitioningBy(
                                request -> !request.object().pod().isMissingNode()));
        List<OwnManifests.Request> workloads = requireNonNull(hasPods.get(true));
        requireNonNull(hasPods.get(false)).forEach(request -> apply(request, own));
        if (cell.isProfiled()) {
            storeImageVariables(workloads, own);
        }
        long startedNanos = System.nanoTime();
        workloads.forEach(request -> apply(request, own));
        awaitReady(started, own, startedNanos);
        running.forEach(each -> StackPods.checkAdmitted(each, cell.services()));

        Map<String, AgentClient> probes = new HashMap<>();
        Duration lifetime = KubernetesDeployment.lifetime(cell);
        return running.stream().map(each -> {
            String node = each.pod().getSpec().getNodeName();
            return new Replica(
                    each.service().name(),
                    each.pod().getStatus().getPodIP(),
                    target.port(),
                    NodeProbes.handle(
                            probes.computeIfAbsent(node, name -> kubernetes.probes.on(name, lifetime)),
                            each.container()),
                    startedNanos,
                    node,
                    new PodState(each.pod(), false).imageDigest(each.container().getName()));
        });
    }

    @Override
    public void setLimits(String name, Limits next) {
        Limits before = cell.service(name).limits();
        if (next.equals(before)) {
            return;
        }
        CpuLimit cpus = UnsupportedPodSettings.requireResize(name, before, next);
        Cell changed = cell.withLimits(name, next);
        resize(changed.service(name), cpus, container -> OwnManifests.setCpu(container, changed.service(name)));
        cell = changed;
    }

    /** A pod's limit cannot be removed. Its request stays, since the node may have no room for more. */
    @Override
    public void liftQuota(Service service, CpuLimit wholeMachine) {
        resizeLimit(service, wholeMachine);
    }

    @Override
    public void restoreQuota(Service service) {
        resizeLimit(service, requireNonNull(service.limits().cpus()));
    }

    private void resizeLimit(Service service, CpuLimit cpus) {
        resize(
                service,
                cpus,
                container -> container.withObject("/resources/limits").put("cpu", cpus.millicores() + "m"));
    }

    /** Patches the service's container in each of its pods, and waits until they run under that limit. */
    private void resize(Service service, CpuLimit cpus, Consumer<ObjectNode> change) {
        String name = service.name();
        WorkloadContainer place = OwnManifests.containerOf(service);
        ObjectNode patch = JsonNodeFactory.instance.objectNode();
        change.accept(patch.withArray("/spec/" + place.list()).addObject().put("name", place.name()));
        List<Running> copies = running.stream()
                .filter(each -> each.service().name().equals(name))
                .toList();
        copies.forEach(each -> api.patch(
                "resize " + name,
                client -> client.pods().resource(each.pod()).subresource("resize"),
                patch.toString()));
        StackPods started = requireNonNull(pods);
        copies.forEach(each -> ManagedPod.awaitCpuLimit(name, each.container().getName(), cpus, () -> {
            checkAlive();
            return started.now(each);
        }));
    }

    @Override
    public Replica.ProbeHandle profiler(Replica replica) {
        return replica.seenBy(profilerOn(requireNonNull(replica.node())));
    }

    @Override
    public void checkAlive() {
        drivers.forEach(driver -> driver.pod().checkAlive());
        running.forEach(each -> requireNonNull(pods).checkAlive(each));
    }

    @Override
    public String logs() {
        return pods == null ? "" : pods.logs();
    }

    /** Waits until the pods have gone, so that the next start has the nodes to itself. */
    @Override
    public void close() {
        kubernetes.drivers.dropLost(slot.id());
        running = List.of();
        if (namespace != null) {
            OwnNamespaces.remove(api, namespace);
        }
        try (StackPods started = pods) {
            if (started != null
                    && !Interruption.poll(ManagedPod.REMOVAL_TIMEOUT, ManagedPod.POLL_INTERVAL, started::isEmpty)) {
                kubernetes.session.notice("Warning: pods in the namespace " + namespace + " are still terminating.");
            }
        }
    }

    private AgentClient profilerOn(String node) {
        return kubernetes.profilers(slot.id()).on(node, KubernetesDeployment.lifetime(cell));
    }

    /** They are read in the stack's namespace, which has its pull secrets. */
    private void storeImageVariables(List<OwnManifests.Request> workloads, String own) {
        Set<String> stored = new HashSet<>();
        for (OwnManifests.Request workload : workloads) {
            String json = workload.object().pod().path("spec").toString().replace(KubeObject.ANY_NAMESPACE, own);
            PodSpec spec = api.call(
                    "read the " + workload,
                    client -> client.getKubernetesSerialization().unmarshal(json, PodSpec.class));
            for (Container container : Stream.concat(spec.getContainers().stream(), spec.getInitContainers().stream())
                    .filter(each -> ManifestFlags.areIn(each) && stored.add(each.getImage()))
                    .toList()) {
                ObjectMeta reader = kubernetes.resources.next("image");
                reader.setNamespace(own);
                Secret secret = ManifestFlags.secret(
                        own,
                        container.getImage(),
                        kubernetes.imageVariables.of(container, spec, reader, this::profilerOn));
                api.call(
                        "store an image's variables",
                        client -> client.resource(secret).create());
            }
        }
    }

    private void apply(OwnManifests.Request request, String own) {
        KubeObject object = request.object();
        // The cluster has made these two already.
        boolean exists = object.toString().matches("ServiceAccount default|ConfigMap kube-root-ca\\.crt");
        String path = request.path() + (exists ? "/" + object.name() : "") + "?fieldValidation=Strict";
        if (api.call(
                "create the " + object, client -> client.raw(path, exists ? "PUT" : "POST", request.body()) == null)) {
            throw new RuntimeFault("cannot create the " + object + " in " + own + ": the cluster does not serve "
                    + object.apiVersion());
        }
    }

    /** Containers may end and start again until all are ready at once. From then on they are the ones that are measured. */
    private void awaitReady(StackPods started, String own, long startedNanos) {
        while (true) {
            checkAlive();
            started.checkStarting();
            List<Event> warnings = warnings(own);
            warnings.forEach(ManifestsDeployment::checkCreated);
            List<Running> ready = cell.services().stream()
                    .flatMap(service -> started.ready(service).stream())
                    .toList();
            Optional<String> waiting = unfinishedJob(own, started)
                    .or(() -> cell.services().stream()
                            .filter(service -> ready.stream()
                                            .filter(each -> each.service().equals(service))
                                            .count()
                                    != service.replicas())
                            .map(service -> OwnManifests.containerOf(service).workload() + " was not ready")
                            .findFirst())
                    .or(() -> closedPort(ready));
            if (waiting.isEmpty()) {
                running = ready;
                return;
            }
            Duration waited = Duration.ofNanos(System.nanoTime() - startedNanos);
            Optional<String> unschedulable = started.unschedulable();
            if (unschedulable.isPresent() && waited.compareTo(SCHEDULING_TIMEOUT) > 0) {
                throw new RuntimeFault(unschedulable.get());
            }
            if (waited.compareTo(target.ready().timeout()) > 0) {
                throw new RuntimeFault(waiting.get() + " within "
                        + target.ready().timeout().toMillis() / 1000.0 + " s"
                        + started.stuck()
                                .or(() -> warnings.stream()
                                        .max(Comparator.comparing(event -> String.valueOf(event.getLastTimestamp())))
                                        .map(Event::getMessage))
                                .map(why -> " (" + why.strip() + ")")
                                .orElse("")
                        + RuntimeFault.logExcerpt(logs()));
            }
            Interruption.sleep(START_POLL_INTERVAL);
        }
    }

    private List<Event> warnings(String own) {
        return api.call(
                        "list events",
                        client -> client.v1()
                                .events()
                                .inNamespace(own)
                                .withField("type", "Warning")
                                .list())
                .getItems();
    }

    /** A workload whose pods are refused just keeps trying. Only a new quota's first count is worth waiting for. */
    private static void checkCreated(Event warning) {
        if ("FailedCreate".equals(warning.getReason()) && !warning.getMessage().contains("status unknown for quota")) {
            throw new RuntimeFault("the cluster refuses the pods of "
                    + warning.getInvolvedObject().getName() + ": " + warning.getMessage());
        }
    }

    /** Throws if one has failed. */
    private Optional<String> unfinishedJob(String own, StackPods started) {
        Optional<String> unfinished = Optional.empty();
        for (Job job : api.call(
                        "list jobs",
                        client -> client.resources(Job.class).inNamespace(own).list())
                .getItems()) {
            String name = "the Job " + job.getMetadata().getName();
            List<String> conditions = job.getStatus().getConditions().stream()
                    .filter(condition -> "True".equals(condition.getStatus()))
                    .map(JobCondition::getType)
                    .toList();
            if (conditions.contains("Failed")) {
                throw new RuntimeFault(name + " failed" + RuntimeFault.logExcerpt(started.logs()));
            }
            if (!conditions.contains("Complete") && !conditions.contains("Suspended")) {
                unfinished = Optional.of(name + " did not finish");
            }
        }
        return unfinished;
    }

    /** A pod without a readiness probe is ready at once, even if it is about to end. */
    private Optional<String> closedPort(List<Running> ready) {
        Service loaded = cell.services().get(0);
        return ready.stream()
                .filter(each -> each.service().equals(loaded))
                .map(each -> new ReadinessCheck(
                        Endpoint.plain(each.pod().getStatus().getPodIP(), target.port()), null, null))
                .filter(check -> drivers()
                                .get(0)
                                .call(Route.CHECK_READY, check, Duration.ofMinutes(1))
                                .problem()
                        != null)
                .map(check -> loaded.name() + " did not listen on port " + target.port())
                .findFirst();
    }
}
