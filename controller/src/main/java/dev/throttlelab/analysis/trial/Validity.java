package dev.throttlelab.analysis.trial;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.CpuWeight;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.Severity;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Contention;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Status;
import dev.throttlelab.text.NumberFormats;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides whether a trial is valid: its limits were applied and enforced, and its driver kept up. */
public final class Validity {
    private static final double MAX_LAG_MS = 5;
    private static final double MAX_LAG_SHARE = 0.25;
    private static final long LARGEST_PAGE_BYTES = 64 * 1024;

    /** The kernel enforces a quota at ticks and carries the debt over, so a window can hold a little more. */
    private static final double OVERRUN = 1.25;

    private static final long OVERRUN_NANOS = 50_000_000;

    private final Set<Diagnostic> diagnostics = new LinkedHashSet<>();

    /** How a message names the service whose limits are being checked; empty for the one that takes the load. */
    private String ofService = "";

    private final boolean severalServices;

    private Validity(Cell cell) {
        this.severalServices = cell.services().size() > 1;
    }

    public static Status status(List<Diagnostic> diagnostics) {
        return diagnostics.stream().anyMatch(each -> each.severity() == Severity.ERROR) ? Status.INVALID : Status.VALID;
    }

    /** The errors that make a trial invalid, and the warnings about it. */
    public static List<Diagnostic> check(Cell cell, Measurement measured) {
        return check(cell, measured, 0);
    }

    /**
     * The same for one side of a gate's pair. Its verdict rests on CPU per request, which stays sound when a busy machine delays
     * a few sends. So such lag counts only against the tightest goal on latency.
     */
    public static List<Diagnostic> checkPaired(Cell cell, Measurement measured, List<Goal> goals) {
        boolean restsOnCpu = !measured.probes().isEmpty();
        boolean keptPace = measured.drivers().stream()
                .map(driver -> Measurements.lag(List.of(driver)))
                .allMatch(lag -> lag.count() == 0 || lag.percentileMs(50) <= MAX_LAG_MS);
        double tightestMs = goals.stream()
                .filter(goal -> goal.metric() == Goal.Metric.LATENCY)
                .mapToDouble(Goal::bound)
                .min()
                .orElse(Double.POSITIVE_INFINITY);
        return check(cell, measured, restsOnCpu && keptPace ? tightestMs : 0);
    }

    /** Lag is set against the p99 latency, or against {@code mattersFromMs} if that is longer. */
    private static List<Diagnostic> check(Cell cell, Measurement measured, double mattersFromMs) {
        Validity validity = new Validity(cell);
        if (!(cell.target() instanceof Target.Url)) {
            validity.checkLimits(cell.services().get(0), measured);
        }
        Contention contention = cell.contention();
        if (contention != null) {
            measured.tenants()
                    .forEach(tenant ->
                            validity.checkWeight("request of contention", contention.request(), tenant.limits()));
        }
        for (Measurement own :
                measured.byService().subList(1, measured.services().size())) {
            validity.ofService = " of " + own.service().name();
            validity.checkLimits(cell.service(own.service().name()), own);
        }
        validity.checkDrivers(measured, mattersFromMs);
        validity.diagnostics.addAll(TrialWarnings.about(List.of(measured)));
        return List.copyOf(validity.diagnostics);
    }

    private void checkLimits(Service service, Measurement measured) {
        Limits requested = service.limits();
        if (measured.probes().isEmpty()
                && (requested.cpus() != null
                        || requested.request() != null
                        || requested.cpuset() != null
                        || requested.memoryBytes() != null)) {
            diagnostics.add(
                    severalServices
                            ? TrialCode.SERVICE_LIMITS_UNREADABLE.with(service.name())
                            : TrialCode.LIMITS_UNREADABLE.with());
        }
        for (ProbeResult probe : measured.probes()) {
            CgroupLimits applied = probe.limits();
            checkQuota(requested, applied, measured.starts().stream().anyMatch(target -> target.node() != null));
            checkWeight("request", service.request(), applied);
            checkParent(service, applied.parentCpus());
            checkEnforcement(service, probe, measured.windowNanos());
            CpuSet cpuset = requested.cpuset();
            if (cpuset != null && !cpuset.equals(applied.cpuset())) {
                notApplied("cpuset", cpuset.toString(), Objects.toString(applied.cpuset(), "none"));
            }
            Long memory = requested.memoryBytes();
            Long appliedMemory = applied.memoryBytes();
            if (memory == null && appliedMemory != null) {
                diagnostics.add(
                        severalServices
                                ? TrialCode.SERVICE_MEMORY_LIMIT_UNASKED.with(appliedMemory >> 20, service.name())
                                : TrialCode.MEMORY_LIMIT_UNASKED.with(appliedMemory >> 20));
            }
            if (memory != null && (appliedMemory == null || Math.abs(memory - appliedMemory) >= LARGEST_PAGE_BYTES)) {
                notApplied(
                        "memory limit",
                        NumberFormats.count(memory, "byte"),
                        appliedMemory == null ? "none" : NumberFormats.count(appliedMemory));
            }
        }
    }

