package dev.throttlelab.plan.parse;

import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.parse.keys.Keys;
import dev.throttlelab.plan.parse.keys.LimitKeys;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.keys.ResourceKeys;
import dev.throttlelab.plan.parse.keys.TargetKeys;
import dev.throttlelab.plan.parse.keys.TargetUrl;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import java.time.Duration;
import java.util.Objects;

/** Checks the combinations of settings in one cell. A rule skips values that could not be read. */
final class CellRules {
    private CellRules() {}

    /** For a search, {@code cell} holds the lowest value that the search may try, if the plan gives one. */
    static void check(Settings cell, ProblemList problems) {
        limits(cell, ResourceKeys.LIMITS, problems);
        ServiceLimits.named(cell).forEach(name -> limits(cell, LimitKeys.of(name), problems));
        startupLimit(cell, problems);
        if (cell.isOn(ResourceKeys.EXCLUSIVE)
                && cell.find(ResourceKeys.CPUSET) == null
                && !cell.isInvalid(ResourceKeys.CPUSET)) {
            problems.add(
                    cell.origin(ResourceKeys.EXCLUSIVE), "limits.exclusive needs the CPUs to keep; add limits.cpuset");
        }
        load(cell, problems);
        url(cell, problems);
        ReplayRules.check(cell, problems);
        K6Rules.check(cell, problems);
        for (String service : CellBuilder.serviceNames(cell)) {
            if (service.equals(Service.TARGET)) {
                problems.add(
                        cell.origin(TargetKeys.SERVICE_IMAGE.named(service), TargetKeys.IMAGE),
                        "target.services.target has the name of the service that takes the load; choose another");
            }
            if (!cell.isWritten(TargetKeys.SERVICE_IMAGE.named(service))) {
                problems.add(
                        cell.origin(
                                TargetKeys.SERVICE_PORT.named(service),
                                TargetKeys.SERVICE_COMMAND.named(service),
                                TargetKeys.IMAGE),
                        "target.services." + service + " has no image; add one");
            }
        }
    }

    private static void limits(Settings cell, LimitKeys keys, ProblemList problems) {
        if (cell.isInvalid(keys.cpus()) || cell.isInvalid(keys.period())) {
            return;
        }
        Limits limits = keys.read(cell);
        CpuLimit cpus = limits.cpus();
        Long quota = limits.quotaMicros();
        Duration burst = limits.burst();
        if (cpus == null || quota == null) {
            if (burst != null) {
                problems.add(
                        cell.origin(keys.burst(), keys.cpus()),
                        keys.burst().name() + " needs a quota; set "
                                + keys.cpus().name() + ", or write limits as a list of the combinations that you want");
            }
            return;
        }
        if (quota < Limits.MIN_QUOTA_MICROS) {
            problems.add(
                    cell.origin(keys.cpus(), keys.period()),
                    quota(limits, quota) + ", and the kernel takes no less than 1ms; raise the CPUs or the period");
        }
        if (burst != null && burst.toNanos() > quota * 1000) {
            problems.add(
                    cell.origin(keys.burst(), keys.cpus(), keys.period()),
                    quota(limits, quota) + ", and the kernel takes no burst above that; lower "
                            + keys.burst().name() + " from " + Units.duration(burst));
        }
        // Docker takes any cpu_shares, so a request from the files may be above the limit.
        if (cell.isWritten(keys.request())
                && limits.request() != null
                && limits.request().millicores() > cpus.millicores()) {
            problems.add(
                    cell.origin(keys.request(), keys.cpus()),
                    keys.request().name() + " of " + limits.request() + " is above the limit of " + cpus
                            + (cpus.cpus() == 1 ? " CPU" : " CPUs") + "; lower the request");
        }
    }

    private static void startupLimit(Settings cell, ProblemList problems) {
        CpuLimit startup = cell.find(ResourceKeys.STARTUP_CPUS);
        if (startup == null || cell.isInvalid(ResourceKeys.PERIOD)) {
            return;
        }
        Limits limits = CellBuilder.limits(cell).atStartup();
        long quota = Objects.requireNonNull(limits.quotaMicros());
        Duration burst = limits.burst();
        CpuLimit request = cell.isWritten(ResourceKeys.REQUEST) ? limits.request() : null;
        if (quota < Limits.MIN_QUOTA_MICROS
                || (burst != null && burst.toNanos() > quota * 1000)
                || (request != null && request.millicores() > startup.millicores())) {
            problems.add(
                    cell.origin(ResourceKeys.STARTUP_CPUS),
                    "limits.startup_cpus: " + quota(limits, quota)
                            + ", which may not be under 1ms, limits.burst or limits.request; raise it");
        }
    }

    private static String quota(Limits limits, long micros) {
        return limits.cpus() + " CPUs over a period of " + Units.duration(limits.period()) + " is a quota of "
                + Units.duration(Duration.ofNanos(micros * 1000));
    }

    private static void load(Settings cell, ProblemList problems) {
        LoadShapes.checkCount(cell, problems);
        Integer agents = cell.find(LoadKeys.AGENTS);
        Integer connections = cell.find(LoadKeys.CONNECTIONS);
        int replicas = Objects.requireNonNullElse(cell.find(TargetKeys.REPLICAS), 1);
        if (agents != null && connections != null && connections < agents * replicas) {
            problems.add(
                    cell.origin(LoadKeys.CONNECTIONS, LoadKeys.AGENTS, TargetKeys.REPLICAS),
                    (replicas == 1
                                    ? agents + " agents cannot share " + connections + " connections"
                                    : "each agent needs a connection to each of " + replicas + " replicas")
                            + "; raise load.connections to " + agents * replicas + " or more");
        }
        if (cell.isOn(LoadKeys.TLS)) {
            if (cell.isWritten(TargetKeys.BURN)) {
                problems.add(cell.origin(LoadKeys.TLS), "the built-in target serves plain HTTP only; remove load.tls");
            }
            if (cell.isWritten(LoadKeys.TLS_CA) && cell.isOn(LoadKeys.TLS_INSECURE)) {
                problems.add(
                        cell.origin(LoadKeys.TLS_INSECURE),
                        "load.tls.insecure checks nothing, so load.tls.ca would go unused; keep one of them");
            }
        }
    }

    private static void url(Settings cell, ProblemList problems) {
        TargetUrl url = cell.find(TargetKeys.URL);
        Boolean tls = cell.find(LoadKeys.TLS);
        if (url != null && tls != null && tls != url.isHttps()) {
            problems.add(
                    cell.origin(LoadKeys.TLS, TargetKeys.URL),
                    "load.tls is " + (tls ? "on" : "off") + ", but the URL is " + url.origin()
                            + "; change its scheme, or remove load.tls");
        }
        if (url != null
                && cell.isOn(Keys.PROFILE)
                && !cell.isWritten(TargetKeys.URL_CONTAINER)
                && !cell.isWritten(TargetKeys.URL_CGROUP)) {
            problems.add(
                    cell.origin(Keys.PROFILE),
                    "a profile needs the target's processes; add target.container or target.cgroup, or leave the profile out");
        }
        if (cell.isWritten(TargetKeys.URL_CONTAINER) && cell.isWritten(TargetKeys.URL_CGROUP)) {
            problems.add(
                    cell.origin(TargetKeys.URL_CGROUP, TargetKeys.URL_CONTAINER),
                    "target has both container and cgroup; keep one of them");
        }
    }
}
