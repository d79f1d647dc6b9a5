package dev.throttlelab.plan.parse;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.ServeOrder;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Contention;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.SecretText;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.LabKeys;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.schema.TargetKind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the typed parts of a cell from its complete settings. */
final class CellBuilder {
    private static final Duration LEAST_AUTO_WARMUP = Duration.ofSeconds(20);
    private static final Duration DEFAULT_MAX_WARMUP = Duration.ofMinutes(10);

    private CellBuilder() {}

    /** {@code shortNames} has each axis's name in an id, by its full key. */
    static Cell cell(
            Settings cell, Map<String, String> shortNames, TargetKind kind, Path folder, RequestBuilder requests) {
        Map<String, Object> params = new LinkedHashMap<>();
        shortNames.keySet().forEach(axis -> params.put(axis, Cells.param(axis, cell.text(axis))));
        return new Cell(
                Cells.id(shortNames, cell::text),
                Collections.unmodifiableMap(params),
                cell.texts(),
                List.of(new Service(Service.TARGET, target(cell, kind, folder), cell.get(Keys.REPLICAS), limits(cell))),
                contention(cell),
                load(cell, requests.tls(cell), requests.ofSetup(cell), requests.values(), requests.ofLoad(cell)));
    }

    static Limits limits(Settings cell) {
        return new Limits(
                cell.find(Keys.CPUS),
                cell.find(Keys.CPUSET),
                cell.get(Keys.PERIOD),
                cell.find(Keys.BURST),
                cell.find(Keys.MEMORY),
                cell.find(Keys.REQUEST),
                cell.find(Keys.STARTUP_CPUS));
    }

    private static @Nullable Contention contention(Settings cell) {
        return cell.isOn(Keys.CONTENTION)
                ? new Contention(
                        cell.find(Keys.CONTENTION_THREADS),
                        cell.get(Keys.CONTENTION_REQUEST),
                        cell.isOn(Keys.EXCLUSIVE))
                : null;
    }

    static Load load(
            Settings cell,
            Load.@Nullable Tls tls,
            List<Load.Request> setup,
            Map<String, LoadOrder.Values> values,
            List<Load.Request> requests) {
        Duration warmup = cell.find(Keys.WARMUP);
        Duration maxWarmup = requireNonNullElse(cell.find(Keys.MAX_WARMUP), DEFAULT_MAX_WARMUP);
        return new Load(
                LoadShapes.profile(cell),
                requireNonNullElse(warmup, Collections.min(List.of(LEAST_AUTO_WARMUP, maxWarmup))),
                warmup == null ? maxWarmup : null,
                cell.get(Keys.TIMEOUT),
                cell.get(Keys.CONNECTIONS),
                cell.get(Keys.AGENTS),
                cell.get(Keys.SEED),
                cell.get(Keys.HTTP).equals("2"),
                tls,
                setup,
                values,
                requests);
    }

    private static Target target(Settings cell, TargetKind kind, Path folder) {
        return switch (kind) {
            case LAB -> LabKeys.target(cell);
            case URL ->
                new Target.Url(
                        SecretText.plain(cell.get(Keys.URL).origin()),
                        cell.find(Keys.URL_CONTAINER),
                        cell.find(Keys.URL_CGROUP));
            case IMAGE ->
                new Target.Image(
                        cell.get(Keys.IMAGE),
                        cell.find(Keys.PORT),
                        cell.list(Keys.ENTRYPOINT),
                        cell.list(Keys.COMMAND),
                        cell.find(Keys.WORKDIR),
                        cell.map(Keys.ENV),
                        ready(cell),
                        cell.list(Keys.MOUNTS),
                        cell.find(Keys.NETWORK),
                        services(cell),
                        cell.find(Keys.USER));
            case COMMAND ->
                new Target.Command(
                        cell.list(Keys.COMMAND),
                        cell.find(Keys.PORT),
                        cell.map(Keys.ENV),
                        ready(cell),
                        folder.resolve(requireNonNullElse(cell.find(Keys.WORKDIR), ""))
                                .normalize());
            case BUILT_IN -> new Target.BuiltIn(serve(cell), cell.find(Keys.PROCESSORS));
        };
    }

    private static ServeOrder serve(Settings cell) {
        ServeOrder.Neighbor neighbor = cell.isOn(Keys.NEIGHBOR)
                ? new ServeOrder.Neighbor(cell.get(Keys.NEIGHBOR_THREADS), cell.get(Keys.NEIGHBOR_NICE))
                : null;
        return new ServeOrder(
                requireNonNullElse(cell.find(Keys.BURN), Duration.ZERO).toNanos(),
                cell.find(Keys.THREADS),
                cell.get(Keys.THREADING),
                cell.get(Keys.ACCESS_LOG),
                neighbor);
    }

    private static Target.Ready ready(Settings cell) {
        return new Target.Ready(cell.find(Keys.READY), cell.get(Keys.READY_TIMEOUT));
    }

    static List<String> serviceNames(Settings cell) {
        return cell.namesUnder("target.services").stream()
                .map(rest -> rest.substring(0, rest.indexOf('.')))
                .distinct()
                .toList();
    }

    private static Map<String, Target.Service> services(Settings cell) {
        Map<String, Target.Service> services = new LinkedHashMap<>();
        for (String name : serviceNames(cell)) {
            services.put(
                    name,
                    new Target.Service(
                            cell.get(Keys.SERVICE_IMAGE.named(name)),
                            cell.map(Keys.SERVICE_ENV.named(name)),
                            cell.list(Keys.SERVICE_ENTRYPOINT.named(name)),
                            cell.list(Keys.SERVICE_COMMAND.named(name)),
                            cell.list(Keys.SERVICE_MOUNTS.named(name)),
                            cell.find(Keys.SERVICE_PORT.named(name))));
        }
        return Collections.unmodifiableMap(services);
    }
}
