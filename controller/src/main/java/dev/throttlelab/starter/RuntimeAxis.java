package dev.throttlelab.starter;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.runtime.ImageConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A variable of the target to try at two values, the first of which is today's.
 *
 * @param values empty where the setting cannot be reached from a plan, and the comment says what to change
 */
record RuntimeAxis(String variable, List<String> values, String comment) {
    private static final Pattern PROCESSORS = Pattern.compile("(?<![^\\s\"'=])-XX:ActiveProcessorCount=(\\S+)");
    private static final Pattern WORKERS = Pattern.compile("(?<!\\S)(?:-w ?(?=[\\d$\"\0])|--workers[= ])(\\S+)");

    /** In the options that an image sets: a variable, or a credential. */
    private static final Pattern NOT_TO_COPY =
            Pattern.compile("(?i)\\$|://[^/@:\\s]*:[^@\\s]+@|(password|pwd|secret|token|api_?key)=\\S");

    private static final String ABOUT_GO =
            "Go runs this many threads at once. Empty is its default: every core, or from Go 1.25 the limit.";
    private static final String ABOUT_NODE =
            "Node runs crypto, zlib, DNS and file calls on this many threads. It matters only if requests use those.";

    /** May move an option out of the target's command, where it would override the axis. */
    static Optional<RuntimeAxis> of(PlanDraft draft) {
        ContainerDraft target = draft.target;
        List<String> programs = LanguageRuntime.programs(target);
        String scripts = LanguageRuntime.scripts(programs);
        int cpus = draft.cpus == null ? 1 : (int) Math.ceil(draft.cpus.cpus());
        return LanguageRuntime.of(target, programs)
                .map(runtime -> switch (runtime) {
                    case JVM -> jvm(draft, scripts, cpus);
                    case GUNICORN -> gunicorn(draft, linesWith("gunicorn", scripts), cpus);
                    case GO -> count(target, "GOMAXPROCS", "", cpus, ABOUT_GO);
                    case NODE -> count(target, "UV_THREADPOOL_SIZE", "4", cpus, ABOUT_NODE);
                    case PHP_FPM -> phpFpm(draft, scripts);
                })
                .map(axis -> axis.checkedAgainst(target, scripts));
    }

    /** A variable that a script overwrites is no axis, and one that an unseen image may set needs a warning. */
    private RuntimeAxis checkedAgainst(ContainerDraft target, String scripts) {
        if (values.isEmpty()) {
            return this;
        }
        if (overwrites(target, scripts, variable)) {
            return advice(comment + " The command or its script overwrites " + variable + ", so it is no axis here.");
        }
        return target.config.equals(ImageConfig.UNKNOWN) && !target.env.containsKey(variable)
                ? new RuntimeAxis(
                        variable,
                        values,
                        comment + " The image is not on this machine; if it sets " + variable
                                + ", start from that value.")
                : this;
    }

    private static RuntimeAxis advice(String comment) {
        return new RuntimeAxis("", List.of(), comment);
    }

    /** Other commands in a script have a -w too. */
    private static String linesWith(String word, String script) {
        return script.lines()
                .filter(line -> line.toLowerCase(Locale.ROOT).contains(word))
                .collect(Collectors.joining("\n"));
    }

    private static boolean overwrites(ContainerDraft target, String scripts, String variable) {
        String name = Pattern.quote(variable);
        return Pattern.compile("\\b" + name + "=(?!.*\\$\\{?" + name + "\\b)")
                .matcher(target.commandLine() + "\n" + scripts)
                .find();
    }

    private static RuntimeAxis jvm(PlanDraft draft, String scripts, int cpus) {
        String comment =
                "The JVM picks its collector and pool sizes by this count, which by default is the limit rounded up.";
        Map<String, String> env = draft.target.wholeEnv();
        // Options in these variables reach the command line or outrank it, so the count must change where it is set.
        String variable = env.keySet().stream()
                .filter(name -> !name.equals("JAVA_TOOL_OPTIONS")
                        && PROCESSORS.matcher(env.get(name)).find())
                .findFirst()
                .orElse("JAVA_TOOL_OPTIONS");
        return option(draft, variable, PROCESSORS, "-XX:ActiveProcessorCount=", scripts, cpus, comment);
    }

    private static RuntimeAxis gunicorn(PlanDraft draft, String scripts, int cpus) {
        String comment =
                "gunicorn's workers: more of them spend the quota sooner, and fewer queue cheap requests behind dear ones.";
        Map<String, String> env = draft.target.wholeEnv();
        Matcher option = WORKERS.matcher(
                draft.target.commandLine() + "\n" + scripts + "\n" + env.getOrDefault("GUNICORN_CMD_ARGS", ""));
        if (!option.find()) {
            if (env.containsKey("WEB_CONCURRENCY")) {
                return count(draft.target, "WEB_CONCURRENCY", "1", cpus, comment);
            }
        } else {
            Matcher variable =
                    Pattern.compile("\"?\\$\\{?(\\w+)(?::?-(\\d+))?}?\"?").matcher(option.group(1));
            if (variable.matches() && (variable.group(2) != null || env.containsKey(variable.group(1)))) {
                return count(draft.target, variable.group(1), requireNonNullElse(variable.group(2), ""), cpus, comment);
            }
        }
        return option(draft, "GUNICORN_CMD_ARGS", WORKERS, "--workers=", scripts, cpus, comment);
    }

