package dev.throttlelab.run.trial;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Runs trials, each on a fresh target. Several trials may run at once. */
public final class TrialRunner {
    /** Time for a runtime to learn that a process has ended, once a call to it has failed. */
    private static final Duration EXIT_NOTICE_DELAY = Duration.ofMillis(300);

    /** The same on a cluster, where a kubelet polls once per second and then tells the API server. */
    private static final Duration CLUSTER_EXIT_NOTICE_DELAY = Duration.ofSeconds(4);

    private final TargetRuntime runtime;
    private final Secrets secrets;

    public TrialRunner(TargetRuntime runtime, Secrets secrets) {
        this.runtime = runtime;
        this.secrets = secrets;
    }

    /**
     * Measures the windows in turn on one start of the target, and gives an outcome for each. A failure ends the trial, and
     * is the outcome of the windows that are left too. Whatever happens, the load has stopped and the target is gone when
     * this returns or throws {@link Interruption}.
     */
    public List<TrialOutcome> run(List<Window> windows, Slot slot, TrialListener listener) {
        Cell cell = windows.get(0).cell();
        List<TrialOutcome> outcomes = new ArrayList<>();
        listener.onProgress(TrialPhase.STARTING, null);
        SecretRedactor redactor = new SecretRedactor(secrets);
        Deployment deployment;
        try {
            deployment = runtime.deploy(cell, slot);
        } catch (RuntimeFault fault) {
            return Collections.nCopies(windows.size(), redactor.failed(List.of(fault.reason()), ""));
        }
        try {
            for (AgentClient driver : deployment.drivers()) {
                driver.pin(slot.driverCpus());
                if (!cell.isLab()) {
                    driver.warmUp(windows.stream()
                                    .mapToDouble(window ->
                                            window.cell().load().profile().peakRate())
                                    .max()
                                    .orElseThrow()
                            / deployment.drivers().size());
                }
            }
            ReadyTargets targets = ReadyTargets.start(deployment, cell, slot);
            Limits applied = cell.limits();
            for (Window window : windows) {
                if (!window.cell().limits().equals(applied)) {
                    applied = window.cell().limits();
                    deployment.setLimits(applied);
                }
                outcomes.add(
                        cell.target() instanceof Target.Lab lab
                                ? LabTrial.run(deployment, lab, targets, listener)
                                : new LoadTrial(deployment, window.cell(), targets, listener)
                                        .run(window.repetition(), redactor));
            }
        } catch (RuntimeFault fault) {
            outcomes.addAll(Collections.nCopies(
                    windows.size() - outcomes.size(), redactor.failed(causes(deployment, fault), deployment.logs())));
        } finally {
            listener.onProgress(TrialPhase.REMOVING, null);
            Interruption.runToCompletion(() -> deployment.drivers().forEach(AgentClient::reset));
            Interruption.runToCompletion(deployment::close);
        }
        return outcomes;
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
