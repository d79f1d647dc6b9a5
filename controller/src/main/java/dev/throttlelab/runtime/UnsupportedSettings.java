package dev.throttlelab.runtime;

import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.lab.LabKind;
import dev.throttlelab.api.protocol.ServeOrder;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The reasons for refusing a cell that hold on more than one runtime. */
public final class UnsupportedSettings {
    /** For a command, on a runtime of containers. */
    public static final String NEEDS_IMAGE =
            "target.command without an image runs on this machine; use --runtime local, or add target.image";

    /** For a Compose project, on any other runtime. */
    public static final String NEEDS_DOCKER = "target.compose runs on Docker; use --runtime docker";

    /** For manifests, on any other runtime. */
    public static final String NEEDS_CLUSTER = "target.manifests runs on Kubernetes; use --runtime kubernetes";

    private UnsupportedSettings() {}

    /** Limits that a machine with these CPUs cannot give, and tenants that it has no room for. */
    public static List<String> ofMachine(Cell cell, CpuSet cpus) {
        Limits limits = cell.limits();
        CpuSet own = limits.cpuset();
        String tooMany = " is more than the " + cpus.size() + (cpus.size() == 1 ? " CPU" : " CPUs")
                + " that this machine has; lower it";
        List<String> reasons = new ArrayList<>();
        if (limits.cpus() != null && limits.cpus().cpus() > cpus.size()) {
            reasons.add("limits.cpus " + limits.cpus() + tooMany
                    + ", or ask the model: throttlelab predict PLAN --cores N");
        }
        if (own != null && !cpus.containsAll(own)) {
            reasons.add("limits.cpuset " + own + " names CPUs that are not available; this machine has " + cpus);
        }
        for (Service service : cell.dependencies()) {
            Limits other = service.limits();
            String key = "limits.services." + service.name();
            if (other.cpus() != null && other.cpus().cpus() > cpus.size()) {
                reasons.add(key + ".cpus " + other.cpus() + tooMany);
            }
            if (other.cpuset() != null && !cpus.containsAll(other.cpuset())) {
                reasons.add(key + ".cpuset " + other.cpuset() + " names CPUs that are not available; this machine has "
                        + cpus);
            }
        }
        if (limits.startupCpus() != null && limits.startupCpus().cpus() > cpus.size()) {
            reasons.add("limits.startup_cpus " + limits.startupCpus() + tooMany);
        }
        if (cell.contention() != null && cell.contention().keepsOff() && own != null && own.containsAll(cpus)) {
            reasons.add("limits.exclusive leaves the tenants of contention no CPU; name fewer in limits.cpuset");
        }
        return reasons;
    }

    /** What an agent on that Java release cannot do. */
    public static List<String> ofJava(Target target, int release) {
        if (target instanceof Target.BuiltIn builtIn
                && builtIn.serve().threading() == ServeOrder.Threading.VIRTUAL
                && release < 21) {
            return List.of("target.threading virtual needs Java 21 or later, and the agent would run on " + release
                    + "; point JAVA_HOME at a newer JDK");
        }
        if (target instanceof Target.Lab lab) {
            return LabKind.named(lab.kind()).flatMap(kind -> kind.refusal(lab.settings(), release)).stream()
                    .toList();
        }
        return List.of();
    }

    /**
     * Throws {@link RuntimeFault} if the limits differ
     * in more than the quota, its period, its burst and the weight.
     */
    public static void requireOnlyCpuTimeChange(String service, Limits from, Limits to) {
        requireUnchanged("limits.cpuset of " + service, from.cpuset(), to.cpuset());
        requireUnchanged("limits.memory of " + service, from.memoryBytes(), to.memoryBytes());
    }

    /** Throws {@link RuntimeFault} if a setting that is fixed while the target runs would change. */
    public static void requireUnchanged(String key, @Nullable Object from, @Nullable Object to) {
        if (!Objects.equals(from, to)) {
            throw new RuntimeFault("this runtime cannot change " + key + " while the target runs");
        }
    }
}
