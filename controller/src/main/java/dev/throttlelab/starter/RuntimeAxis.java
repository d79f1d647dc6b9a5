package dev.throttlelab.starter;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A variable of the target to try at two values, the first of which is today's.
 *
 * @param values as a plan writes them; empty where the setting cannot be reached from a plan, and the comment says what to change
 */
record RuntimeAxis(String variable, List<String> values, String comment) {
    private static final Pattern PROCESSORS = Pattern.compile("(?<![^\\s\"'=])-XX:ActiveProcessorCount=(\\S+)");
    private static final Pattern WORKERS = Pattern.compile("(?<!\\S)(?:-w ?(?=[\\d$\"])|--workers[= ])(\\S+)");

    /** In the options that an image sets: a variable, or a credential. */
    private static final Pattern NOT_TO_COPY =
            Pattern.compile("(?i)\\$|://[^/@:\\s]*:[^@\\s]+@|(password|pwd|secret|token|api_?key)=\\S");

    private static final String ABOUT_GO =
            "Go runs this many threads at once. Empty is its default: every core, or from Go 1.25 the limit.";
    private static final String ABOUT_NODE =
            "Node runs crypto, zlib, DNS and file calls on this many threads. It matters only if requests use those.";

    /** May move an option out of the target's command, where it would override the axis. */
    static Optional<RuntimeAxis> of(TargetDraft target) {
        List<String> programs = LanguageRuntime.programs(target);
        String scripts = LanguageRuntime.scripts(programs);
        return LanguageRuntime.of(target, programs)
                .map(runtime -> switch (runtime) {
                    case JVM -> jvm(target, scripts);
                    case GUNICORN -> gunicorn(target, linesWith("gunicorn", scripts));
                    case GO -> count(target, "GOMAXPROCS", "", ABOUT_GO);
                    case NODE -> count(target, "UV_THREADPOOL_SIZE", "4", ABOUT_NODE);
                    case PHP_FPM -> phpFpm(target, scripts);
                })
                .map(axis -> axis.checkedAgainst(target, scripts));
    }

    /** A variable that a script overwrites is no axis. */
    private RuntimeAxis checkedAgainst(TargetDraft target, String scripts) {
        return !values.isEmpty() && overwrites(target, scripts, variable)
                ? advice(comment + " The command or its script overwrites " + variable + ", so it is no axis here.")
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

    private static boolean overwrites(TargetDraft target, String scripts, String variable) {
        String name = Pattern.quote(variable);
        return Pattern.compile("\\b" + name + "=(?!.*\\$\\{?" + name + "\\b)")
                .matcher(target.commandLine() + "\n" + scripts)
                .find();
    }

    private static RuntimeAxis jvm(TargetDraft target, String scripts) {
        String comment =
                "The JVM picks its collector and pool sizes by this count, which by default is the limit rounded up.";
        Map<String, String> env = target.wholeEnv();
        // Options in these variables reach the command line or outrank it, so the count must change where it is set.
        String variable = env.keySet().stream()
                .filter(name -> !name.equals("JAVA_TOOL_OPTIONS")
                        && PROCESSORS.matcher(env.get(name)).find())
                .findFirst()
                .orElse("JAVA_TOOL_OPTIONS");
        return option(target, variable, PROCESSORS, "-XX:ActiveProcessorCount=", scripts, comment);
    }

    private static RuntimeAxis gunicorn(TargetDraft target, String scripts) {
        String comment =
                "gunicorn's workers: more of them spend the quota sooner, and fewer queue cheap requests behind dear ones.";
        Map<String, String> env = target.wholeEnv();
        Matcher option = WORKERS.matcher(
                target.commandLine() + "\n" + scripts + "\n" + env.getOrDefault("GUNICORN_CMD_ARGS", ""));
        if (!option.find()) {
            if (env.containsKey("WEB_CONCURRENCY")) {
                return count(target, "WEB_CONCURRENCY", "1", comment);
            }
        } else {
            Matcher variable =
                    Pattern.compile("\"?\\$\\{?(\\w+)(?::?-(\\d+))?}?\"?").matcher(option.group(1));
            if (variable.matches() && (variable.group(2) != null || env.containsKey(variable.group(1)))) {
                return count(target, variable.group(1), requireNonNullElse(variable.group(2), ""), comment);
            }
        }
        return option(target, "GUNICORN_CMD_ARGS", WORKERS, "--workers=", scripts, comment);
    }

    /** PHP-FPM reads no variable by itself, and refuses fewer children than its spare servers, so the other value is higher. */
    private static RuntimeAxis phpFpm(TargetDraft target, String scripts) {
        String known = target.wholeEnv().entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + entry.getValue() + "\n")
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
    private static RuntimeAxis count(TargetDraft target, String variable, String otherwise, String comment) {
        String today = target.wholeEnv().getOrDefault(variable, otherwise);
        return new RuntimeAxis(variable, List.of(PlanText.literal(today), other(today)), comment);
    }

    /** An axis on one option among those that a variable holds. */
    private static RuntimeAxis option(
            TargetDraft target, String variable, Pattern option, String prefix, String scripts, String comment) {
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
        String present = target.wholeEnv().getOrDefault(variable, "");
        String options = PlanText.literal(present);
        if (!target.env.containsKey(variable) && !options.isEmpty() && target.image.isEmpty()) {
            options = "${" + variable + "}";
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
        String today = option.matcher(present + " " + options)
                .results()
                .map(found -> found.group(1))
                .reduce((first, last) -> last)
                .orElse("1");
        return new RuntimeAxis(
                variable, List.of(options, with(option, options, prefix + other(today))), comment + caveat);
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

    /** The count that fits the plan's limits, or twice that if it is today's. */
    private static String other(String today) {
        return today.equals("1") ? "2" : "1";
    }
}
