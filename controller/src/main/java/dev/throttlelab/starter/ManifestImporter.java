package dev.throttlelab.starter;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.units.Units;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Makes a draft from one container of a Kubernetes workload, with the workloads that it reaches through Services. */
final class ManifestImporter {
    private final Manifests manifests;
    private final StarterPlan.Surroundings here;
    private final PlanDraft draft;
    private final Set<Manifests.Workload> visited = new HashSet<>();

    private ManifestImporter(Manifests manifests, String name, StarterPlan.Surroundings here) {
        this.manifests = manifests;
        this.here = here;
        this.draft = new PlanDraft(new ContainerDraft(name), new PlanVariables());
    }

    /** {@code wanted} is a workload, a Service that selects one, a container, or {@code workload/container}. */
    static PlanDraft read(List<ConfigNode> documents, @Nullable String wanted, StarterPlan.Surroundings here) {
        Manifests manifests = new Manifests(documents);
        String file = documents.get(0).file();
        if (manifests.workloads().isEmpty()) {
            throw new BadPlanException(file + " has no Deployment, StatefulSet, DaemonSet or Pod with containers, only "
                    + String.join(", ", manifests.kinds().isEmpty() ? List.of("an empty List") : manifests.kinds())
                    + "; name the workload's file, or render it with helm template or kubectl kustomize");
        }
        Map<String, Manifests.Workload> byName = manifests.workloadsByName();
        String name = StringUtils.substringBefore(wanted, "/");
        String inner = requireNonNullElse(StringUtils.substringAfter(wanted, "/"), "");
        List<String> owners = byName.entrySet().stream()
                .filter(entry -> hasContainerOrService(manifests, entry.getValue(), name))
                .map(Map.Entry::getKey)
                .toList();
        boolean indirect = !byName.containsKey(name) && owners.size() == 1;
        Manifests.Workload workload = requireNonNull(
                byName.get(indirect ? owners.get(0) : StarterPlan.choose("workload", name, byName.keySet(), file)));

        Map<String, ConfigNode> containers = workload.containersByName();
        ConfigNode container = inner.isEmpty()
                ? containers.getOrDefault(indirect ? name : null, workload.mainContainer())
                : requireNonNull(
                        containers.get(StarterPlan.choose("container", inner, containers.keySet(), workload.name())));
        ManifestImporter importer = new ManifestImporter(manifests, workload.name(), here);
        importer.readTarget(workload, container);
        return importer.draft;
    }

    private static boolean hasContainerOrService(
            Manifests manifests, Manifests.Workload workload, @Nullable String name) {
        return name != null
                && (workload.containersByName().containsKey(name)
                        || manifests
                                .find("Service", name, workload)
                                .filter(workload::isSelectedBy)
                                .isPresent());
    }

    private void readTarget(Manifests.Workload workload, ConfigNode spec) {
        ContainerDraft target = draft.target;
        ConfigNode pod = workload.pod().get("spec");
        draft.origin = "the container " + spec.get("name").text() + " of the " + workload.kind() + " " + workload.name()
                + " in " + spec.file();
        if (workload.containers().size() > 1) {
            draft.todo.add("The pod has " + workload.containers().size() + " containers, and this plan measures "
                    + spec.get("name").text() + "; for another, use --service " + workload.name() + "/CONTAINER.");
        }
        visited.add(workload);
        PodContainer container = new PodContainer(manifests, workload, spec, draft, target);
        container.read(here);
        target.workdir = spec.get("workingDir").text();
        String user = securitySetting(pod, spec, "runAsUser");
        target.user =
                user.isEmpty() ? "" : StringUtils.stripEnd(user + ":" + securitySetting(pod, spec, "runAsGroup"), ":");
        readPortAndProbes(workload, container, spec);
        readLimits(spec.get("resources"));
        readScheduling(pod);
        addDependencies(workload, target);
        noteUnread(workload, spec, target);
        if (!draft.services.isEmpty()) {
            target.notes.add(
                    "Services are started on Docker alone. With --runtime kubernetes, remove them and use those of the cluster.");
        }
        List<String> others = manifests.workloads().stream()
                .filter(other -> !visited.contains(other))
                .map(Manifests.Workload::name)
                .toList();
        if (!others.isEmpty()) {
            target.notes.add(
                    "Not started, since its settings name no Service of theirs: " + String.join(", ", others) + ".");
        }
        List<String> kinds = manifests.kinds().stream()
                .filter(kind -> !kind.matches("Service|ConfigMap|Secret")
                        && manifests.workloads().stream()
                                .noneMatch(other -> other.kind().equals(kind)))
                .toList();
        if (!kinds.isEmpty()) {
            target.notes.add("Objects that were not read: " + String.join(", ", kinds) + ".");
        }
    }

