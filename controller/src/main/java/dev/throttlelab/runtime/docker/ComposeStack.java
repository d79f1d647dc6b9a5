package dev.throttlelab.runtime.docker;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.input.compose.ComposeCommand;
import dev.throttlelab.input.compose.ComposeOverrides;
import dev.throttlelab.input.compose.ComposeProject;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all starts of one Compose project share in a run: its images, and the data that each begins from. */
final class ComposeStack {
    private static final Logger LOG = LoggerFactory.getLogger(ComposeStack.class);
    private static final Duration BUILD_TIMEOUT = Duration.ofHours(1);

    private final DockerRuntime docker;
    private final Target.Compose target;
    private final ProjectData data;
    private final Map<String, String> images = new LinkedHashMap<>();
    private final Map<String, String> digests = new LinkedHashMap<>();
    private final Map<String, String> seeds = new LinkedHashMap<>();
    private final List<String> departures = new ArrayList<>();

    /** Pulls, builds and copies what is needed. */
    ComposeStack(DockerRuntime docker, Target.Compose target) {
        this.docker = docker;
        this.target = target;
        JsonNode model = ComposeProject.tree(target.model());
        this.data = new ProjectData(model, target.seeds());
        findImages(model);
        if (!target.reachesOutside()) {
            docker.session.notice(
                    "The project can reach no address outside itself. If it needs one, set target.reach_outside.");
        }
        ComposeOverrides.unlisted(target.source().files())
                .ifPresent(file -> departures.add("without " + file.getFileName()
                        + ", which a plain docker compose up would use (list it in target.compose)"));
        data.copied().forEach((what, origin) -> {
            String digest = docker.copies.read(origin, what);
            // A folder may hold logs, or the run itself, and would never be the same twice.
            if (origin.kind() != VolumeCopies.Origin.Kind.PATH) {
                seeds.put(what, digest);
            }
            departures.add(
                    "on a copy of " + what + (docker.copies.isInUse(origin) ? ", made while it was in use" : ""));
        });
        data.fresh(model).forEach((name, users) -> {
            if (docker.copies.exists(users) || model.path("volumes").path(name).has("driver_opts")) {
                departures.add("without your data in the volume " + name + " (target.seed copies it)");
            }
        });
        departures.addAll(new OwnProject(target, "", Map.of(), "").departures());
    }

    /** What tells each service's image from another. */
    Map<String, String> digests() {
        return digests;
    }

    /** The same for the data of each volume that starts as a copy. */
    Map<String, String> seeds() {
        return seeds;
    }

    /** Clauses that each complete "The stack ran". */
    List<String> departures() {
        return departures;
    }

    /** Makes one start's copies of the data, and has Compose start its containers. The project's name is their role. */
    ComposeCommand.Reply up(Cell cell, String name, String driverNetwork, Runnable onceCopied) {
        Target.Compose own = (Target.Compose) cell.target();
        OwnProject project = new OwnProject(own, name, docker.resources.labels(name), driverNetwork);
        images.forEach(project::pin);
        cell.services().forEach(project::limit);
        if (cell.isProfiled()) {
            cell.services().stream()
                    .map(Service::name)
                    .forEach(service -> project.addProfileFlags(
                            service, docker.images.environment(requireNonNull(images.get(service)))));
        }
        data.redirect(project.model, name, project.labels, origin -> docker.copies.copyOf(origin, name));
        onceCopied.run();
        return compose(name, project.model, own.ready().timeout(), "up", "--detach", "--no-build");
    }

    /** As {@code up} does, it builds only an image that is missing. But that gets a tag of the run's own. */
    private void findImages(JsonNode model) {
        Map<String, String> built = new HashMap<>();
        model.path("services").forEachEntry((name, service) -> {
            String image = imageName(model, name);
            boolean always = service.path("pull_policy").asText().equals("build");
            if (service.has("build") && (always || docker.images.inspect(image).isEmpty())) {
                built.computeIfAbsent(image, key -> build(name));
            }
        });
        model.path("services").forEachEntry((name, service) -> {
            String image = imageName(model, name);
            String own = built.get(image);
            String id = docker.images.id(own == null ? image : own);
            images.put(name, id);
            // The id of an image that the run built covers the run's labels.
            digests.put(
                    name,
                    own == null
                            ? id
                            : "layers:"
                                    + DigestUtils.sha256Hex(String.valueOf(requireNonNull(
                                                    docker.images.fetch(own).getRootFS())
                                            .getLayers())));
            if (service.path("pull_policy").asText().equals("always")) {
                departures.add("without pulling the image of " + name + " anew");
            }
        });
    }

    private static String imageName(JsonNode model, String service) {
        return model.path("services")
                .path(service)
                .path("image")
                .asText(model.path("name").asText() + "-" + service);
    }

    /** Compose may build other services on the way, so none keeps a tag of the user's. */
    private String build(String service) {
        docker.session.notice("Building the image of the service " + service + ".");
        String name = docker.resources.nextName("build");
        OwnProject project = new OwnProject(target, name, docker.resources.labels("image"), name);
        project.model.path("services").forEachEntry((other, node) -> {
            if (node.get("build") instanceof ObjectNode build) {
                build.remove(List.of("tags", "cache_to"));
                build.withObjectProperty("labels").setAll(project.labels);
                ((ObjectNode) node).put("image", docker.resources.nextName("image"));
            }
        });
        ComposeCommand.Reply reply = compose(name, project.model, BUILD_TIMEOUT, "build", service);
        if (!reply.succeeded()) {
            throw new BadPlanException("Compose could not build the service " + service + ": " + reply.complaint());
        }
        return requireNonNull(project.service(service).get("image")).asText();
    }

    private ComposeCommand.Reply compose(String name, JsonNode model, Duration timeout, String... command) {
        List<String> arguments = new ArrayList<>(ComposeCommand.projectOptions(target.source()));
        arguments.addAll(List.of("--project-name=" + name, "--file=-"));
        arguments.addAll(List.of(command));
        Map<String, String> environment = new HashMap<>(target.source().environment());
        environment.putAll(docker.engine.commandEnvironment());
        try {
            ComposeCommand.Reply reply = ComposeCommand.run(environment, arguments, model.toString(), timeout);
            LOG.debug("docker compose {} for {}: exit code {}", command[0], name, reply.exitCode());
            return reply;
        } catch (IOException e) {
            throw new RuntimeFault(ComposeCommand.MISSING, e);
        } catch (InterruptedException e) {
            throw new Interruption();
        }
    }
}
