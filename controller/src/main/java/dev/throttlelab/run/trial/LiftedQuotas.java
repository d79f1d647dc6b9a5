package dev.throttlelab.run.trial;

import dev.throttlelab.api.cgroup.CgroupLimits;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Service;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.RuntimeFault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lifts the CPU quotas of running services. Closing puts them back, and fails unless the kernel then shows them as they were. */
final class LiftedQuotas implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LiftedQuotas.class);

    /** A kubelet may change a pod's own quota a moment after its container's. */
    private static final Duration RETURN_TIMEOUT = Duration.ofSeconds(5);

    private static final Duration POLL = Duration.ofMillis(100);

    private final Deployment deployment;
    private final List<Touched> touched = new ArrayList<>();
    private final List<String> kept = new ArrayList<>();

    private record Touched(Service service, Supplier<List<Quota>> now, List<Quota> before) {}

    /** What the kernel enforces on one replica. */
    record Quota(
            @Nullable Long micros,
            @Nullable Long periodMicros,
            @Nullable Long burstMicros,
            @Nullable Double parentCpus) {
        static Quota of(Replica.ProbeHandle probe) {
            CgroupLimits limits =
                    probe.agent().call(Route.INSPECT, probe.cgroup()).limits();
            return new Quota(limits.quotaMicros(), limits.periodMicros(), limits.burstMicros(), limits.parentCpus());
        }
    }

    LiftedQuotas(Deployment deployment) {
        this.deployment = deployment;
    }

    /** A quota that cannot be read, and so could not be checked afterwards, is kept. */
    void lift(Service service, List<Replica> replicas) {
        List<Replica.ProbeHandle> probes = replicas.stream()
                .flatMap(replica -> Stream.ofNullable(replica.probe()))
                .toList();
        CpuLimit cpus = service.limits().cpus();
        int machineCpus = probes.stream()
                .mapToInt(probe -> probe.agent().machine().cpus().size())
                .max()
                .orElse(Integer.MAX_VALUE);
        if (cpus == null || cpus.cpus() >= machineCpus) {
            return;
        }
        if (probes.isEmpty() || probes.size() < replicas.size()) {
            kept.add(service.name());
            return;
        }
        lift(
                service,
                CpuLimit.of(machineCpus),
                () -> probes.stream().map(Quota::of).toList());
    }

    void lift(Service service, CpuLimit wholeMachine, Supplier<List<Quota>> now) {
        // Before the attempt, which may fail after it has changed some replicas.
        touched.add(new Touched(service, now, now.get()));
        try {
            deployment.liftQuota(service, wholeMachine);
        } catch (RuntimeFault e) {
            LOG.warn("the quota of {} stays for the warm-up: {}", service.name(), e.reason());
            kept.add(service.name());
        }
    }

    /** Whether there was a quota to lift, and none was kept. */
    boolean isComplete() {
        return !touched.isEmpty() && kept.isEmpty();
    }

    Stream<Diagnostic> warnings() {
        return kept.isEmpty() ? Stream.of() : Stream.of(TrialCode.QUOTA_NOT_LIFTED.with(String.join(", ", kept)));
    }

    /** Neither an interruption nor one service's failure leaves another's quota lifted. */
    @Override
    public void close() {
        List<RuntimeException> failures = new ArrayList<>();
        for (Touched each : touched) {
            attempt(() -> restore(each), failures);
        }
        for (Touched each : touched) {
            attempt(() -> requireRestored(each), failures);
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    /** A thread is interrupted only once, so the second try completes. The interruption outranks any fault. */
    private static void attempt(Runnable step, List<RuntimeException> failures) {
        try {
            step.run();
        } catch (Interruption e) {
            failures.add(0, e);
            attempt(step, failures);
        } catch (RuntimeFault e) {
            failures.add(e);
        }
    }

    private void restore(Touched each) {
        try {
            deployment.restoreQuota(each.service);
        } catch (RuntimeFault e) {
            // A runtime that refused the one change may well refuse the other.
            if (!kept.contains(each.service.name())) {
                throw e;
            }
        }
    }

    private static void requireRestored(Touched each) {
        if (!Interruption.poll(RETURN_TIMEOUT, POLL, () -> each.now.get().equals(each.before))) {
            throw new RuntimeFault("the CPU quota of " + each.service.name()
                    + " was not back after the warm-up; set load.fast_warmup to false");
        }
    }
}
