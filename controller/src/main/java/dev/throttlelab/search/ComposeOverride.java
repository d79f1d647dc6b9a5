package dev.throttlelab.search;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Service;
import dev.throttlelab.plan.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/**
 * A Compose file that sets services' limits over the user's own files. Compose has three spellings of a limit, and refuses
 * a service in which they differ, so each service gets those that its own files use.
 */
final class ComposeOverride {
    private static final String NAME = "compose.limits.yaml";

    private ComposeOverride() {}

    static Patch of(List<Service> changed) {
        List<String> lines = new ArrayList<>(List.of(
                "# Give this after all your own files: docker compose -f FILE... -f " + NAME + " up -d", "services:"));
        for (Service service : changed) {
            String name = service.name();
            boolean plain = name.matches("(?!(true|false|null)$)[a-z][a-z0-9_-]*");
            lines.add("  " + (plain ? name : TextNode.valueOf(name).toString()) + ":");
            keys(service).forEach(line -> lines.add("    " + line));
        }
        return new Patch(NAME, String.join("\n", lines) + "\n");
    }

    /** A value of 0 lifts a limit. */
    private static List<String> keys(Service service) {
        Limits limits = service.limits();
        Limits today = service.today();
        List<String> own = ((Target.Compose) service.source()).limitKeys(service.name());
        boolean deploy = own.contains(Target.Compose.DEPLOY_LIMITS);
        boolean quota = own.contains("cpu_quota")
                || own.contains("cpu_period")
                || !limits.period().equals(Limits.DEFAULT_PERIOD);
        String cpus = quota ? "0" : Objects.toString(limits.cpus(), "0");
        boolean memory = !Objects.equals(limits.memoryBytes(), today.memoryBytes());
        String bytes = Objects.toString(limits.memoryBytes(), "0");
        List<String> lines = new ArrayList<>();
        Patch.replicasNote(service).ifPresent(lines::add);
        if (DeploymentLines.hasBurst(limits)) {
            lines.add(DeploymentLines.BURST_NOTE);
        }
        if (limits.startupCpus() != null) {
            lines.add("# with limits.startup_cpus: " + limits.startupCpus());
        }
        if (quota) {
            lines.add("cpu_period: " + limits.periodMicros());
            lines.add("cpu_quota: " + Objects.toString(limits.quotaMicros(), "0"));
        }
        if (own.contains("cpus") || !(quota || deploy)) {
            lines.add("cpus: " + cpus);
        }
        if (!Objects.equals(limits.request(), today.request())) {
            lines.add("cpu_shares: " + limits.shares());
        }
        if (!Objects.equals(limits.cpuset(), today.cpuset())) {
            lines.add("cpuset: \"" + Objects.toString(limits.cpuset(), "") + "\"");
        }
        if (memory && (own.contains("mem_limit") || !deploy)) {
            lines.add("mem_limit: " + bytes);
        }
        // The engine refuses a limit above that of memory and swap, or below the reservation.
        if (memory && own.contains("memswap_limit")) {
            lines.add("memswap_limit: " + bytes);
        }
        if (memory && own.contains("mem_reservation")) {
            lines.add("mem_reservation: 0");
        }
        StringJoiner resources = new StringJoiner(", ", "deploy: {resources: {", "}}");
        boolean reserved = memory && own.contains(Target.Compose.RESERVED_MEMORY);
        if (deploy) {
            resources.add("limits: {cpus: \"" + cpus + (memory ? "\", memory: \"" + bytes : "") + "\"}");
        }
        if (reserved) {
            resources.add("reservations: {memory: \"0\"}");
        }
        if (deploy || reserved) {
            lines.add(resources.toString());
        }
        return lines;
    }
}