    private void checkQuota(Limits requested, CgroupLimits applied, boolean onCluster) {
        Long quota = requested.quotaMicros();
        Long actual = applied.quotaMicros();
        CpuSet given = applied.cpuset();
        if (quota != null
                && actual == null
                && requested.cpuset() == null
                && given != null
                && quota == given.size() * requested.periodMicros()
                && onCluster) {
            diagnostics.add(TrialCode.EXCLUSIVE_CPUS.with(given.toString()));
            return;
        }
        if (quota == null || actual == null) {
            if (quota != null || actual != null) {
                notApplied("CPU quota", micros(quota), micros(actual));
            }
            return;
        }
        long period = requested.periodMicros();
        if (!Objects.equals(applied.periodMicros(), period)) {
            notApplied("period", micros(period), micros(applied.periodMicros()));
        }
        // Docker's systemd driver rounds up to a whole percent of a CPU; Kubernetes raises a quota to 1 ms.
        long wholePercent = (quota * 100 + period - 1) / period * period / 100;
        if (Math.abs(actual - quota) > 1) {
            if (actual == wholePercent || (quota < Limits.MIN_QUOTA_MICROS && actual == Limits.MIN_QUOTA_MICROS)) {
                diagnostics.add(TrialCode.QUOTA_ROUNDED.with(quota / 1000.0, actual / 1000.0));
            } else {
                notApplied("CPU quota", micros(quota), micros(actual));
            }
        }
        Duration burst = requested.burst();
        long burstMicros = burst == null ? 0 : burst.toNanos() / 1000;
        if (burstMicros != requireNonNullElse(applied.burstMicros(), 0L)) {
            notApplied("burst", micros(burstMicros), micros(applied.burstMicros()));
        }
    }

    private void checkWeight(String what, @Nullable CpuLimit request, CgroupLimits applied) {
        Long weight = applied.weight();
        if (request != null
                && (weight == null || !CpuWeight.standsFor(weight, applied.cgroupVersion(), request.millicores()))) {
            notApplied(what, NumberFormats.cpus(request.toString()), "a weight of " + Objects.toString(weight, "none"));
        }
    }

    private void checkParent(Service service, @Nullable Double parentCpus) {
        if (parentCpus == null) {
            return;
        }
        CpuLimit requested = service.limits().cpus();
        if (requested == null) {
            diagnostics.add(
                    severalServices
                            ? TrialCode.SERVICE_PARENT_QUOTA.with(parentCpus, service.name())
                            : TrialCode.PARENT_QUOTA.with(parentCpus));
        } else if (parentCpus < requested.cpus() * 0.999) {
            diagnostics.add(
                    severalServices
                            ? TrialCode.SERVICE_PARENT_QUOTA_TIGHTER.with(parentCpus, requested.cpus(), service.name())
                            : TrialCode.PARENT_QUOTA_TIGHTER.with(parentCpus, requested.cpus()));
        }
    }

    private void checkEnforcement(Service service, ProbeResult probe, long windowNanos) {
        Long quota = probe.limits().quotaMicros();
        Long period = probe.limits().periodMicros();
        if (quota == null || period == null) {
            return;
        }
        // A window touches up to two periods more than fit inside it.
        double periods = windowNanos / 1000.0 / period + 2;
        double allowedNanos =
                (periods * quota + requireNonNullElse(probe.limits().burstMicros(), 0L)) * 1000;
        if (probe.window().usageNanos() > allowedNanos * OVERRUN + OVERRUN_NANOS) {
            double used = (double) probe.window().usageNanos() / windowNanos;
            double allowed = (double) quota / period;
            diagnostics.add(
                    severalServices
                            ? TrialCode.SERVICE_LIMIT_NOT_ENFORCED.with(used, allowed, service.name())
                            : TrialCode.LIMIT_NOT_ENFORCED.with(used, allowed));
        }
    }

    private void checkDrivers(Measurement measured, double mattersFromMs) {
        Latencies latencies = TrialLatencies.measured(List.of(measured));
        for (DriverResult driver : measured.drivers()) {
            driver.exhausted().forEach(what -> diagnostics.add(TrialCode.DRIVER_EXHAUSTED.with(what)));
            double lag = Measurements.lagP99Ms(List.of(driver));
            if (latencies.count() > 0
                    && lag > MAX_LAG_MS
                    && lag > MAX_LAG_SHARE * Math.max(mattersFromMs, latencies.percentileMs(99))) {
                diagnostics.add(TrialCode.DRIVER_FELL_BEHIND.with(lag, latencies.percentileMs(99)));
            }
        }
    }

    private void notApplied(String what, String requested, String actual) {
        diagnostics.add(TrialCode.LIMIT_NOT_APPLIED.with(what + ofService, requested, actual));
    }

    private static String micros(@Nullable Long micros) {
        return micros == null || micros == 0 ? "none" : NumberFormats.plain(micros / 1000.0) + " ms";
    }
}
