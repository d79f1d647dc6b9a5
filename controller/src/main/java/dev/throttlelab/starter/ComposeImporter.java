package dev.throttlelab.starter;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.NumberParser;
import dev.throttlelab.plan.parse.units.ShellWords;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.runtime.ImageConfig;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Makes a draft from one service of a Compose project, with the services that it needs. */
final class ComposeImporter {
    /** The part of a health check's URL that gives its port. The path keeps its variables. */
    private static final Pattern ADDRESS = Pattern.compile("(?:^|(?<=\\s|//))[^/\\s]*:[\\w\0]+");

    private final StarterPlan.Surroundings here;
    private final ConfigNode project;
    private final PlanVariables planVariables = new PlanVariables();
    private final ComposeVariables variables;
    private final Map<String, ComposeService> services;
    private final Set<String> visited = new HashSet<>();
    private final PlanDraft draft;

    private ComposeImporter(List<ConfigNode> files, @Nullable String wanted, StarterPlan.Surroundings here) {
        this.here = here;
        project = files.get(0);
        variables = new ComposeVariables(project.folder(), here.environment(), planVariables);
        services = ComposeService.all(files, variables);
        draft = new PlanDraft(
                new ContainerDraft(StarterPlan.choose("service", wanted, services.keySet(), project.file())),
                planVariables);
    }

    static PlanDraft read(List<ConfigNode> files, @Nullable String wanted, StarterPlan.Surroundings here) {
        ComposeImporter importer = new ComposeImporter(files, wanted, here);
        importer.readTarget();
        Path override = Path.of(files.get(0).file().replaceFirst("(?=\\.ya?ml$)", ".override"));
        if (files.size() == 1 && override.toString().contains(".override") && Files.exists(override)) {
            importer.draft.todo.add(override + " was not read; to merge it as Compose does, name it after "
                    + files.get(0).file() + ".");
        }
        return importer.draft;
    }

    private void readTarget() {
        ContainerDraft target = draft.target;
        ComposeService service = requireNonNull(services.get(target.name));
        draft.origin = "the service " + target.name + " of " + project.file();
        visited.add(target.name);
        readContainer(service, target);
        target.workdir = service.written("working_dir");
        String user = service.text("user").replace("root", "0");
        if (user.matches("(\\d+(:\\d+)?)?")) {
            target.user = user.equals(service.text("user")) ? service.written("user") : user;
        } else {
            target.notes.add(
                    "user: " + service.written("user") + " is not carried over, since a plan takes a numeric uid.");
        }
        readPortAndHealthCheck(service);
        readLimits(service);
        addDependencies(service, target);
        target.noteUnread(service.unread());
        List<String> others = services.keySet().stream()
                .filter(name -> !visited.contains(name))
                .toList();
        if (!others.isEmpty()) {
            target.notes.add("Not started, since neither depends_on nor a setting names them: "
                    + String.join(", ", others) + ".");
        }
        if (!variables.defaulted().isEmpty()) {
            target.notes.add(
                    "Not set, so their defaults are written in: " + String.join(", ", variables.defaulted()) + ".");
        }
    }

    private void readContainer(ComposeService service, ContainerDraft container) {
        container.filled = planVariables::filled;
        readImage(service, container);
        container.entrypoint = words(service.get("entrypoint"), container);
        container.command = words(service.get("command"), container);
        if (container.entrypoint.isEmpty() && service.get("entrypoint").isPresent()) {
            // An empty entrypoint removes the image's, which leaves the command to run by itself.
            container.entrypoint = container.command;
            container.command = List.of();
        }
        readEnvironment(service, container);
        new ComposeMounts(service, container, draft, here).read(project);
        if (container.entrypoint.isEmpty()
                && container.command.isEmpty()
                && (service.get("entrypoint").isPresent()
                        || service.get("command").isPresent())) {
            container.notes.add("The empty entrypoint or command is not carried over, so the image's own applies.");
        }
    }

