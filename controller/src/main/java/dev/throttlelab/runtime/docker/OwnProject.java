package dev.throttlelab.runtime.docker;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.api.protocol.ProfileOrder;
import dev.throttlelab.input.OutsideAddresses;
import dev.throttlelab.input.compose.ComposeProject;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.ProfileFlags;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Rewrites a resolved Compose project into one that shares no name, port or network with the original, and whose networks
 * lead nowhere else. An override file could not do that, since Compose merges lists, and a service's name may come from any
 * included file.
 */
final class OwnProject {
    private static final Set<String> LOCAL_LOGS = Set.of("json-file", "local", "none");
    private static final String BRIDGE = "throttlelab-bridge";

    final ObjectNode model;
    final ObjectNode labels;

    /** What was changed that could change how it behaves, with the services or networks that it was changed for. */
    private final Map<String, List<String>> changes = new LinkedHashMap<>();

    /** The driver's network stands in for one that the loaded service is on, so that it keeps the addresses it would have. */
    OwnProject(Target.Compose target, String name, Map<String, String> labels, String driverNetwork) {
        this.model = ComposeProject.tree(target.model());
        this.labels = model.objectNode();
        labels.forEach((key, value) -> this.labels.put(key, value.replace("$", "$$")));
        model.put("name", name);
        model.path("services").forEachEntry((service, node) -> isolate(service, (ObjectNode) node));
        target.env()
                .forEach((variable, text) -> service(target.service())
                        .withObjectProperty("environment")
                        .put(variable, text.value().replace("$", "$$")));
        String loaded = loadedNetwork(ComposeRules.networkOwner(model, target.service()));
        model.path("networks").forEachEntry((network, node) -> {
            ObjectNode own = (ObjectNode) node;
            if (own.path("external").asBoolean()) {
                note("without the containers of the external network", network);
            } else if (own.path("ipam").has("config") || own.has("driver_opts")) {
                note("without the subnet or options of the network", network);
            }
            if (!network.equals(loaded)) {
                own.retain("internal", "enable_ipv6")
                        .put("name", name + "_" + network)
                        .set("labels", this.labels);
                if (!target.reachesOutside()) {
                    DockerAgents.WITHOUT_HOST.forEach(own.put("internal", true).putObject("driver_opts")::put);
                }
                return;
            }
            if (own.path("enable_ipv6").asBoolean()) {
                note("without enable_ipv6 for the network", network);
            }
            if (own.path("internal").asBoolean() && target.reachesOutside()) {
                note("without internal for the network", network);
            }
            own.removeAll().put("name", driverNetwork).put("external", true);
        });
        if (!target.reachesOutside()) {
            noteOutsideAddresses();
        }
    }

    /** Clauses that each complete "The stack ran". */
    List<String> departures() {
        return changes.entrySet().stream()
                .map(change -> change.getKey() + " " + String.join(", ", change.getValue()))
                .toList();
    }

    /** Runs a service from exactly this image. */
    void pin(String service, String imageId) {
        service(service).put("image", imageId).put("pull_policy", "never").remove(List.of("build", "platform"));
    }

    /**
     * Replaces every spelling of a service's limits. The quota and period are what {@code cpus} writes to the kernel; that
     * setting itself could not be lifted in place.
     */
    void limit(Service service) {
        Limits limits = service.limits();
        ObjectNode node = service(service.name());
        ObjectNode deploy = node.withObjectProperty("deploy").put("replicas", service.replicas());
        node.remove(List.of("scale", "cpus", "cpu_quota", "cpu_period", "cpu_shares", "cpuset"));
        // Compose refuses a service whose two spellings differ, even if one is only left out, so one of them goes.
        JsonNode deployed = deploy.at("/resources/limits");
        deploy.withObjectProperty("resources").remove("limits");
        if (deployed.has("memory")) {
            node.set("mem_limit", deployed.get("memory"));
        }
        if (deployed.has("pids")) {
            node.set("pids_limit", deployed.get("pids"));
        }
        if (limits.cpus() != null) {
            node.put("cpu_period", limits.periodMicros()).put("cpu_quota", limits.quotaMicros());
        }
        if (limits.request() != null) {
            node.put("cpu_shares", limits.shares());
        }
        if (limits.cpuset() != null) {
            node.put("cpuset", limits.cpuset().toString());
        }
        Long memory = limits.memoryBytes();
        if (!Objects.equals(memory, service.today().memoryBytes())) {
            node.remove(List.of("mem_limit", "memswap_limit", "mem_reservation"));
            deploy.withObject("/resources/reservations").remove("memory");
            if (memory != null) {
                node.put("mem_limit", memory.toString()).put("memswap_limit", memory.toString());
            }
        }
    }

