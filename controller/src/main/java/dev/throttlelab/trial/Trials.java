package dev.throttlelab.trial;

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

/** Runs trials, each on a fresh target. Trials in different lanes may run at once. */
public final class Trials {
    /** Time for a runtime to learn that a process has ended, once a call to it has failed. */
    private static final Duration NEWS_DELAY = Duration.ofMillis(300);

    /** The same on a cluster, where a kubelet looks once a second and then tells the API server. */
    private static final Duration CLUSTER_NEWS_DELAY = Duration.ofSeconds(4);

    private final TargetRuntime runtime;
    private final Secrets secrets;

    public Trials(TargetRuntime runtime, Secrets secrets) {
        this.runtime = runtime;
        this.secrets = secrets;
    }

    /** Whatever happens, the load has stopped and the target is gone when this returns or throws {@link Interruption}. */
    public Outcome run(Cell cell, int repetition, Slot slot, Onlooker onlooker) {
        onlooker.see(Phase.STARTING, null);
        Censor censor = new Censor(secrets);
        Stage stage;
        try {
            stage = runtime.stage(cell, slot);
        } catch (RuntimeFault fault) {
            return censor.failed(List.of(fault.reason()), "");
        }
        try {
            for (AgentClient driver : stage.drivers()) {
                driver.pin(slot.driverCpus());
                if (!cell.isLab()) {
                    driver.rehearse(cell.load().rate() / stage.drivers().size());
                }
            }
            Targets targets = Targets.start(stage, cell, slot);
            return cell.target() instanceof Target.Lab lab
                    ? LabTrial.run(stage, lab, targets, onlooker)
                    : new LoadTrial(stage, cell, targets, onlooker).run(repetition, censor);
        } catch (RuntimeFault fault) {
            return censor.failed(causes(stage, fault), stage.logs());
        } finally {
            onlooker.see(Phase.REMOVING, null);
            Interruption.despite(() -> stage.drivers().forEach(AgentClient::reset));
            Interruption.despite(stage::close);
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
}
