package dev.throttlelab.runtime.docker;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.runtime.docker.VolumeCopies.Copy;
import dev.throttlelab.runtime.docker.VolumeCopies.Origin;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a Compose project keeps in volumes and bind mounts, and which of that a start of the run gets a copy of. */
final class ProjectData {
    private static final Pattern SYSTEM = Pattern.compile("/|/(proc|sys|dev|run|var/run|var/lib/docker)(/.*)?");
    private static final Pattern SOCKETS = Pattern.compile("/|/var|(/var)?/run|.*\\.sock(et)?");
    private static final Pattern HARMLESS = Pattern.compile("/dev/(null|zero|u?random)");

    /** By their names in the files. */
    private final Map<String, Origin> volumes = new LinkedHashMap<>();

    /** The outermost paths that some service may write, each with words for where it is mounted. */
    private final Map<String, String> paths = new LinkedHashMap<>();

    ProjectData(JsonNode model, Map<String, String> seeds) {
        model.path("volumes").forEachEntry((name, volume) -> {
            String seed = seeds.get(name);
            JsonNode options = volume.path("driver_opts");
            if (seed != null && !seed.isEmpty()) {
                volumes.put(name, new Origin(Origin.Kind.VOLUME, seed));
            } else if (options.path("o").asText().matches("(.*,)?r?bind(,.*)?")) {
                volumes.put(name, new Origin(Origin.Kind.FOLDER_AS_VOLUME, literal(options.path("device"))));
            } else if (seed != null || volume.path("external").asBoolean()) {
                volumes.put(name, new Origin(Origin.Kind.VOLUME, literal(volume.path("name"))));
            }
        });
        model.path("services")
                .forEachEntry((name, service) -> binds(service)
                        .filter(ProjectData::needsCopy)
                        .forEach(mount ->
                                paths.putIfAbsent(realSource(mount), name + ":" + literal(mount.path("target")))));
        List<String> all = List.copyOf(paths.keySet());
        paths.keySet().removeIf(path -> all.stream().anyMatch(outer -> !outer.equals(path) && holds(outer, path)));
    }

    /** Whether a mount gives a hold on the host that no copy can stand in for. A socket does even when it is read-only. */
    static boolean reachesHost(JsonNode mount) {
        String type = mount.path("type").asText();
        if (!type.equals("bind")) {
            return type.equals("npipe") || type.equals("cluster");
        }
        String source = source(mount);
        File file = new File(source);
        return !HARMLESS.matcher(source).matches()
                && (SOCKETS.matcher(source).matches()
                        || (file.exists() && !file.isFile() && !file.isDirectory())
                        || (SYSTEM.matcher(source).matches()
                                && !mount.path("read_only").asBoolean()));
    }

    /** What is copied, by words for it that hold no path of the host. */
    Map<String, Origin> copied() {
        Map<String, Origin> all = new LinkedHashMap<>();
        volumes.forEach((name, origin) -> all.put("the volume " + name, origin));
        paths.forEach((path, where) -> all.put("the mount " + where, new Origin(Origin.Kind.PATH, path)));
        return all;
    }

    /** The engine's names of the volumes that start empty, by their names in the files. */
    Map<String, String> fresh(JsonNode model) {
        Map<String, String> names = new LinkedHashMap<>();
        model.path("volumes").forEachEntry((name, volume) -> {
            if (!volumes.containsKey(name) && !isInMemory(volume)) {
                names.put(name, literal(volume.path("name")));
            }
        });
        return names;
    }

    /** Points every volume and every bind mount that could be written at storage of one start's own. */
    void redirect(ObjectNode model, String project, JsonNode labels, Function<Origin, Copy> copier) {
        model.path("volumes").forEachEntry((name, node) -> {
            ObjectNode volume = (ObjectNode) node;
            Origin origin = volumes.get(name);
            if (origin != null) {
                volume.removeAll().put("name", copier.apply(origin).volume()).put("external", true);
            } else {
                volume.retain(isInMemory(volume) ? List.of("driver_opts") : List.of())
                        .put("name", project + "_" + name)
                        .set("labels", labels);
            }
        });
        Map<String, Copy> copies = new LinkedHashMap<>();
        paths.keySet().forEach(path -> copies.put(path, copier.apply(new Origin(Origin.Kind.PATH, path))));
        for (JsonNode service : model.path("services")) {
            binds(service).forEach(mount -> {
                String source = realSource(mount);
                // Relabelling would change the user's files, and could lock their own containers out.
                if (mount.path("bind").has("selinux")) {
                    mount.withObjectProperty("bind").remove("selinux");
                    unconfine((ObjectNode) service);
                }
                // One that only reads follows too, so that it sees what another service writes.
                copies.forEach((path, copy) -> {
                    if (holds(path, source)) {
                        String inCopy =
                                copy.path() + source.substring(path.length()).replace('\\', '/');
                        mount.put("source", inCopy.replace("$", "$$"))
                                .putObject("bind")
                                .put("create_host_path", true);
                    }
                });
            });
        }
    }

    private static void unconfine(ObjectNode service) {
        if (!service.path("security_opt").toString().contains("label=disable")) {
            service.withArrayProperty("security_opt").add("label=disable");
        }
    }

    /** The engine would create a missing source in the user's folder, even for a mount that only reads. */
    private static boolean needsCopy(JsonNode mount) {
        String source = source(mount);
        return !SYSTEM.matcher(source).matches()
                && (!mount.path("read_only").asBoolean() || !new File(source).exists());
    }

    private static boolean isInMemory(JsonNode volume) {
        return volume.at("/driver_opts/type").asText().equals("tmpfs");
    }

    private static boolean holds(String outer, String path) {
        return path.equals(outer) || path.startsWith(outer + "/") || path.startsWith(outer + "\\");
    }

    private static Stream<ObjectNode> binds(JsonNode service) {
        return service.path("volumes")
                .valueStream()
                .filter(mount -> mount.path("type").asText().equals("bind"))
                .map(ObjectNode.class::cast);
    }

    private static String source(JsonNode mount) {
        return literal(mount.path("source")).replaceFirst("(?<=.)/+$", "");
    }

    /** The engine follows links on the host, so one inside a copy would lead it back to the original. */
    private static String realSource(JsonNode mount) {
        try {
            return new File(source(mount)).getCanonicalPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String literal(JsonNode text) {
        return text.asText().replace("$$", "$");
    }
}
