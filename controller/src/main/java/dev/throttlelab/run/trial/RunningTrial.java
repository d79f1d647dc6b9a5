package dev.throttlelab.run.trial;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.K6Script;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Outage;
import dev.throttlelab.runtime.ProfileFlags;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One start of a target, measured a window at a time. The target starts with the first window. A failure ends the trial,
 * and is the outcome of every later window too. Not thread-safe.
 */
final class RunningTrial implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunningTrial.class);

    /** Time for a runtime to learn that a process has ended, once a call to it has failed. */
    private static final Duration EXIT_NOTICE_DELAY = Duration.ofMillis(300);

    /** The same on a cluster, where a kubelet polls once per second and then tells the API server. */
    private static final Duration CLUSTER_EXIT_NOTICE_DELAY = Duration.ofSeconds(4);

    private final TargetRuntime runtime;
    private final Cell cell;
    private final Slot slot;
    private final TrialListener listener;
    private final SecretRedactor redactor;
    private final Partner partner;
    private final GrpcTypes grpcTypes = new GrpcTypes();
    private Cell applied;
    private @Nullable Deployment deployment;
    private @Nullable Tenants tenants;
    private @Nullable ReadyTargets targets;
    private @Nullable TrialOutcome failure;

    RunningTrial(
            TargetRuntime runtime,
            Cell cell,
            Slot slot,
            TrialListener listener,
            SecretRedactor redactor,
            Partner partner) {
        this.runtime = runtime;
        this.cell = cell.starting();
        this.slot = slot;
        this.listener = listener;
        this.redactor = redactor;
        this.partner = partner;
        this.applied = this.cell;
    }

    /** Sets the window's limits in place if they differ, and runs its warm-up and its load. */
    TrialOutcome measure(Window window) {
        if (failure != null) {
            return failure;
        }
        try {
            if (deployment == null) {
                listener.onProgress(TrialPhase.STARTING, null);
                deployment = runtime.deploy(cell, slot);
            }
            return measure(deployment, window);
        } catch (RuntimeFault fault) {
            if (deployment == null && !runtime.answers()) {
                throw new Outage(fault);
            }
            failure = deployment == null ? redactor.failed(List.of(fault.reason()), "") : failed(deployment, fault);
            return failure;
        } catch (Interruption | BadPlanException | Partner.Lost e) {
            throw e;
        } catch (RuntimeException bug) {
            LOG.error("a bug", bug);
            failure = redactor.failed(List.of("throttlelab has a bug; please report it with run.log: " + bug), "");
            return failure;
        }
    }

    /** Stops the load and removes the target, even when interrupted. */
    @Override
    public void close() {
        Deployment started = deployment;
        if (started != null) {
            listener.onProgress(TrialPhase.REMOVING, null);
            remove(() -> started.drivers().forEach(AgentClient::reset));
            remove(started::close);
        }
        if (tenants != null) {
            remove(tenants::close);
        }
    }

    /** A step that fails stops neither the next nor the run, which removes what is left as it ends. */
    private static void remove(Runnable step) {
        try {
            Interruption.runToCompletion(step);
        } catch (RuntimeException e) {
            LOG.error("cleaning up failed", e);
        }
    }

    private TrialOutcome failed(Deployment deployment, RuntimeFault fault) {
        List<String> causes = causes(deployment, fault);
        String logs = deployment.logs();
        if (cell.isProfiled() && ProfileFlags.stoppedNode(logs)) {
            causes = List.of("with the profile's flags, Node needs a /tmp that it can write to; add one to its image");
        }
        learnRenewals(deployment);
        return redactor.failed(causes, logs);
    }

    private void learnRenewals(Deployment deployment) {
        redactor.catchUp(() -> deployment.drivers().stream()
                .map(driver -> driver.ask(Route.LOAD_CAPTURED))
                .toList());
    }

    private TrialOutcome measure(Deployment deployment, Window window) {
        for (AgentClient driver : deployment.drivers()) {
            if (targets == null) {
                // What one side of a pair can spare, the other side and its drivers may need.
                CpuSet spare = slot.paired() ? null : deployment.spareCpus();
                driver.pin(spare != null ? spare : slot.driverCpus(), spare != null || hasDriverCpusToItself());
            }
            if (!cell.isLab() && !cell.hasScript()) {
                driver.warmUp(window.cell().load().profile().peakRate()
                        * window.cell().load().requestsPerArrival()
                        / deployment.drivers().size());
            }
        }
        if (targets == null) {
            if (cell.contention() != null) {
                // Before the target, which starts on a busy node too.
                tenants = new Tenants(runtime, cell, cell.contention(), slot);
                tenants.start();
            }
            targets = ReadyTargets.start(deployment, cell, slot);
        }
        for (Service service : window.cell().services()) {
            if (!service.limits().equals(applied.service(service.name()).limits())) {
                deployment.setLimits(service.name(), service.limits());
            }
        }
        applied = window.cell();
        learnRenewals(deployment);
        K6Script script = applied.load().k6();
        if (script != null) {
            redactor.startScript();
            return new K6Trial(deployment, applied, script, targets, tenants, listener)
                    .run(window.repetition(), slot.driverCpus());
        }
        return cell.target() instanceof Target.Lab lab
                ? LabTrial.run(deployment, lab, targets, listener)
                : new LoadTrial(deployment, window.cell(), targets, tenants, listener, partner)
                        .run(window.repetition(), redactor, grpcTypes);
    }

    private boolean hasDriverCpusToItself() {
        return slot.driverCpus() != null
                && !slot.paired()
                && cell.contention() == null
                && cell.dependencies().isEmpty();
    }

    /** The first call to fail is often a symptom: a target ends with its driver, and a probe fails with its target. */
    private List<String> causes(Deployment deployment, RuntimeFault fault) {
        Set<String> causes = new LinkedHashSet<>();
        if (deployment.drivers().stream().anyMatch(AgentClient::isLost)) {
            causes.add(fault.reason());
        } else if (!deployment.drivers().stream().allMatch(AgentClient::answers)) {
            causes.add("the driver was lost");
        }
        long deadline =
                System.nanoTime() + (runtime.isCluster() ? CLUSTER_EXIT_NOTICE_DELAY : EXIT_NOTICE_DELAY).toNanos();
        try {
            do {
                Interruption.sleep(EXIT_NOTICE_DELAY);
                deployment.checkAlive();
            } while (System.nanoTime() < deadline);
        } catch (RuntimeFault ended) {
            causes.add(ended.reason());
        }
        return causes.isEmpty() ? List.of(fault.reason()) : List.copyOf(causes);
    }
}
