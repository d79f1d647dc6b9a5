package dev.throttlelab.trial;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.agent.wire.LoadOrder;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Secrets;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.Stage;
import dev.throttlelab.runtime.TargetRuntime;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/** Runs trials, each on a fresh target. Trials in different lanes may run at once. */
public final class Trials {
    /** Time for a runtime to learn that a process has ended, once a call to it has failed. */
    private static final Duration NEWS_DELAY = Duration.ofMillis(300);

    /** The same on a cluster, where a kubelet looks once a second and then tells the API server. */
    private static final Duration CLUSTER_NEWS_DELAY = Duration.ofSeconds(4);

    private final TargetRuntime runtime;
    private final AtomicReference<Secrets> secrets;

    public Trials(TargetRuntime runtime, Secrets secrets) {
        this.runtime = runtime;
        this.secrets = new AtomicReference<>(secrets);
    }

    /** Whatever happens, the load has stopped and the target is gone when this returns or throws {@link Interruption}. */
    public Outcome run(Cell cell, int repetition, Slot slot, Onlooker onlooker) {
        onlooker.see(Phase.STARTING, null);
        try (Stage stage = runtime.stage(cell, slot)) {
            try {
                for (AgentClient driver : stage.drivers()) {
                    driver.pin(slot.driverCpus());
                    if (!cell.isLab()) {
                        driver.rehearse(cell.load().rate() / stage.drivers().size());
                    }
                }
                Targets targets = Targets.start(stage, cell);
                return cell.target() instanceof Target.Lab lab
                        ? LabTrial.run(stage, lab, targets, onlooker)
                        : new LoadTrial(stage, cell, targets, onlooker).run(repetition, this::keepSecret);
            } catch (RuntimeFault fault) {
                return failed(causes(stage, fault), stage.logs());
            } finally {
                onlooker.see(Phase.REMOVING, null);
                stage.drivers().forEach(AgentClient::reset);
            }
        } catch (RuntimeFault fault) {
            return failed(List.of(fault.reason()), "");
        }
    }

    /** The first call to fail is often a symptom: a target ends with its driver, and a probe fails with its target. */
    private List<String> causes(Stage stage, RuntimeFault fault) {
        Set<String> causes = new LinkedHashSet<>();
        if (stage.drivers().stream().anyMatch(AgentClient::isLost)) {
            causes.add(fault.reason());
        } else if (!stage.drivers().stream().allMatch(AgentClient::answers)) {
            causes.add("the driver was lost");
        }
        long deadline = System.nanoTime() + (runtime.isCluster() ? CLUSTER_NEWS_DELAY : NEWS_DELAY).toNanos();
        try {
            do {
                Interruption.sleep(NEWS_DELAY);
                stage.checkAlive();
            } while (System.nanoTime() < deadline);
        } catch (RuntimeFault ended) {
            causes.add(ended.reason());
        }
        return causes.isEmpty() ? List.of(fault.reason()) : List.copyOf(causes);
    }

    private void keepSecret(LoadOrder.Captured captured) {
        captured.nameByValue()
                .forEach((value, name) -> secrets.updateAndGet(known -> known.with(value, "{{" + name + "}}")));
    }

    private Outcome failed(List<String> reasons, String logs) {
        Secrets known = requireNonNull(secrets.get());
        return new Outcome.Failed(reasons.stream().map(known::redact).toList(), known.redact(logs));
    }
}