    private void readImage(ComposeService service, ContainerDraft container) {
        ConfigNode build = service.get("build");
        container.image = service.written("image");
        if (container.image.isEmpty() && !build.isPresent()) {
            throw service.layers()
                    .get(0)
                    .problem("has neither an image nor a build; if this file overrides another, name that one first");
        }
        if (container.image.isEmpty()) {
            container.image = projectName() + "-" + service.name().toLowerCase(Locale.ROOT);
        }
        Optional<ImageConfig> local = here.localImage(planVariables.filled(container.image));
        if (build.isPresent()) {
            Path file = resolve(build.isMap() ? build.get("context") : build)
                    .resolve(StringUtils.defaultIfEmpty(
                            PlanVariables.shown(service.text("build", "dockerfile")), "Dockerfile"));
            if (Files.isRegularFile(file)) {
                Dockerfile.read(file, service.text("build", "target"), container);
            }
            if (local.isEmpty()) {
                draft.todo.add("Build the image " + container.image + ": docker compose build " + service.name());
            }
            service.layers().forEach(layer -> layer.ignore("build"));
        }
        local.ifPresent(config -> container.config = config);
    }

    private String projectName() {
        String written = Stream.of(
                        variables.written("${COMPOSE_PROJECT_NAME+$COMPOSE_PROJECT_NAME}"),
                        project.get("name").parse(variables::written))
                .filter(given -> !planVariables.filled(given).isEmpty())
                .findFirst()
                .orElse(String.valueOf(project.folder().getFileName()));
        String given = planVariables.filled(written);
        String name = given.toLowerCase(Locale.ROOT).replaceAll("^[^a-z0-9]+|[^a-z0-9_-]", "");
        return name.equals(given) ? written : name;
    }

    private List<String> words(ConfigNode command, ContainerDraft container) {
        if (command.isList()) {
            return command.items().stream()
                    .map(word -> word.parse(variables::written))
                    .toList();
        }
        String line = command.parse(variables::written);
        try {
            List<String> words = ShellWords.split(line);
            if (!ShellWords.split(planVariables.filled(line))
                    .equals(words.stream().map(planVariables::filled).toList())) {
                container.unsplit.put(words, line);
            }
            return words;
        } catch (BadPlanException needsShell) {
            draft.todo.add(
                    "A command is given to sh -c, since it cannot be split into words. Compose uses no shell, so check that this is what you meant.");
            return List.of("sh", "-c", line);
        }
    }

    private void readEnvironment(ComposeService service, ContainerDraft container) {
        for (ConfigNode entry : service.items("env_file")) {
            Path file = resolve(entry.isMap() ? entry.get("path") : entry);
            boolean raw = entry.get("format").text().equals("raw");
            boolean optional = entry.get("required").text().equalsIgnoreCase("false");
            if (Files.exists(file)) {
                container.env.putAll(variables.readFile(file, raw));
            } else if (optional) {
                container.notes.add("The optional env_file " + here.relative(file) + " does not exist.");
            } else {
                draft.todo.add("The env_file " + here.relative(file) + " of " + service.name()
                        + " does not exist; create it and run init again, or add its variables to env.");
            }
        }
        List<String> unset = new ArrayList<>();
        for (ConfigNode entry : service.items("environment")) {
            for (String key : entry.isMap() ? entry.keys() : List.of(entry.parse(variables::written))) {
                String name = StringUtils.substringBefore(key, "=");
                String value = key.contains("=")
                        ? StringUtils.substringAfter(key, "=")
                        : entry.get(key).isPresent()
                                ? entry.get(key).parse(variables::written)
                                : variables.lookUp(name);
                if (value != null) {
                    container.env.put(name, value);
                } else {
                    container.env.remove(name);
                    unset.add(name);
                }
            }
        }
        if (!unset.isEmpty()) {
            container.notes.add(
                    "Passed through from the environment, where they are not set: " + String.join(", ", unset) + ".");
        }
    }

    private void readPortAndHealthCheck(ComposeService service) {
        List<String> test = service.get("healthcheck", "test").items().stream()
                .map(word -> ADDRESS.matcher(word.parse(variables::written))
                        .replaceAll(found -> Matcher.quoteReplacement(planVariables.filled(found.group()))))
                .toList();
        boolean enabled = !service.text("healthcheck", "disable").equalsIgnoreCase("true")
                && !String.join("", test).matches("|NONE");
        Optional<HealthCheck> check = HealthCheck.ofCommand(enabled ? test : List.of(), draft.target);
        draft.target.choosePort(
                service.ports(), check.map(HealthCheck::port).stream().toList());
        check.ifPresent(draft::setHealthCheck);
        if (enabled && check.isEmpty()) {
            draft.target.notes.add(
                    "The healthcheck asks no URL, and is not carried over; set ready to a path if there is one.");
        }
        if (enabled) {
            draft.readyTimeout = setting(service, Units::duration, "healthcheck", "start_period")
                    .orElse(Duration.ZERO)
                    .plus(setting(service, Units::duration, "healthcheck", "interval")
                            .orElse(Duration.ofSeconds(30))
                            .multipliedBy(setting(
                                            service,
                                            text -> NumberParser.whole(text, 0, 1_000_000),
                                            "healthcheck",
                                            "retries")
                                    .orElse(3L)));
        }
        service.layers().forEach(layer -> layer.ignore("healthcheck"));
    }

