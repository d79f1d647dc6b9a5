package dev.throttlelab.plan.parse.keys;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.KeyTable;
import dev.throttlelab.plan.parse.schema.Settings;
import java.time.Duration;
import java.util.List;

/** The keys of one service's limits: the plain ones, or those under {@code limits.services.NAME}. */
public record LimitKeys(
        Key<CpuLimit> cpus,
        Key<CpuSet> cpuset,
        Key<Duration> period,
        Key<Duration> burst,
        Key<Long> memory,
        Key<CpuLimit> request) {
    public static final String SERVICES = "limits.services";

    /** The same keys for any service, without defaults. */
    LimitKeys forServices(KeyTable.Scope scope) {
        return new LimitKeys(
                declare(scope, cpus),
                declare(scope, cpuset),
                declare(scope, period),
                declare(scope, burst),
                declare(scope, memory),
                declare(scope, request));
    }

    /** Those of one service. */
    public static LimitKeys of(String service) {
        LimitKeys any = ResourceKeys.SERVICE_LIMITS;
        String name = keyName(service);
        return new LimitKeys(
                any.cpus.named(name),
                any.cpuset.named(name),
                any.period.named(name),
                any.burst.named(name),
                any.memory.named(name),
                any.request.named(name));
    }

    /** A dot would end the name in a key, so a plan writes an underscore for it. */
    public static String keyName(String service) {
        return service.replace('.', '_');
    }

    public List<Key<?>> all() {
        return List.of(cpus, cpuset, period, burst, memory, request);
    }

    public Limits read(Settings cell) {
        return new Limits(
                cell.find(cpus),
                cell.find(cpuset),
                requireNonNullElse(cell.find(period), Limits.DEFAULT_PERIOD),
                cell.find(burst),
                cell.find(memory),
                cell.find(request),
                equals(ResourceKeys.LIMITS) ? cell.find(ResourceKeys.STARTUP_CPUS) : null);
    }

    private static <T> Key<T> declare(KeyTable.Scope scope, Key<T> plain) {
        return scope.key(plain.name().replace("limits", SERVICES + ".*"), plain.type())
                .help("As " + plain.name() + ", for that service. Default: what its own file gives it.");
    }
}
