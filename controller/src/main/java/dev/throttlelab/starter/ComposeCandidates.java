package dev.throttlelab.starter;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.input.compose.ComposeProject;
import dev.throttlelab.plan.ComposeSource;
import dev.throttlelab.plan.StackService;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The services of a Compose project, as Compose resolves it. */
final class ComposeCandidates {
    private ComposeCandidates() {}

    static List<Candidate> read(List<Path> files, Map<String, String> environment) {
        ComposeProject project = ComposeProject.resolve(new ComposeSource(files, List.of(), List.of(), environment));
        JsonNode services = ComposeProject.tree(project.model()).path("services");
        return project.services().stream()
                .map(service -> candidate(service, services))
                .toList();
    }

    private static Candidate candidate(StackService service, JsonNode all) {
        JsonNode settings = all.path(service.name());
        String check = settings.at("/healthcheck/disable").asBoolean() ? "" : line(settings.at("/healthcheck/test"));
        String command = "PORT=" + settings.at("/environment/PORT").asText() + " " + line(settings.path("entrypoint"))
                + " " + line(settings.path("command"));
        return new Candidate(
                service,
                Set.of(),
                settings.path("image").asText(),
                check,
                Stream.concat(
                                HttpPorts.askedBy(check).map(HttpPorts.Asked::port).stream(),
                                HttpPorts.setIn(command).stream())
                        .toList(),
                !service.published().isEmpty(),
                all.valueStream().anyMatch(other -> other.path("depends_on").has(service.name())));
    }

    private static String line(JsonNode words) {
        return words.valueStream().map(JsonNode::asText).collect(Collectors.joining(" "));
    }
}