    private static String securitySetting(ConfigNode pod, ConfigNode container, String key) {
        return StringUtils.defaultIfEmpty(
                container.get("securityContext", key).text(),
                pod.get("securityContext", key).text());
    }

    private void readPortAndProbes(Manifests.Workload workload, PodContainer container, ConfigNode spec) {
        List<ConfigNode> probes = Stream.of("readinessProbe", "startupProbe", "livenessProbe")
                .map(spec::get)
                .filter(ConfigNode::isPresent)
                .toList();
        List<Integer> probed = probes.stream()
                .flatMap(probe -> Stream.of("httpGet", "tcpSocket", "grpc")
                        .flatMap(kind -> container.port(probe.get(kind, "port")).stream()))
                .toList();
        List<Integer> served = manifests.ofKind("Service").stream()
                .filter(workload::isSelectedBy)
                .flatMap(service -> service.get("spec", "ports").items().stream())
                .flatMap(port -> container.portBehind(port).stream())
                .filter(port ->
                        workload.containers().size() == 1 || container.ports().contains(port))
                .toList();
        // A probe often asks a management port, so it decides only when nothing else does.
        List<Integer> wanted = Stream.of(
                        Stream.of("http", "web")
                                .flatMap(name -> container.port(name).stream())
                                .toList(),
                        served.size() == 1 ? served : List.<Integer>of(),
                        probed,
                        served)
                .flatMap(List::stream)
                .toList();
        draft.target.choosePort(
                Stream.concat(served.stream(), container.ports().stream()).toList(), wanted);

        readHealthCheck(container, probes);
        draft.readyTimeout = Duration.ofSeconds(probes.stream()
                .mapToLong(probe -> PodContainer.number(probe.get("initialDelaySeconds"), 0)
                        + (long) PodContainer.number(probe.get("periodSeconds"), 10)
                                * PodContainer.number(probe.get("failureThreshold"), 3))
                .max()
                .orElse(0));
        spec.ignore("readinessProbe", "startupProbe", "livenessProbe");
    }

    /** Takes the first probe that makes an HTTP request, by itself or through a command. */
    private void readHealthCheck(PodContainer container, List<ConfigNode> probes) {
        for (ConfigNode probe : probes) {
            ConfigNode get = probe.get("httpGet");
            Optional<HealthCheck> check = HealthCheck.ofCommand(
                    probe.get("exec", "command").items().stream()
                            .map(ConfigNode::text)
                            .toList(),
                    draft.target);
            if (get.isPresent()) {
                int port = container
                        .port(get.get("port"))
                        .orElseThrow(() -> get.get("port")
                                .problem("the container has no port named "
                                        + Spelling.quote(get.get("port").text())));
                check = Optional.of(new HealthCheck(
                        port, get.get("path").text(), get.get("scheme").text().equals("HTTPS")));
                draft.target.noteUnread(
                        get.unread().stream().map(key -> "the probe's " + key).toList());
            }
            if (check.isPresent()) {
                draft.setHealthCheck(check.get());
                return;
            }
        }
        if (probes.stream().anyMatch(probe -> probe.get("grpc").isPresent())) {
            draft.todo.add(
                    "Its probe is gRPC, and the driver sends plain HTTP requests; check that the port answers those.");
        } else if (probes.stream().anyMatch(probe -> probe.get("exec").isPresent())) {
            draft.target.notes.add(
                    "The probe asks no URL, and is not carried over; set ready to a path if there is one.");
        }
    }

