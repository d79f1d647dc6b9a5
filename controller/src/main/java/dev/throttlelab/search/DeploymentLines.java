package dev.throttlelab.search;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.units.ShellWords;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cell's limits, and its values of the plan's axes, as lines to paste into a deployment.
 *
 * @param axes the keys that the plan varies
 */
record DeploymentLines(Cell cell, Set<String> axes) {
    private static final String ENV = "target.env.";
    private static final Set<String> COMMAND_KEYS = Set.of("target.entrypoint", "target.command");
    private static final List<String> DOCKER_UNITS = List.of("", "k", "m", "g");
    private static final List<String> KUBERNETES_UNITS = List.of("", "Ki", "Mi", "Gi");
    private static final Pattern DOLLAR = Pattern.compile("\\$\\$\\{|\\$\\{(\\w+)}|\\$");
    static final String BURST_NOTE = "# and the plan's burst, written to the container's cgroup";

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
        line.append(limits.memoryBytes() == null ? "" : " --memory=" + size(limits.memoryBytes(), DOCKER_UNITS));
        environment().forEach((name, value) -> line.append(" -e ").append(shellWord(name + "=" + value)));
        image().ifPresent(image -> {
            List<String> words = new ArrayList<>(image.entrypoint());
            if (!words.isEmpty()) {
                line.append(" --entrypoint ").append(shellWord(words.remove(0)));
            }
            words.add(0, image.image());
            words.addAll(image.command());
            words.forEach(word -> line.append(' ').append(shellWord(word)));
        });
        return line + (hasBurst(limits) ? "  " + BURST_NOTE : "");
    }

    /**
     * The keys of a service. Compose has two spellings of a limit, and refuses a service in which they differ, so both are
     * given. A {@code cpus} of 0 lifts one that the service has, which Docker would not take beside a quota.
     */
    String compose() {
        Limits limits = cell.limits();
        String cpus =
                limits.cpus() == null || hasOwnPeriod() ? "0" : limits.cpus().toString();
        String memory = limits.memoryBytes() == null ? null : size(limits.memoryBytes(), DOCKER_UNITS);
        StringBuilder lines = new StringBuilder(otherSettings() + (hasBurst(limits) ? BURST_NOTE + "\n" : ""));
        lines.append("cpus: " + cpus);
        if (limits.cpus() != null && hasOwnPeriod()) {
            lines.append("\ncpu_period: " + limits.periodMicros() + "\ncpu_quota: " + limits.quotaMicros());
        }
        lines.append(limits.request() == null ? "" : "\ncpu_shares: " + limits.shares());
        lines.append(
                limits.cpuset() == null
                        ? ""
                        : "\ncpuset: " + quoted(limits.cpuset().toString()));
        lines.append(memory == null ? "" : "\nmem_limit: " + memory);
        lines.append("\ndeploy:\n  resources:\n    limits:  # repeat any "
                + (memory == null ? "mem_limit here as memory, and " : "") + "pids_limit as pids");
        lines.append("\n      cpus: " + quoted(cpus) + (memory == null ? "" : "\n      memory: " + memory));
        lines.append(environment().isEmpty() ? "" : "\nenvironment:");
        environment().forEach((name, value) -> lines.append("\n  " + name + ": " + yamlText(value)));
        return lines + commandKeys("entrypoint", "command");
    }

    /**
     * The keys of a container.
     *
     * @param podRequest what a pod needs in place of the cell's request, if that differs
     */
    String kubernetes(@Nullable CpuLimit podRequest) {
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
        CpuLimit own = limits.request() == null ? null : cell.services().get(0).request();
        long request = requireNonNullElse(podRequest == null ? own : podRequest, limits.cpus())
                .millicores();
        lines.append("resources:\n  requests:\n    cpu: " + request + "m");
        lines.append(podRequest == null ? "" : "  # gives a pod the share of a busy node that was measured");
        lines.append(limits.cpus() == null && limits.memoryBytes() == null ? "" : "\n  limits:");
        if (limits.cpus() != null) {
            lines.append("\n    cpu: " + Math.max(request, limits.cpus().millicores()) + "m");
            lines.append(request > limits.cpus().millicores() ? "  # cannot be below the request" : "");
        }
        lines.append(
                limits.memoryBytes() == null ? "" : "\n    memory: " + size(limits.memoryBytes(), KUBERNETES_UNITS));
        lines.append(environment().isEmpty() ? "" : "\nenv:");
        environment().forEach((name, value) -> lines.append("\n  - name: " + name + "\n    value: " + yamlText(value)));
        return lines + commandKeys("command", "args");
    }

    /** An option such as {@code -w 4} outranks a variable, so a chosen variable comes with the command that it was measured under. */
    private boolean commandMatters() {
        return axes.stream().anyMatch(key -> key.startsWith(ENV) || COMMAND_KEYS.contains(key));
    }

    /** Present if the plan replaces the image's command, and that matters. */
    private Optional<Target.Image> image() {
        return commandMatters()
                        && cell.target() instanceof Target.Image image
                        && !(image.entrypoint().isEmpty() && image.command().isEmpty())
                ? Optional.of(image)
                : Optional.empty();
    }

    private String commandKeys(String entrypoint, String command) {
        return image().map(image -> (image.entrypoint().isEmpty() ? "" : listKey(entrypoint, image.entrypoint()))
                        + listKey(command, image.command()))
                .orElse("");
    }

    private static String listKey(String key, List<String> words) {
        return words.stream().map(DeploymentLines::yamlText).collect(Collectors.joining(", ", "\n" + key + ": [", "]"));
    }

    /** In the largest unit that divides it. */
    private static String size(long bytes, List<String> units) {
        int unit = Math.min(units.size() - 1, Long.numberOfTrailingZeros(bytes) / 10);
        return (bytes >> (10 * unit)) + units.get(unit);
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
        return Stream.of(
                        axes.stream()
                                .filter(key -> key.startsWith("target.")
                                        && !key.startsWith(ENV)
                                        && !COMMAND_KEYS.contains(key)),
                        Stream.of("target.command")
                                .filter(any -> commandMatters() && cell.target() instanceof Target.Command),
                        Stream.ofNullable(cell.limits().startupCpus()).map(any -> "limits.startup_cpus"))
                .flatMap(keys -> keys)
                .map(key -> "# with " + key + ": " + setting(key).replaceAll("\\R", " ") + "\n")
                .collect(Collectors.joining());
    }

    private String setting(String key) {
        return cell.settings().getOrDefault(key, "");
    }

    /** Compose and Kubernetes read {@code $$} as a dollar sign. A plan's variable stays one. */
    private static String yamlText(String written) {
        return quoted(DOLLAR.matcher(written)
                .replaceAll(found -> Matcher.quoteReplacement(found.group().equals("$") ? "$$" : found.group())));
    }

    /** A plan's variable is left for the shell to fill in. */
    private static String shellWord(String written) {
        StringBuilder word = new StringBuilder();
        int from = 0;
        for (MatchResult found : DOLLAR.matcher(written).results().toList()) {
            if (found.group(1) != null) {
                word.append(found.start() == from ? "" : shellLiteral(written.substring(from, found.start())));
                word.append('"').append(found.group()).append('"');
                from = found.end();
            }
        }
        return word + (from > 0 && from == written.length() ? "" : shellLiteral(written.substring(from)));
    }

    private static String shellLiteral(String written) {
        return ShellWords.quote(written.replace("$${", "${"));
    }

    /** A JSON string is a YAML string too. */
    private static String quoted(String text) {
        return TextNode.valueOf(text).toString();
    }
}
