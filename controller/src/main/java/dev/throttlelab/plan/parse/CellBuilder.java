package dev.throttlelab.plan.parse;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.protocol.ServeOrder;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Contention;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.keys.LabKeys;
import dev.throttlelab.plan.parse.keys.LimitKeys;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.keys.ResourceKeys;
import dev.throttlelab.plan.parse.keys.TargetKeys;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.TargetKind;
import dev.throttlelab.plan.parse.schema.ValueTypes.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the typed parts of a cell from its complete settings. */
final class CellBuilder {
    private static final Duration LEAST_AUTO_WARMUP = Duration.ofSeconds(20);
    private static final Duration LEAST_FAST_WARMUP = Duration.ofSeconds(5);
    static final Duration DEFAULT_MAX_WARMUP = Duration.ofMinutes(10);

    private CellBuilder() {}

    /** {@code shortNames} has each axis's name in an id, by its full key. A plan that {@code timesStartup} asks how long a start takes to get warm. */
    static Cell cell(
            Settings cell,
            Map<String, String> shortNames,
            List<Service> services,
            RequestBuilder requests,
            boolean timesStartup) {
        Map<String, Object> params = new LinkedHashMap<>();
        shortNames.keySet().forEach(axis -> params.put(axis, Cells.param(axis, cell.text(axis))));
        boolean takesLoad = !(services.get(0).source() instanceof Target.Lab);
        boolean fast = requireNonNullElse(
                cell.find(LoadKeys.FAST_WARMUP), takesLoad && !timesStartup && !reachesOutside(services));
        return new Cell(
                Cells.id(shortNames, cell::text),
                Collections.unmodifiableMap(params),
                cell.texts(),
                services,
                contention(cell),
                load(cell, requests, fast));
    }

    /** Whether the plan shows that its load may reach something that the run did not start. */
    private static boolean reachesOutside(List<Service> services) {
        return services.stream()
                .map(Service::source)
                .anyMatch(source -> source instanceof Target.Url
                        || (source instanceof Target.Stack stack && stack.reachesOutside())
                        || (source instanceof Target.Image image
                                && (image.network() != null
                                        || !image.mounts().stream().allMatch(Target.Mount::readOnly))));
    }

    static Limits limits(Settings cell) {
        return ResourceKeys.LIMITS.read(cell);
    }

    private static @Nullable Contention contention(Settings cell) {
        return cell.isOn(ResourceKeys.CONTENTION)
                ? new Contention(
                        cell.find(ResourceKeys.CONTENTION_THREADS),
                        cell.get(ResourceKeys.CONTENTION_REQUEST),
                        cell.isOn(ResourceKeys.EXCLUSIVE))
                : null;
    }

    private static Load load(Settings cell, RequestBuilder requests, boolean fast) {
        Duration warmup = cell.find(LoadKeys.WARMUP);
        Duration maxWarmup = requireNonNullElse(cell.find(LoadKeys.MAX_WARMUP), DEFAULT_MAX_WARMUP);
        return new Load(
                LoadShapes.profile(cell),
                requireNonNullElse(
                        warmup, Collections.min(List.of(fast ? LEAST_FAST_WARMUP : LEAST_AUTO_WARMUP, maxWarmup))),
                warmup == null ? maxWarmup : null,
                warmup == null && fast,
                cell.get(LoadKeys.TIMEOUT),
                cell.get(LoadKeys.CONNECTIONS),
                cell.get(LoadKeys.AGENTS),
                cell.get(LoadKeys.SEED),
                cell.get(LoadKeys.HTTP).equals("2"),
                requests.tls(cell),
                requests.ofSetup(cell),
                cell.find(LoadKeys.SETUP_EVERY),
                requests.values,
                requests.ofLoad(cell),
                JourneySection.journeys(cell),
                cell.find(LoadKeys.K6));
    }

