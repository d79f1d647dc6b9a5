package dev.throttlelab.plan.parse;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.input.compose.ComposeProject;
import dev.throttlelab.input.manifests.ManifestSet;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.ComposeSource;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.StackFiles;
import dev.throttlelab.plan.StackService;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.WorkloadContainer;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.LimitKeys;
import dev.throttlelab.plan.parse.keys.ResourceKeys;
import dev.throttlelab.plan.parse.keys.TargetKeys;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.ParseContext;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.units.Spelling;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the files of a plan whose target is a stack, once for each version of them, and makes each cell's services. */
final class StackSection {
    /** {@code services} starts with the one that takes the load. */
    private record Resolved(StackFiles files, List<StackService> services) {}

    private final TargetKind kind;
    private final Key<?> marker;
    private final ParseContext context;
    private final Map<String, String> environment;
    private final Map<Object, StackFiles> read = new LinkedHashMap<>();
    private final IdentityHashMap<Settings, Resolved> cells = new IdentityHashMap<>();

    StackSection(TargetKind kind, ParseContext context, Map<String, String> environment) {
        this.kind = kind;
        this.marker = requireNonNull(Keys.PLAN.key(kind.marker));
        this.context = context;
        this.environment = environment;
    }

    /** Adds to a cell's settings what its files say. If those cannot be read, nothing more can be checked. */
    void complete(Settings cell) {
        if (Stream.of(marker, TargetKeys.SERVICE, TargetKeys.PROFILES, TargetKeys.ENV_FILES, TargetKeys.REACH_OUTSIDE)
                .anyMatch(cell::isInvalid)) {
            throw context.refusal();
        }
        StackFiles files;
        List<StackService> services;
        try {
            files = files(cell);
            services = new ArrayList<>(files.services());
            if (files instanceof ManifestSet manifests) {
                manifests
                        .refusals(cell.get(TargetKeys.REACH_OUTSIDE))
                        .forEach(why -> context.report(cell.origin(marker), kind.marker + ": " + why));
            }
        } catch (BadPlanException e) {
            throw refusal(cell, marker, kind.marker + ": " + e.getMessage());
        }
        for (String job : cell.list(TargetKeys.JOBS)) {
            List<String> names = names(services);
            if (!services.removeIf(service -> service.name().equals(job))) {
                context.report(
                        cell.origin(TargetKeys.JOBS),
                        "target.jobs: " + Spelling.quote(job) + " is no service, or is known as a job already; "
                                + Spelling.suggest(job, names));
            }
        }
        String loaded = loaded(cell, names(services));
        services.sort(Comparator.comparing(service -> !service.name().equals(loaded)));
        StackService first = services.get(0);
        ServiceLimits.bind(cell, names(services), context.problems());
        for (StackService service : services) {
            ServiceLimits.defaultTo(
                    cell, service.equals(first) ? ResourceKeys.LIMITS : LimitKeys.of(service.name()), service.today());
        }
        if (!cell.isWritten(TargetKeys.REPLICAS)) {
            cell.put(TargetKeys.REPLICAS.name(), byDefault(first.replicas()));
        }
        List<Integer> ports = first.published().isEmpty() ? first.ports() : first.published();
        if (!cell.isWritten(TargetKeys.PORT) && ports.size() == 1) {
            cell.put(TargetKeys.PORT.name(), byDefault(ports.get(0)));
        } else if (!cell.isWritten(TargetKeys.PORT)) {
            context.report(
                    cell.origin(TargetKeys.SERVICE, marker),
                    "the files give the service " + loaded + (ports.isEmpty() ? " no port" : " the ports " + ports)
                            + "; say which to load with target.port, as it is inside the container");
        }
        cells.put(cell, new Resolved(files, services));
    }

