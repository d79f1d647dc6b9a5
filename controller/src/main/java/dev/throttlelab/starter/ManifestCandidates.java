package dev.throttlelab.starter;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.input.manifests.KubeObject;
import dev.throttlelab.input.manifests.ManifestSet;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.StackService;
import dev.throttlelab.plan.WorkloadContainer;
import dev.throttlelab.text.TerminalText;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The containers of some manifests, with the Services and routes that lead to them. */
final class ManifestCandidates {
    private final List<KubeObject> objects;

    private ManifestCandidates(List<KubeObject> objects) {
        this.objects = objects;
    }

    static List<Candidate> read(List<Path> files) {
        ManifestSet manifests = ManifestSet.read(files);
        if (manifests.services().isEmpty()) {
            throw new BadPlanException(
                    TerminalText.line("the files have no Deployment, StatefulSet or Pod with a replica, only: "
                            + manifests.objects().stream()
                                    .map(object -> object.kind() + " (" + object.apiVersion() + ")")
                                    .distinct()
                                    .collect(Collectors.joining(", "))));
        }
        ManifestCandidates reader = new ManifestCandidates(manifests.objects());
        Map<String, WorkloadContainer> places = manifests.containers();
        return manifests.services().stream()
                .map(service -> reader.candidate(service, requireNonNull(places.get(service.name()))))
                .toList();
    }

    private Candidate candidate(StackService service, WorkloadContainer place) {
        KubeObject workload = ofKind(place.kind())
                .filter(object -> object.name().equals(place.workload()))
                .findFirst()
                .orElseThrow();
        JsonNode container = workload.containers()
                .filter(one -> one.path("name").asText().equals(place.name()))
                .findFirst()
                .orElseThrow();
        List<KubeObject> fronts =
                ofKind("Service").filter(front -> selects(front, workload)).toList();
        Set<String> aliases = new HashSet<>(List.of(place.name(), place.workload() + "/" + place.name()));
        fronts.forEach(front -> aliases.add(front.name()));
        String check = Stream.of("readinessProbe", "startupProbe", "livenessProbe")
                .map(probe -> asCommand(container.path(probe), container))
                .collect(Collectors.joining(" "));
        // A probe often asks a management port, so a port's name comes first.
        Stream<Integer> hinted = Stream.concat(
                Stream.of("http", "web").flatMap(name -> portNamed(name, container)),
                HttpPorts.askedBy(check).map(HttpPorts.Asked::port).stream());
        return new Candidate(
                service,
                aliases,
                container.path("image").asText(),
                check,
                hinted.toList(),
                fronts.stream().anyMatch(this::isOpen),
                fronts.stream().anyMatch(front -> isCalled(front, workload)));
    }

    private static boolean selects(KubeObject front, KubeObject workload) {
        JsonNode selector = front.json().at("/spec/selector");
        JsonNode labels = workload.pod().at("/metadata/labels");
        return !selector.isEmpty()
                && selector.propertyStream().allMatch(label -> label.getValue().equals(labels.get(label.getKey())));
    }

    private boolean isOpen(KubeObject front) {
        return front.json().at("/spec/type").asText().matches("LoadBalancer|NodePort")
                || ofKind("Ingress|.*Route")
                        .anyMatch(route -> route.json()
                                .path("spec")
                                .findValuesAsText("name")
                                .contains(front.name()));
    }

    /** Whether the environment of another workload names this Service as a host. */
    private boolean isCalled(KubeObject front, KubeObject workload) {
        Pattern host = Pattern.compile("(^|//|@)" + Pattern.quote(front.name()) + "(?![\\w-])");
        return objects.stream()
                .filter(other -> other.keepsRunning() && !other.equals(workload))
                .flatMap(KubeObject::containers)
                .flatMap(container -> container.path("env").findValuesAsText("value").stream())
                .anyMatch(host.asPredicate());
    }

    private static String asCommand(JsonNode probe, JsonNode container) {
        JsonNode get = probe.path("httpGet");
        if (get.isObject()) {
            String port = get.path("port").asText();
            return get.path("scheme").asText("http").toLowerCase(Locale.ROOT) + "://localhost:"
                    + portNamed(port, container)
                            .map(String::valueOf)
                            .findFirst()
                            .orElse(port);
        }
        return probe.at("/exec/command").valueStream().map(JsonNode::asText).collect(Collectors.joining(" "));
    }

    private static Stream<Integer> portNamed(String name, JsonNode container) {
        return container
                .path("ports")
                .valueStream()
                .filter(port -> port.path("name").asText().equals(name))
                .map(port -> port.path("containerPort").asInt());
    }

    private Stream<KubeObject> ofKind(String pattern) {
        return objects.stream().filter(object -> object.kind().matches(pattern));
    }
}