    /** A variable that the files name without a value is unset, and so hides the image's too. */
    void addProfileFlags(String service, Map<String, String> ofImage) {
        ObjectNode environment = service(service).withObjectProperty("environment");
        ProfileOrder.ENVIRONMENT.forEach((name, flags) -> {
            String value = environment.has(name)
                    ? environment.path(name).asText("")
                    : ofImage.getOrDefault(name, "").replace("$", "$$");
            environment.put(name, ProfileFlags.after(value, flags));
        });
        addWritableTmp(service(service));
    }

    /** With the flags, Node does not start unless it can write there, and a JVM loads its profiler from there. */
    private static void addWritableTmp(ObjectNode service) {
        boolean mounted = service.path("volumes").findValuesAsText("target").contains("/tmp")
                || service.path("tmpfs")
                        .valueStream()
                        .anyMatch(mount -> mount.asText().matches("/tmp/?(:.*)?"));
        if (service.path("read_only").asBoolean() && !mounted) {
            service.withArray("/tmpfs").add("/tmp:exec,mode=1777");
        }
    }

    ObjectNode service(String name) {
        return (ObjectNode) model.path("services").path(name);
    }

    private void isolate(String name, ObjectNode service) {
        // A proxy of the user's that routes by labels would send their traffic here.
        service.remove(List.of("ports", "profiles", "develop", "label_file"));
        service.set("labels", labels);
        if (service.path("network_mode").asText().matches("bridge|default")) {
            service.remove("network_mode");
            service.putObject("networks").putObject(BRIDGE);
            model.withObjectProperty("networks").putObject(BRIDGE);
            note("with a private network in place of the default bridge for", name);
        }
        JsonNode containerName = service.remove("container_name");
        if (containerName != null && service.get("networks") instanceof ObjectNode networks) {
            networks.fieldNames()
                    .forEachRemaining(network -> networks.withObjectProperty(network)
                            .withArrayProperty("aliases")
                            .add(containerName));
        }
        // Many a service starts only by failing until another is up. But none may come back with a restarted engine.
        String policy = service.at("/deploy/restart_policy/condition")
                .asText(service.path("restart").asText("no"));
        if (policy.matches("always|unless-stopped|any")) {
            service.put("restart", "on-failure").withObjectProperty("deploy").remove("restart_policy");
            note("with no restart under load for", name);
        }
        if (service.remove("cgroup_parent") != null) {
            note("outside the cgroup_parent of", name);
        }
        if (!LOCAL_LOGS.contains(service.at("/logging/driver").asText("local"))) {
            service.putObject("logging").put("driver", "json-file");
            note("without the logging driver of", name);
        }
    }

    /** A service that cannot reach what it calls may fail fast, and so look quicker than it is. */
    private void noteOutsideAddresses() {
        List<String> own = new ArrayList<>();
        model.path("services").forEachEntry((name, service) -> {
            own.addAll(List.of(name, service.path("hostname").asText(name)));
            service.path("networks")
                    .findValues("aliases")
                    .forEach(all -> all.forEach(alias -> own.add(alias.asText())));
        });
        OutsideAddresses outside = new OutsideAddresses(own);
        String change = "cut off (see target.reach_outside) from the addresses in";
        model.path("services").forEachEntry((name, service) -> {
            service.path("environment").forEachEntry((variable, value) -> {
                if (outside.areIn(variable, value.asText())) {
                    note(change, variable + " of " + name);
                }
            });
            for (String key : List.of("command", "entrypoint")) {
                if (outside.areIn(key, service.path(key).toString())) {
                    note(change, "the " + key + " of " + name);
                }
            }
            if (service.has("extra_hosts")) {
                note(change, "extra_hosts of " + name);
            }
        });
    }

    private String loadedNetwork(String service) {
        List<String> names = service(service)
                .path("networks")
                .propertyStream()
                .map(Map.Entry::getKey)
                .toList();
        return names.stream()
                .filter(name ->
                        !model.path("networks").path(name).path("internal").asBoolean())
                .findFirst()
                .orElse(names.get(0));
    }

    private void note(String change, String subject) {
        changes.computeIfAbsent(change, key -> new ArrayList<>()).add(subject);
    }
}