    private void readLimits(ComposeService service) {
        Optional<Long> period =
                setting(service, ComposeImporter::micros, "cpu_period").filter(micros -> micros > 0);
        period.ifPresent(micros -> draft.period = Duration.ofNanos(micros * 1000));
        setting(service, ComposeImporter::micros, "cpu_quota")
                .filter(micros -> micros > 0)
                .ifPresent(micros -> draft.cpus = PlanDraft.cpus(BigDecimal.valueOf(micros)
                        .divide(BigDecimal.valueOf(period.orElse(100_000L)), 3, RoundingMode.CEILING)));
        for (String key : List.of("cpus", "deploy.resources.limits.cpus")) {
            setting(service, text -> PlanDraft.cpus(NumberParser.decimal(text)), key.split("\\.", -1))
                    .ifPresent(cpus -> draft.cpus = cpus);
        }
        for (String key : List.of("mem_limit", "deploy.resources.limits.memory")) {
            setting(service, Units::size, key.split("\\.", -1))
                    .filter(bytes -> bytes > 0)
                    .ifPresent(bytes -> draft.limits.put("memory", Units.size(bytes)));
        }
        setting(service, text -> text, "cpuset").ifPresent(cpus -> draft.limits.put("cpuset", cpus));
    }

    private static long micros(String text) {
        return text.matches("-?\\d{1,12}")
                ? Long.parseLong(text)
                : Units.duration(text).toNanos() / 1000;
    }

    private <T> Optional<T> setting(ComposeService service, Function<String, @Nullable T> parser, String... keys) {
        String text = service.text(keys);
        if (text.contains(PlanVariables.MARK)) {
            draft.todo.add(
                    String.join(".", keys) + " is " + text + ", which is not set; export it and run init again.");
        }
        return text.isEmpty() || text.contains(PlanVariables.MARK)
                ? Optional.empty()
                : Optional.ofNullable(service.get(keys).parse(unused -> parser.apply(text)));
    }

    /** Adds what a service depends on, and for the target also what it names as a host, each after its own dependencies. */
    private void addDependencies(ComposeService client, ContainerDraft container) {
        Set<String> needed = new LinkedHashSet<>(client.dependencies());
        for (ComposeService other : services.values()) {
            if (container == draft.target
                    && hostUsed(client, container, other).isPresent()
                    && !other.dependencies().contains(client.name())) {
                needed.add(other.name());
            }
        }
        for (String name : needed) {
            ComposeService service = services.get(name);
            if (service == null) {
                draft.todo.add(client.name() + " depends on " + name + ", which is not defined; add it to services.");
            } else if (visited.add(name)) {
                ContainerDraft dependency =
                        new ContainerDraft(hostUsed(client, container, service).orElse(name));
                if (runsOnce(name)) {
                    draft.todo.add(
                            name
                                    + " runs once and exits, which a plan cannot wait for; if its work is needed, do it in the command or in load.setup.");
                    addDependencies(service, dependency);
                    continue;
                }
                readContainer(service, dependency);
                dependency.chooseServicePort(service.ports(), container.portsUsedAt(dependency.name));
                addDependencies(service, dependency);
                dependency.noteUnread(service.unread());
                draft.services.add(dependency);
            }
        }
    }

    private boolean runsOnce(String name) {
        return services.values().stream()
                .anyMatch(service ->
                        service.text("depends_on", name, "condition").equals("service_completed_successfully"));
    }

    private static Optional<String> hostUsed(ComposeService client, ContainerDraft container, ComposeService server) {
        return server.name().equals(client.name())
                ? Optional.empty()
                : server.hostNames(client).stream()
                        .filter(host -> !container.addressesOf(host).isEmpty())
                        .findFirst();
    }

    private Path resolve(ConfigNode path) {
        return path.resolve(path.parse(variables::value));
    }
}