    /** Those of a completed cell that has no problem. */
    List<Service> services(Settings cell) {
        Resolved resolved = requireNonNull(cells.get(cell));
        StackService first = resolved.services.get(0);
        Function<String, Target> sources = sources(cell, resolved.files, first.name());
        // The containers of a pod have their replicas in common.
        String pod = first.name().split("/", -1)[0];
        return resolved.services.stream()
                .map(service -> service.equals(first)
                        ? new Service(
                                first.name(),
                                sources.apply(first.name()),
                                cell.get(TargetKeys.REPLICAS),
                                CellBuilder.limits(cell),
                                first.today())
                        : new Service(
                                service.name(),
                                sources.apply(service.name()),
                                service.name().split("/", -1)[0].equals(pod)
                                        ? cell.get(TargetKeys.REPLICAS)
                                        : service.replicas(),
                                LimitKeys.of(service.name()).read(cell),
                                service.today()))
                .toList();
    }

    Secrets secrets() {
        return read.values().stream().map(StackFiles::secrets).reduce(Secrets.NONE, Secrets::and);
    }

    private StackFiles files(Settings cell) {
        if (kind == TargetKind.MANIFESTS) {
            List<Path> paths = cell.list(TargetKeys.MANIFESTS).stream()
                    .map(context::resolve)
                    .toList();
            return read.computeIfAbsent(paths, key -> ManifestSet.read(paths));
        }
        ComposeSource source = composeSource(cell);
        return read.computeIfAbsent(source, key -> ComposeProject.resolve(source));
    }

    /** Gives each service's source by its name. */
    private Function<String, Target> sources(Settings cell, StackFiles files, String loaded) {
        if (files instanceof ManifestSet manifests) {
            Map<String, WorkloadContainer> containers = manifests.containers();
            return name -> new Target.Manifests(
                    manifests.model(),
                    requireNonNull(containers.get(name)),
                    loaded,
                    cell.get(TargetKeys.PORT),
                    CellBuilder.ready(cell),
                    cell.get(TargetKeys.REACH_OUTSIDE));
        }
        Target project = project(cell, files, loaded);
        return name -> project;
    }

    private Target project(Settings cell, StackFiles files, String service) {
        return new Target.Compose(
                composeSource(cell),
                ((ComposeProject) files).model(),
                service,
                cell.get(TargetKeys.PORT),
                CellBuilder.ready(cell),
                cell.map(TargetKeys.ENV),
                seeds(cell),
                cell.get(TargetKeys.REACH_OUTSIDE));
    }

    private ComposeSource composeSource(Settings cell) {
        Map<String, String> variables = new HashMap<>(environment);
        variables.putAll(SecretText.values(cell.map(TargetKeys.VARIABLES)));
        return new ComposeSource(
                cell.list(TargetKeys.COMPOSE).stream().map(context::resolve).toList(),
                cell.list(TargetKeys.PROFILES),
                cell.list(TargetKeys.ENV_FILES).stream().map(context::resolve).toList(),
                variables);
    }

    private static Map<String, String> seeds(Settings cell) {
        Map<String, String> seeds = new LinkedHashMap<>();
        for (String seed : cell.list(TargetKeys.SEED_VOLUMES)) {
            String[] parts = seed.split("=", 2);
            seeds.put(parts[0], parts.length == 1 ? "" : parts[1]);
        }
        return seeds;
    }

    private String loaded(Settings cell, List<String> names) {
        String chosen = cell.find(TargetKeys.SERVICE);
        if (names.isEmpty()) {
            throw refusal(cell, marker, kind.marker + ": the files have no service that keeps running");
        }
        if (chosen == null && names.size() > 1) {
            throw refusal(
                    cell, marker, "say which service takes the load with target.service: " + String.join(", ", names));
        }
        if (chosen != null && !names.contains(chosen)) {
            throw refusal(
                    cell,
                    TargetKeys.SERVICE,
                    "target.service: " + Spelling.quote(chosen) + " is no service that keeps running; "
                            + Spelling.suggest(chosen, names));
        }
        return chosen == null ? names.get(0) : chosen;
    }

    private BadPlanException refusal(Settings cell, Key<?> key, String problem) {
        context.report(cell.origin(key), problem);
        return context.refusal();
    }

    private static List<String> names(List<StackService> services) {
        return services.stream().map(StackService::name).toList();
    }

    private static ParsedValue<Integer> byDefault(int value) {
        return new ParsedValue<>(value, Integer.toString(value), SourceLocation.DEFAULT, false);
    }
}
