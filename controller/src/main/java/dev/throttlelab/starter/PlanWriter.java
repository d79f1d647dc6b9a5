package dev.throttlelab.starter;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.Limits;
import dev.throttlelab.plan.Target;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.text.TerminalText;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Prints a draft as YAML with comments, up to its {@code load}. A plan's reader gets every value back exactly. */
final class PlanWriter {
    private static final int COLUMNS = 120;
    private static final Duration MAX_READY_TIMEOUT = Duration.ofHours(1);
    private static final Pattern PLAIN = Pattern.compile(
            "(?!(?i:null|true|false|yes|no|on|off|y|n)$|0\\d|\\.\\d)(?:[\\w./]|--?[A-Za-z])[\\w./@=+-]*");

    private final PlanDraft draft;
    private final @Nullable RuntimeAxis axis;
    private final StringBuilder out = new StringBuilder();
    private final Set<String> variables = new LinkedHashSet<>();

    PlanWriter(PlanDraft draft, @Nullable RuntimeAxis axis, int cores) {
        this.draft = draft;
        this.axis = axis;
        line(0, "name: " + scalar(draft.target.name), "");
        line(0, "target:", "");
        container(1, draft.target);
        services();
        if (!draft.kubernetes.isEmpty()) {
            line(0, "kubernetes:", "used only with --runtime kubernetes");
            draft.kubernetes.forEach((key, value) -> line(1, key + ": " + flow(value), ""));
        }
        line(0, "limits:", "");
        String today = draft.origin.isEmpty() ? "" : "today's is " + requireNonNullElse(draft.cpus, "none") + "; ";
        line(1, "cpus: " + flow(draft.sweep(cores)), today + "a list is an axis: each value is measured");
        optional(1, "period", draft.period.equals(Limits.DEFAULT_PERIOD) ? "" : Units.duration(draft.period));
        draft.limits.forEach((key, value) -> line(1, key + ": " + scalar(value), ""));
        draft.limitNotes.forEach(note -> comment(1, note));
    }

    /** The variables that the plan reads from the environment. */
    Set<String> variables() {
        return variables;
    }

    /** The text, under a heading that lists what is left to do. */
    String text(List<String> todo) {
        String body = out.toString();
        out.setLength(0);
        comment(0, "What does a CPU limit do to this service's tail latency?");
        if (!draft.origin.isEmpty()) {
            comment(0, "Made from " + draft.origin + ".");
        }
        todo.forEach(item -> comment(0, "TODO: " + item));
        return out.append(body).toString();
    }

    private void container(int depth, ContainerDraft container) {
        boolean target = container == draft.target;
        optional(depth, "image", container.image);
        command(depth, "entrypoint", container.entrypoint, container);
        command(depth, "command", container.command, container);
        optional(depth, "workdir", container.workdir);
        optional(depth, "user", container.user);
        if (container.port != null) {
            line(depth, "port: " + container.port, container.portComment);
        } else if (target && container.image.isEmpty()) {
            line(depth, "# port: 8080", "without it, the command must listen on the port in the variable PORT");
        } else {
            line(
                    depth,
                    "# port:",
                    target
                            ? "needed unless the image exposes exactly one"
                            : "the one to wait for; needed if the image exposes several");
        }
        if (target) {
            readiness();
        }
        env(depth, container, target ? axis : null);
        words(depth, "mounts", container.mounts);
        container.notes.forEach(note -> comment(depth, note));
    }

    private void readiness() {
        if (draft.ready.isEmpty()) {
            line(1, "# ready: /health", "without it, the service is ready once its port accepts");
        }
        optional(1, "ready", draft.ready);
        if (draft.readyTimeout.compareTo(Target.Ready.DEFAULT_TIMEOUT) > 0) {
            line(
                    1,
                    "ready_timeout: " + Units.duration(Collections.min(List.of(draft.readyTimeout, MAX_READY_TIMEOUT))),
                    "as long as the health check allows");
        }
    }

