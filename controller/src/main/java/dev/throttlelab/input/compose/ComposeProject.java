package dev.throttlelab.input.compose;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.CpuWeight;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.ComposeSource;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.plan.StackFiles;
import dev.throttlelab.plan.StackService;
import java.nio.file.Files;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A project as {@code docker compose config} prints it: merged, with its includes, variables and profiles applied.
 *
 * @param model that JSON, in which a literal {@code $} is written {@code $$}. It holds secrets.
 */
public record ComposeProject(SecretText model, Secrets secrets) implements StackFiles {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Throws {@link BadPlanException} if Compose is missing, or refuses the files. */
    public static ComposeProject resolve(ComposeSource source) {
        Stream.concat(source.files().stream(), source.envFiles().stream())
                .filter(file -> !Files.isRegularFile(file))
                .findFirst()
                .ifPresent(file -> {
                    throw new BadPlanException("there is no file " + file);
                });
        ComposeCommand.Reply config = ComposeCommand.config(source, "--format=json");
        if (!config.succeeded()) {
            throw new BadPlanException(
                    ComposeCommand.version(source.environment()).isEmpty()
                            ? ComposeCommand.MISSING
                            : "Compose cannot read the project: " + ComposeSecrets.hideIn(config.complaint(), source));
        }
        ComposeCommand.Reply variables = ComposeCommand.config(source, "--environment");
        if (!variables.succeeded()) {
            throw new BadPlanException(ComposeCommand.MISSING);
        }
        SecretText model = new SecretText("the Compose project", config.out());
        return new ComposeProject(model, ComposeSecrets.of(source, tree(model), variables.out()));
    }

    /** A copy of a model, which the caller may change. */
    public static ObjectNode tree(SecretText model) {
        try {
            return JSON.readValue(model.value(), ObjectNode.class);
        } catch (JsonProcessingException e) {
            // The parser's message would quote the text.
            throw new BadPlanException("'docker compose config' printed no JSON; " + ComposeCommand.MISSING);
        }
    }

    @Override
    public List<StackService> services() {
        JsonNode services = tree(model).path("services");
        Set<String> jobs = services.valueStream()
                .flatMap(service -> service.path("depends_on").propertyStream())
                .filter(need -> need.getValue().path("condition").asText().equals("service_completed_successfully"))
                .map(need -> need.getKey())
                .collect(Collectors.toSet());
        return services.propertyStream()
                .filter(entry -> !jobs.contains(entry.getKey()))
                .map(entry -> service(entry.getKey(), entry.getValue()))
                .filter(service -> service.replicas() > 0)
                .toList();
    }

    private static StackService service(String name, JsonNode service) {
        List<Integer> published = service.path("ports")
                .valueStream()
                .filter(port -> port.path("protocol").asText("tcp").equals("tcp"))
                .map(port -> port.path("target").asInt())
                .distinct()
                .toList();
        Stream<Integer> exposed = service.path("expose")
                .valueStream()
                .map(port -> port.asText().replace("/tcp", ""))
                .filter(port -> port.matches("[0-9]{1,5}"))
                .map(Integer::valueOf);
        return new StackService(
                name,
                service.path("scale").asInt(service.at("/deploy/replicas").asInt(1)),
                limits(service),
                Stream.concat(published.stream(), exposed).distinct().toList(),
                published);
    }

    /** Compose gives the engine no CPU reservation, so only {@code cpu_shares} is a request. */
    private static Limits limits(JsonNode service) {
        JsonNode deploy = service.at("/deploy/resources/limits");
        long period = service.path("cpu_period").asLong();
        period = period > 0 ? period : Limits.NONE.periodMicros();
        double cpus = deploy.path("cpus").asDouble(service.path("cpus").asDouble());
        cpus = cpus > 0 ? cpus : service.path("cpu_quota").asDouble() / period;
        long memory = deploy.path("memory").asLong(service.path("mem_limit").asLong());
        long shares = service.path("cpu_shares").asLong();
        String cpuset = service.path("cpuset").asText();
        try {
            return new Limits(
                    cpus > 0 ? CpuLimit.of(cpus) : null,
                    cpuset.isEmpty() ? null : CpuSet.parse(cpuset),
                    Duration.of(period, ChronoUnit.MICROS),
                    null,
                    memory > 0 ? memory : null,
                    shares > 0 ? new CpuLimit((long) Math.ceil(shares * 1000.0 / CpuWeight.DEFAULT_SHARES)) : null,
                    null);
        } catch (IllegalArgumentException e) {
            throw new BadPlanException("a service's cpuset is not a list of CPUs such as 0-1");
        }
    }
}
