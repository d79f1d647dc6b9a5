package dev.throttlelab.search;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A cell's limits, and its values of the plan's axes, as lines to paste into a deployment.
 *
 * @param axes the keys that the plan varies
 */
record DeploymentLines(Cell cell, Set<String> axes) {
    private static final String ENV = "target.env.";
    private static final String BURST_NOTE = "# and the plan's burst, written to the container's cgroup";

    String docker() {
        Limits limits = cell.limits();
        StringBuilder line = new StringBuilder(otherSettings() + "docker run");
        if (limits.cpus() != null) {
            // Docker's --cpus fixes the period at 100 ms.
            line.append(
                    hasOwnPeriod()
                            ? " --cpu-period=" + limits.periodMicros() + " --cpu-quota=" + limits.quotaMicros()
                            : " --cpus=" + limits.cpus());
        }
        line.append(limits.request() == null ? "" : " --cpu-shares=" + limits.shares());
        line.append(limits.cpuset() == null ? "" : " --cpuset-cpus=" + limits.cpuset());
        line.append(limits.memoryBytes() == null ? "" : " --memory=" + limits.memoryBytes());
        environment().forEach((name, value) -> line.append(" -e ").append(shellWord(name + "=" + value)));
        return line + (hasBurst(limits) ? "  " + BURST_NOTE : "");
    }

    /** The keys of a service. */
    String compose() {
        Limits limits = cell.limits();
        StringBuilder lines = new StringBuilder(otherSettings() + (hasBurst(limits) ? BURST_NOTE + "\n" : ""));
        List<String> cpu = new ArrayList<>();
        if (limits.cpus() != null) {
            cpu.add(
                    hasOwnPeriod()
                            ? "cpu_period: " + limits.periodMicros() + "\ncpu_quota: " + limits.quotaMicros()
                            : "cpus: " + limits.cpus());
        }
        if (limits.request() != null) {
            cpu.add("cpu_shares: " + limits.shares());
        }
        lines.append(String.join("\n", cpu));
        lines.append(
                limits.cpuset() == null
                        ? ""
                        : "\ncpuset: " + quoted(limits.cpuset().toString()));
        lines.append(limits.memoryBytes() == null ? "" : "\nmem_limit: " + limits.memoryBytes());
        lines.append(environment().isEmpty() ? "" : "\nenvironment:");
        environment().forEach((name, value) -> lines.append("\n  " + name + ": " + quoted(value.replace("$", "$$"))));
        return lines.toString();
    }

    /** The keys of a container. */
    String kubernetes() {
        Limits limits = cell.limits();
        List<String> unsupported = new ArrayList<>();
        if (hasOwnPeriod()) {
            unsupported.add("period");
        }
        if (hasBurst(limits)) {
            unsupported.add("burst");
        }
        if (limits.cpuset() != null) {
            unsupported.add("cpuset");
        }
        StringBuilder lines = new StringBuilder(otherSettings());
        if (!unsupported.isEmpty()) {
            lines.append("# This holds only with the plan's " + String.join(" and ", unsupported)
                    + ", which a pod cannot set.\n");
        }
        lines.append("resources:\n  requests:\n    cpu: "
                + requireNonNullElse(limits.request(), limits.cpus()).millicores() + "m");
        lines.append(limits.cpus() == null && limits.memoryBytes() == null ? "" : "\n  limits:");
        lines.append(limits.cpus() == null ? "" : "\n    cpu: " + limits.cpus().millicores() + "m");
        lines.append(limits.memoryBytes() == null ? "" : "\n    memory: " + limits.memoryBytes());
        lines.append(environment().isEmpty() ? "" : "\nenv:");
        environment()
                .forEach((name, value) ->
                        lines.append("\n  - name: " + name + "\n    value: " + quoted(value.replace("$", "$$"))));
        return lines.toString();
    }

    static boolean hasBurst(Limits limits) {
        return !requireNonNullElse(limits.burst(), Duration.ZERO).isZero();
    }

    private boolean hasOwnPeriod() {
        return !cell.limits().period().equals(Limits.DEFAULT_PERIOD);
    }

    private Map<String, String> environment() {
        Map<String, String> variables = new TreeMap<>();
        axes.stream()
                .filter(key -> key.startsWith(ENV))
                .forEach(key -> variables.put(key.substring(ENV.length()), setting(key)));
        return variables;
    }

    /** A comment for each choice about the target that has no line of its own, such as its image or its replicas. */
    private String otherSettings() {
        return Stream.concat(
                        axes.stream().filter(key -> key.startsWith("target.") && !key.startsWith(ENV)),
                        Stream.ofNullable(cell.limits().startupCpus()).map(any -> "limits.startup_cpus"))
                .map(key -> "# with " + key + ": " + setting(key).replaceAll("\\R", " ") + "\n")
                .collect(Collectors.joining());
    }

    private String setting(String key) {
        return cell.settings().getOrDefault(key, "");
    }

    private static String shellWord(String text) {
        return text.matches("[\\w@%+=:,./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    /** A JSON string is a YAML string too. */
    private static String quoted(String text) {
        return TextNode.valueOf(text).toString();
    }
}
