package dev.throttlelab.input.manifests;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.plan.StackFiles;
import dev.throttlelab.plan.StackService;
import dev.throttlelab.plan.WorkloadContainer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The objects that installing some manifests would make.
 *
 * @param model those objects as a JSON array. It holds secrets.
 */
public record ManifestSet(SecretText model) implements StackFiles {
    /** Hiding such a variable's value would garble exit codes, ports and words of our own. */
    private static final Pattern COMMONPLACE = Pattern.compile("(?i).{0,2}|[0-9.]{1,5}|true|false|yes|off|none");

    /** Reads files and folders, and throws {@link BadPlanException} if they hold anything but Kubernetes objects. */
    public static ManifestSet read(List<Path> paths) {
        ArrayNode all = ManifestReader.JSON.createArrayNode();
        ManifestReader.read(paths).stream()
                .filter(KubeObject::isInstalled)
                .forEach(object -> all.add(object.asInstalled()));
        return new ManifestSet(new SecretText("the manifests", all.toString()));
    }

    /** Copies, which the caller may change. */
    public List<KubeObject> objects() {
        try {
            return ManifestReader.JSON
                    .readTree(model.value())
                    .valueStream()
                    .map(object -> new KubeObject((ObjectNode) object))
                    .toList();
        } catch (JsonProcessingException e) {
            throw new IllegalStateException("the manifests are no JSON");
        }
    }

    /** What keeps them from running in a namespace of their own, each with its object's name and a remedy. */
    public List<String> refusals(boolean reachesOutside) {
        return ManifestRules.refusals(objects(), reachesOutside);
    }

    @Override
    public List<StackService> services() {
        return Workloads.of(objects()).stream().map(Workloads.Member::service).toList();
    }

    /** Where each of the {@link #services} is defined, by its name. */
    public Map<String, WorkloadContainer> containers() {
        Map<String, WorkloadContainer> containers = new HashMap<>();
        Workloads.of(objects())
                .forEach(member -> containers.put(member.service().name(), member.container()));
        return containers;
    }

    @Override
    public Secrets secrets() {
        Map<String, String> hidden = new HashMap<>();
        List<JsonNode> defining = new ArrayList<>();
        List<KubeObject> objects = objects();
        for (KubeObject object : objects) {
            object.containers()
                    .flatMap(container -> container.path("env").valueStream())
                    .filter(variable -> !COMMONPLACE
                            .matcher(variable.path("value").asText(""))
                            .matches())
                    .forEach(variable -> hidden.put(
                            variable.path("value").asText(),
                            "${" + variable.path("name").asText() + "}"));
            // Helm makes up new passwords at each rendering, and puts their checksums in annotations.
            if (!object.kind().equals("Secret")) {
                object.json()
                        .findParents("annotations")
                        .forEach(metadata -> ((ObjectNode) metadata).remove("annotations"));
                defining.add(object.json());
            }
        }
        // A service's name is in every report anyway.
        services().forEach(service -> hidden.remove(service.name()));
        for (KubeObject object : objects) {
            object.secretValues().forEach((key, value) -> {
                String placeholder = "<" + key + " of " + object + ">";
                hidden.put(value, placeholder);
                hidden.put(object.json().path("data").path(key).asText(""), placeholder);
            });
        }
        hidden.remove("");
        return new Secrets(hidden, Map.of("the manifests", defining.toString()));
    }
}