    private void env(int depth, ContainerDraft container, @Nullable RuntimeAxis tried) {
        Map<String, String> env = new LinkedHashMap<>(container.env);
        boolean varies = tried != null && !tried.values().isEmpty();
        if (!env.isEmpty() || varies) {
            line(depth, "env:", "");
        } else if (container == draft.target) {
            line(depth, "# env:", "");
            line(depth, "#   API_KEY: ${API_KEY}", "read from your environment, and never stored");
        }
        if (tried != null) {
            env.remove(tried.variable());
        }
        env.forEach((name, value) -> line(depth + 1, quoted(PlanVariables.shown(name)) + ": " + scalar(value), ""));
        if (tried != null) {
            comment(
                    varies ? depth + 1 : depth,
                    (varies ? "An axis, with today's value first. " : "") + tried.comment());
            if (varies) {
                words(depth + 1, quoted(tried.variable()), tried.values());
            }
        }
    }

    private void services() {
        String purpose = "started fresh for each trial, in this order, outside the quota";
        if (!draft.services.isEmpty()) {
            line(1, "services:", purpose);
        } else if (draft.origin.isEmpty() && !draft.target.image.isEmpty()) {
            line(1, "# services:", purpose);
            line(1, "#   cache: {image: 'redis:7', port: 6379}", "reached as cache:6379");
        }
        for (ContainerDraft service : draft.services) {
            line(2, quoted(PlanVariables.shown(service.name)) + ":", "");
            container(3, service);
        }
    }

    private void optional(int depth, String key, String value) {
        if (!value.isEmpty()) {
            line(depth, key + ": " + scalar(value), "");
        }
    }

    private void command(int depth, String key, List<String> words, ContainerDraft container) {
        String line = container.unsplit.get(words);
        if (line == null) {
            words(depth, key, words);
        } else {
            optional(depth, key, line);
        }
    }

    private void words(int depth, String key, List<String> words) {
        String inOneLine = key + ": " + flow(words);
        if (2 * depth + inOneLine.length() > COLUMNS) {
            line(depth, key + ":", "");
            words.forEach(word -> line(depth + 1, "- " + scalar(word), ""));
        } else if (!words.isEmpty()) {
            line(depth, inOneLine, "");
        }
    }

    private String flow(Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> flow(entry.getKey()) + ": " + flow(entry.getValue()))
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        return value instanceof List<?> list
                ? list.stream().map(this::flow).collect(Collectors.joining(", ", "[", "]"))
                : scalar(value.toString());
    }

    private String scalar(String text) {
        for (String name : PlanVariables.names(text)) {
            variables.add(name);
            if (text.contains("$" + PlanVariables.MARK + name + PlanVariables.MARK)) {
                draft.todo.add("A dollar sign stands before ${" + name
                        + "}, and a plan reads $${ as text; move the sign into the variable's value.");
            }
        }
        return quoted(PlanVariables.inPlan(text));
    }

    private static String quoted(String text) {
        if (PLAIN.matcher(text).matches()) {
            return text;
        }
        if (TerminalText.line(text).equals(text)) {
            return "'" + text.replace("'", "''") + "'";
        }
        return '"'
                + TerminalText.line(StringUtils.replaceEach(
                        text, new String[] {"\\", "\"", "\n", "\t"}, new String[] {"\\\\", "\\\"", "\\n", "\\t"}))
                + '"';
    }

    private void comment(int depth, String text) {
        String prefix = "# ";
        for (String part : TerminalText.wrap(TerminalText.line(PlanVariables.shown(text)), COLUMNS - 2 * depth - 4)) {
            line(depth, prefix + part, "");
            prefix = "#   ";
        }
    }

    private void line(int depth, String text, String comment) {
        out.append("  ".repeat(depth))
                .append(text)
                .append(comment.isEmpty() ? "" : "    # " + comment)
                .append('\n');
    }
}