    private static Target target(Settings cell, TargetKind kind, Path folder) {
        return switch (kind) {
            case COMPOSE, MANIFESTS -> throw new IllegalArgumentException("a stack's files give its services");
            case LAB -> LabKeys.target(cell);
            case URL ->
                new Target.Url(
                        SecretText.plain(cell.get(TargetKeys.URL).origin()),
                        cell.find(TargetKeys.URL_CONTAINER),
                        cell.find(TargetKeys.URL_CGROUP));
            case IMAGE ->
                new Target.Image(
                        cell.get(TargetKeys.IMAGE),
                        cell.find(TargetKeys.PORT),
                        words(cell, TargetKeys.ENTRYPOINT).value(),
                        words(cell, TargetKeys.COMMAND).value(),
                        cell.find(TargetKeys.WORKDIR),
                        cell.map(TargetKeys.ENV),
                        ready(cell),
                        cell.list(TargetKeys.MOUNTS),
                        cell.find(TargetKeys.NETWORK),
                        cell.find(TargetKeys.USER),
                        written(cell, TargetKeys.IMAGE, TargetKeys.ENTRYPOINT, TargetKeys.COMMAND));
            case COMMAND ->
                new Target.Command(
                        words(cell, TargetKeys.COMMAND).value(),
                        cell.find(TargetKeys.PORT),
                        cell.map(TargetKeys.ENV),
                        ready(cell),
                        folder.resolve(requireNonNullElse(cell.find(TargetKeys.WORKDIR), ""))
                                .normalize());
            case BUILT_IN -> new Target.BuiltIn(serve(cell), cell.find(TargetKeys.PROCESSORS));
        };
    }

    private static ServeOrder serve(Settings cell) {
        ServeOrder.Neighbor neighbor = cell.isOn(TargetKeys.NEIGHBOR)
                ? new ServeOrder.Neighbor(cell.get(TargetKeys.NEIGHBOR_THREADS), cell.get(TargetKeys.NEIGHBOR_NICE))
                : null;
        return new ServeOrder(
                requireNonNullElse(cell.find(TargetKeys.BURN), Duration.ZERO).toNanos(),
                cell.find(TargetKeys.THREADS),
                cell.get(TargetKeys.THREADING),
                cell.get(TargetKeys.ACCESS_LOG),
                neighbor);
    }

    static Target.Ready ready(Settings cell) {
        return new Target.Ready(cell.find(TargetKeys.READY), cell.get(TargetKeys.READY_TIMEOUT));
    }

    static List<String> serviceNames(Settings cell) {
        return cell.namesUnder("target.services").stream()
                .map(rest -> rest.substring(0, rest.indexOf('.')))
                .distinct()
                .toList();
    }

    /** Those of a target that is not a stack. */
    static List<Service> services(Settings cell, TargetKind kind, Path folder) {
        List<Service> services = new ArrayList<>();
        services.add(
                new Service(Service.TARGET, target(cell, kind, folder), cell.get(TargetKeys.REPLICAS), limits(cell)));
        serviceNames(cell)
                .forEach(name -> services.add(new Service(
                        name, dependency(cell, name), 1, LimitKeys.of(name).read(cell))));
        return List.copyOf(services);
    }

    private static Target.Image dependency(Settings cell, String name) {
        Key<String> image = TargetKeys.SERVICE_IMAGE.named(name);
        Key<Words> entrypoint = TargetKeys.SERVICE_ENTRYPOINT.named(name);
        Key<Words> command = TargetKeys.SERVICE_COMMAND.named(name);
        return new Target.Image(
                cell.get(image),
                cell.find(TargetKeys.SERVICE_PORT.named(name)),
                words(cell, entrypoint).value(),
                words(cell, command).value(),
                null,
                cell.map(TargetKeys.SERVICE_ENV.named(name)),
                new Target.Ready(null, cell.get(TargetKeys.READY_TIMEOUT)),
                cell.list(TargetKeys.SERVICE_MOUNTS.named(name)),
                null,
                null,
                written(cell, image, entrypoint, command));
    }

    private static Target.Launch written(Settings cell, Key<String> image, Key<Words> entrypoint, Key<Words> command) {
        return new Target.Launch(
                cell.text(image.name()),
                words(cell, entrypoint).written(),
                words(cell, command).written());
    }

    private static Words words(Settings cell, Key<Words> key) {
        return requireNonNullElse(cell.find(key), new Words(List.of(), List.of()));
    }
}