    private void readLimits(ConfigNode resources) {
        ConfigNode cpu = resources.get("limits", "cpu");
        if (cpu.isPresent()) {
            draft.cpus = cpu.<@Nullable CpuLimit>parse(text -> PlanDraft.cpus(PodContainer.quantity(text)));
        }
        ConfigNode memory = resources.get("limits", "memory");
        if (memory.isPresent()) {
            long bytes = memory.parse(PodContainer::quantity)
                    .setScale(0, RoundingMode.CEILING)
                    .longValue();
            draft.limits.put("memory", bytes == 0 ? "none" : Units.size(bytes));
        }
        if (resources.get("requests", "cpu").isPresent()) {
            draft.limitNotes.add("request: " + resources.get("requests", "cpu").text()
                    + "    # today's; it matters under contention, and is at most the lowest of cpus");
        }
    }

    private void readScheduling(ConfigNode pod) {
        if (pod.get("nodeSelector").isPresent()) {
            draft.kubernetes.put("node_selector", pod.get("nodeSelector").texts());
        }
        List<Map<String, String>> tolerations = new ArrayList<>();
        for (ConfigNode toleration : pod.get("tolerations").items()) {
            Map<String, String> fields = new LinkedHashMap<>();
            Stream.of("key", "operator", "value", "effect")
                    .filter(key -> !toleration.get(key).text().isEmpty())
                    .forEach(key -> fields.put(key, toleration.get(key).text()));
            tolerations.add(fields);
        }
        if (!tolerations.isEmpty()) {
            draft.kubernetes.put("tolerations", tolerations);
        }
        List<String> secrets = pod.get("imagePullSecrets").items().stream()
                .map(secret -> secret.get("name").text())
                .toList();
        if (!secrets.isEmpty()) {
            draft.kubernetes.put("pull_secrets", secrets);
        }
    }

    /** Adds the workload behind each Service that the client names as a host, after its own dependencies. */
    private void addDependencies(Manifests.Workload workload, ContainerDraft client) {
        for (ConfigNode service : manifests.ofKind("Service")) {
            String name = Manifests.nameOf(service);
            List<MatchResult> addresses = client.addressesOf(name);
            if (addresses.isEmpty() || workload.isSelectedBy(service)) {
                continue;
            }
            Optional<Manifests.Workload> server = manifests.workloads().stream()
                    .filter(other -> other.isSelectedBy(service))
                    .findFirst();
            if (server.isEmpty()) {
                draft.todo.add(client.name + " uses the Service " + name
                        + ", whose workload was not given; name its file too, or add it to services.");
                continue;
            }
            if (visited.add(server.get())) {
                addService(server.get(), service, client);
            }
            addresses.stream()
                    .filter(address -> !address.group(1).isEmpty())
                    .forEach(address -> draft.todo.add("On Docker, change " + name + address.group(1) + " to " + name
                            + " in the settings of " + client.name + "."));
        }
    }

    private void addService(Manifests.Workload workload, ConfigNode service, ContainerDraft client) {
        ContainerDraft dependency = new ContainerDraft(Manifests.nameOf(service));
        PodContainer container = new PodContainer(manifests, workload, workload.mainContainer(), draft, dependency);
        container.read(here);
        List<Integer> used = client.portsUsedAt(dependency.name);
        List<Integer> behind = new ArrayList<>();
        for (ConfigNode port : service.get("spec", "ports").items()) {
            int outer = PodContainer.number(port.get("port"), 0);
            container
                    .portBehind(port)
                    .filter(inner -> used.isEmpty() || used.contains(outer))
                    .ifPresent(inner -> {
                        behind.add(inner);
                        if (inner != outer) {
                            draft.todo.add("The Service " + dependency.name + " forwards port " + outer + " to " + inner
                                    + ", and nothing does here; have its clients use " + dependency.name + ":" + inner
                                    + ".");
                        }
                    });
        }
        dependency.chooseServicePort(container.ports(), behind);
        addDependencies(workload, dependency);
        noteUnread(workload, workload.mainContainer(), dependency);
        draft.services.add(dependency);
    }

    private static void noteUnread(Manifests.Workload workload, ConfigNode container, ContainerDraft into) {
        List<String> unread = new ArrayList<>(container.unread());
        // Other containers and volumes have notes of their own, and the rest only ties objects together.
        workload.pod().get("spec").ignore("containers", "initContainers", "volumes");
        workload.pod().ignore("metadata");
        workload.object().get("spec").ignore("selector");
        unread.addAll(workload.object().get("spec").unread().stream()
                .map(key -> key.replace("template.spec.", ""))
                .toList());
        into.noteUnread(unread.stream().distinct().toList());
    }
}
