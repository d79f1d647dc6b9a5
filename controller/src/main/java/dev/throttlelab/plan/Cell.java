package dev.throttlelab.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One combination of a plan's axes.
 *
 * @param id the axes by their shortest unique keys, such as {@code cpus=0.5,arrivals=poisson}; {@code all} with no axes
 * @param params the axes' values by full key: a number for a plain number, otherwise canonical text
 * @param settings every resolved setting by full key, defaults included, in canonical text and free of secrets
 * @param services first the one that takes the load, and then the others; those of {@code target.services} start in this order
 * @param load for a lab, the defaults, which are never used
 */
public record Cell(
        String id,
        Map<String, Object> params,
        Map<String, String> settings,
        List<Service> services,
        @Nullable Contention contention,
        Load load) {
    public static final String PROFILE = "profile";

    public Target target() {
        return services.get(0).source();
    }

    public int replicas() {
        return services.get(0).replicas();
    }

    public Limits limits() {
        return services.get(0).limits();
    }

    /** The services other than the one that takes the load. */
    public List<Service> dependencies() {
        return services.subList(1, services.size());
    }

    public Service service(String name) {
        return services.stream()
                .filter(service -> service.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the cell " + id + " has no service " + name));
    }

    /** The cell with one service under other limits, and the same id, params and settings. */
    public Cell withLimits(String name, Limits limits) {
        List<Service> changed = new ArrayList<>(services);
        changed.set(services.indexOf(service(name)), service(name).withLimits(limits));
        return new Cell(id, params, settings, List.copyOf(changed), contention, load);
    }

    /** The cell under the limits that its target has until it is ready. */
    public Cell starting() {
        return withLimits(services.get(0).name(), limits().atStartup());
    }

    /** Those of all services. Two deployments that are up at once would both write to these. */
    public List<Target.Mount> writableMounts() {
        return services.stream()
                .flatMap(service ->
                        service.source() instanceof Target.Image image ? image.mounts().stream() : Stream.empty())
                .filter(mount -> !mount.readOnly())
                .toList();
    }

    /** Whether a k6 script is its load. A stored cell knows that too, though it lacks the script. */
    public boolean hasScript() {
        return settings.containsKey(K6Script.KEY);
    }

    /** Whether its services' stacks are sampled. */
    public boolean isProfiled() {
        return "true".equals(settings.get(PROFILE));
    }

    public boolean isLab() {
        return target() instanceof Target.Lab;
    }
}