    /** PHP-FPM reads no variable by itself, and refuses fewer children than its spare servers, so the other value is higher. */
    private static RuntimeAxis phpFpm(PlanDraft draft, String scripts) {
        if (Objects.equals(draft.target.port, 9000)) {
            draft.todo.add(
                    "PHP-FPM speaks FastCGI on port 9000, and the driver sends HTTP; measure an image that has the web server too.");
        }
        String known = draft.target.wholeEnv().entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + draft.variables.filled(entry.getValue()) + "\n")
                        .collect(Collectors.joining())
                + scripts;
        Matcher children =
                Pattern.compile("\\b(\\w*MAX_CHILDREN)(?:=|:?-)(\\d{1,4})\\b").matcher(known);
        return children.find()
                ? new RuntimeAxis(
                        children.group(1),
                        List.of(children.group(2), String.valueOf(2 * Integer.parseInt(children.group(2)))),
                        "PHP-FPM's workers, provided that the pool's pm.max_children is set from this variable.")
                : advice(
                        "To try PHP-FPM's workers, write pm.max_children = ${MAX_CHILDREN} in the pool's file, and MAX_CHILDREN: [4, 8] under env.");
    }

    /** An axis on a variable that holds a number. */
    private static RuntimeAxis count(
            ContainerDraft target, String variable, String otherwise, int cpus, String comment) {
        String today = target.wholeEnv().getOrDefault(variable, otherwise);
        return new RuntimeAxis(variable, List.of(today, other(target.filled.apply(today), cpus)), comment);
    }

    /** An axis on one option among those that a variable holds. */
    private static RuntimeAxis option(
            PlanDraft draft, String variable, Pattern option, String prefix, String scripts, int cpus, String comment) {
        ContainerDraft target = draft.target;
        List<String> entrypoint = new ArrayList<>(target.effectiveEntrypoint());
        List<String> command = new ArrayList<>(target.effectiveCommand());
        Optional<String> moved = Stream.of(remove(option, entrypoint), remove(option, command))
                .flatMap(Optional::stream)
                .reduce((first, last) -> last);
        if (option.matcher(String.join(" ", entrypoint) + " " + String.join(" ", command) + "\n" + scripts)
                .find()) {
            return advice(comment + " A script sets " + StringUtils.chop(prefix) + ", which outranks " + variable
                    + "; move it there to make it an axis.");
        }
        String options = target.wholeEnv().getOrDefault(variable, "");
        if (!target.env.containsKey(variable) && !options.isEmpty() && target.image.isEmpty()) {
            options = draft.variables.referenceToValue(variable, options, ComposeVariables.FROM_SHELL);
        } else if (!target.env.containsKey(variable)
                && NOT_TO_COPY.matcher(options).find()) {
            return advice(comment + " To try " + prefix + "N, add it to what " + variable
                    + " holds today, which is not copied here.");
        }
        String caveat = "";
        if (moved.isPresent() && !overwrites(target, scripts, variable)) {
            caveat = " The option was moved here from the command, where it would outrank this.";
            target.entrypoint = entrypoint.equals(target.effectiveEntrypoint()) ? target.entrypoint : entrypoint;
            target.command = command;
            options = with(option, options, prefix + moved.get());
        }
        String today = option.matcher(draft.variables.filled(options))
                .results()
                .map(found -> found.group(1))
                .reduce((first, last) -> last)
                .map(draft.variables::filled)
                .orElse(String.valueOf(cpus));

        return new RuntimeAxis(
                variable, List.of(options, with(option, options, prefix + other(today, cpus))), comment + caveat);
    }

    /** Removes an option that is one word or two, and returns its value. */
    private static Optional<String> remove(Pattern option, List<String> words) {
        for (int at = 0; at < words.size(); at++) {
            for (int end = at + 1; end <= Math.min(at + 2, words.size()); end++) {
                Matcher found = option.matcher(String.join(" ", words.subList(at, end)));
                if (found.matches()) {
                    words.subList(at, end).clear();
                    return Optional.of(found.group(1));
                }
            }
        }
        return Optional.empty();
    }

    private static String with(Pattern option, String options, String setting) {
        Matcher found = option.matcher(options);
        return found.find() ? found.replaceAll(Matcher.quoteReplacement(setting)) : (options + " " + setting).strip();
    }

    /** The count that fits the limit, or twice that if it is today's. */
    private static String other(String today, int cpus) {
        return String.valueOf(today.equals(String.valueOf(cpus)) ? 2 * cpus : cpus);
    }
}
