package dev.throttlelab.runtime.docker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.input.compose.ComposeProject;
import dev.throttlelab.plan.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** What a Compose project may ask for that no copy of it could have without reaching the original, or the host. */
final class ComposeRules {
    private static final String REMEDY = "; change that in a second file of target.compose, where !reset removes a key";
    private static final Pattern HOST_NAME =
            Pattern.compile("host-gateway|(host|gateway)\\.(docker|containers)\\.internal");

    private ComposeRules() {}

    static List<String> refusals(Target.Compose target) {
        JsonNode model = ComposeProject.tree(target.model());
        List<String> reasons = new ArrayList<>();
        model.path("services")
                .forEachEntry((name, service) -> ofService(service, target.reachesOutside())
                        .forEach(what -> reasons.add("the service " + name + " cannot be kept apart from your own"
                                + " containers and data, since it " + what + REMEDY)));
        model.path("networks").forEachEntry((name, network) -> {
            if (!Set.of("bridge", "overlay").contains(network.path("driver").asText("bridge"))) {
                reasons.add("the network " + name + " has a driver that reaches beyond this engine" + REMEDY);
            }
        });
        JsonNode volumes = model.path("volumes");
        target.seeds().keySet().stream()
                .filter(name -> !volumes.has(name))
                .forEach(name -> reasons.add("target.seed: no service mounts a volume " + name + "; the files have "
                        + volumes.propertyStream().map(entry -> entry.getKey()).toList()));
        if (model.path("services")
                .path(networkOwner(model, target.service()))
                .path("network_mode")
                .asText()
                .equals("none")) {
            reasons.add("the service " + target.service() + " has no network, so it can take no load");
        }
        return reasons;
    }

    /** The service whose addresses this one has. Compose has refused any cycle. */
    static String networkOwner(JsonNode model, String service) {
        String mode = model.path("services").path(service).path("network_mode").asText();
        return mode.startsWith("service:") ? networkOwner(model, mode.substring("service:".length())) : service;
    }

    private static List<String> ofService(JsonNode service, boolean reachesOutside) {
        List<String> found = new ArrayList<>();
        if (!service.path("network_mode").asText().matches("|none|bridge|default|service:.*")) {
            found.add("joins the host's or another's network with network_mode");
        }
        for (String key : List.of("pid", "ipc")) {
            if (service.path(key).asText().matches("host|container:.*")) {
                found.add("shares the host's or another container's " + key);
            }
        }
        for (String key : List.of(
                "privileged",
                "devices",
                "device_cgroup_rules",
                "external_links",
                "use_api_socket",
                "provider",
                "models")) {
            if (service.path(key).asBoolean() || !service.path(key).isEmpty()) {
                found.add("has " + key);
            }
        }
        if (service.path("volumes_from")
                .valueStream()
                .anyMatch(from -> from.asText().startsWith("container:"))) {
            found.add("takes volumes_from a container, not from a service");
        }
        if (service.path("networks").valueStream().anyMatch(on -> on.has("ipv4_address") || on.has("ipv6_address"))) {
            found.add("has a fixed address, which two copies cannot share");
        }
        for (String key : List.of("extra_hosts", "environment", "command", "entrypoint")) {
            if (!reachesOutside
                    && HOST_NAME.matcher(service.path(key).toString()).find()) {
                found.add("names the host in " + key
                        + ", where your own project's ports are (target.reach_outside allows that)");
            }
        }
        for (JsonNode mount : service.path("volumes")) {
            if (ProjectData.reachesHost(mount)) {
                found.add("mounts a socket or a part of the host's system at "
                        + mount.path("target").asText());
            }
        }
        return found;
    }
}
