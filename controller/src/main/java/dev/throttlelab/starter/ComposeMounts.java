package dev.throttlelab.starter;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Carries over a Compose service's volumes, secrets and configs. Named volumes are left out, so that each trial starts
 * afresh. A dependency gets only read-only mounts of the project's own files, so that no trial writes to its real data.
 */
final class ComposeMounts {
    /** A colon that does not follow a Windows drive letter. */
    private static final Pattern SEPARATOR = Pattern.compile("(?<!^[A-Za-z](?=:[\\\\/].*:/)):");

    private final ComposeService service;
    private final ContainerDraft container;
    private final PlanDraft draft;
    private final StarterPlan.Surroundings here;
    private final Map<String, String> byDestination = new LinkedHashMap<>();

    ComposeMounts(ComposeService service, ContainerDraft container, PlanDraft draft, StarterPlan.Surroundings here) {
        this.service = service;
        this.container = container;
        this.draft = draft;
        this.here = here;
    }

    void read(ConfigNode project) {
        service.items("volumes").forEach(this::readVolume);
        service.items("secrets").forEach(entry -> readFile(entry, project.get("secrets"), "/run/secrets/"));
        service.items("configs").forEach(entry -> readFile(entry, project.get("configs"), "/"));
        container.mounts.addAll(byDestination.values());
    }

    private void readVolume(ConfigNode entry) {
        List<String> parts = entry.isMap()
                ? Stream.of("source", "target", "read_only")
                        .map(key -> text(entry.get(key)))
                        .toList()
                : List.of(SEPARATOR.split(text(entry), -1));
        String source = parts.size() > 1 ? parts.get(0) : "";
        String destination = parts.get(Math.min(1, parts.size() - 1));
        if (entry.get("type").text().equals("bind")
                || draft.variables.filled(source).matches("[./~\0].*|[A-Za-z]:.*")) {
            bind(
                    entry,
                    source,
                    destination,
                    parts.size() > 2 && draft.variables.filled(parts.get(2)).matches("(?i)true|(.*,)?ro(,.*)?"));
        } else {
            byDestination.remove(destination);
            container.notes.add(
                    "The volume at " + destination + " is not carried over, so that each trial starts afresh.");
        }
    }

    private void readFile(ConfigNode entry, ConfigNode definitions, String folder) {
        String name = text(entry.isMap() ? entry.get("source") : entry);
        String target = StringUtils.defaultIfEmpty(text(entry.get("target")), name);
        String destination = target.startsWith("/") ? target : folder + target;
        ConfigNode file = definitions.get(draft.variables.filled(name), "file");
        if (file.isPresent()) {
            bind(file, text(file), destination, true);
        } else {
            draft.todo.add(service.name() + " reads " + destination
                    + ", which comes from no file; save it as one, and add it to mounts.");
        }
    }

    private void bind(ConfigNode entry, String source, String destination, boolean readOnly) {
        String filled = draft.variables.filled(source);
        Path path = entry.resolve(filled);
        // An absolute path is on the engine's machine, so it need not exist on this one.
        boolean absolute = filled.matches("/.*|[A-Za-z]:.*");
        String written = absolute || filled.startsWith("~/")
                ? source
                : filled.equals(source)
                        ? here.relative(path)
                        : StringUtils.stripEnd(here.relative(entry.resolve(".")), "/") + "/" + source;
        boolean dependency = container != draft.target;
        boolean outside = absolute && !path.startsWith(entry.folder());
        if (dependency
                && (outside
                        || !(readOnly
                                || Files.isRegularFile(path)
                                || draft.variables.filled(destination).contains("initdb")))) {
            container.notes.add("The mount " + source + ":" + destination + " is not carried over, since it is "
                    + (outside ? "outside the project." : "writable and trials would change its data."));
        } else if (!absolute && !Files.exists(path)) {
            draft.todo.add("There is no " + source + " to mount at " + destination + " in " + service.name()
                    + "; if it is needed, add it to mounts.");
        } else {
            byDestination.put(destination, written + ":" + destination + (readOnly || dependency ? ":ro" : ""));
        }
    }

    private String text(ConfigNode node) {
        return node.parse(service.variables()::written);
    }
}
