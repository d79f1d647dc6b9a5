package dev.throttlelab.starter;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** A runtime that sizes itself by a setting which is worth trying beside the limit. */
enum LanguageRuntime {
    GUNICORN("gunicorn", "gunicorn|meinheld", "GUNICORN_\\w+"),
    PHP_FPM("php-fpm[\\d.]*", "php-fpm|fpm", "PHP_FPM_\\w+"),
    JVM(
            "java|catalina\\.sh|mvnw?|gradlew?",
            "(open)?jdk\\d*|jre\\d*|java\\d*|temurin|amazoncorretto|tomcat|jetty|maven|gradle|keycloak",
            "JAVA_(HOME|VERSION|\\w*OPT\\w*)|JDK_JAVA_OPTIONS|JVM_\\w+|SPRING_\\w+"),
    NODE("node|nodejs|npm|npx|yarn|pnpm", "node|nodejs\\d*", "NODE_(VERSION|ENV|OPTIONS)|UV_THREADPOOL_SIZE"),
    GO("go", "golang", "GO(MAXPROCS|MEMLIMIT|GC|LANG_VERSION|DEBUG)");

    /** The type and name of the ELF note that Go's linker writes at the start of a program. */
    private static final String GO_BUILD_ID = "\4\0\0\0Go\0\0";

    /** Where a program's name can stand in a shell script or a command line, followed by its folder if any. */
    private static final String COMMAND_POSITION =
            "(?m)(?:^|[;&|]|\\b(?:exec|env|run|dumb-init|tini|(?:gosu|su-exec) \\S+)\\h| (?:--|-e?c|-m)\\h)\\h*(?:\\w+=\\S*\\h+)*[\"']?(?:\\S*/)?";

    private final Pattern program;
    private final Pattern image;
    private final Pattern variable;

    LanguageRuntime(String program, String image, String variable) {
        this.program = Pattern.compile(COMMAND_POSITION + "(?:" + program + ")(?![^\\s\"'])");
        this.image = Pattern.compile("(?:^|[:-])(?:" + image + ")(?:$|[:@]|-(?!exporter))");
        this.variable = Pattern.compile(variable);
    }

    /**
     * Judges by the command, then by the programs that it starts, then by the image's name, and last by variables.
     *
     * @param programs the start of each of those programs' files
     */
    static Optional<LanguageRuntime> of(TargetDraft target, List<String> programs) {
        // A process inherits the user's environment, whose JAVA_HOME says nothing about it.
        Set<String> variables = (target.image.isEmpty() ? target.env : target.wholeEnv()).keySet();
        return first(runtime -> runtime.program.matcher(target.commandLine()).find())
                .or(() -> first(
                        runtime -> runtime.program.matcher(scripts(programs)).find()))
                .or(() -> programs.stream().anyMatch(start -> start.contains(GO_BUILD_ID))
                        ? Optional.of(GO)
                        : Optional.empty())
                .or(() -> named(target.image))
                .or(() -> first(runtime -> variables.stream().anyMatch(runtime.variable.asMatchPredicate())));
    }

    /** The text of those programs that are shell scripts, without comments, and the interpreters of all scripts. */
    static String scripts(List<String> programs) {
        return programs.stream()
                .filter(start -> start.startsWith("#!"))
                .map(start -> start.substring(2))
                .map(script -> script.matches("(?s)[^\n]*sh\\b.*")
                        ? script.replaceAll("(?m)^\\h*#.*", "").replace("\\\n", " ")
                        : script.lines().findFirst().orElse(""))
                .collect(Collectors.joining("\n"));
    }

    /** The start of the files that the entrypoint and the command run, or that they give to a shell or an init process. */
    static List<String> programs(TargetDraft target) {
        List<String> names = new ArrayList<>();
        for (List<String> words : List.of(target.effectiveEntrypoint(), target.effectiveCommand())) {
            words.stream()
                    .dropWhile(word -> word.matches("-.*|(.*/)?((ba)?sh|tini|dumb-init|env)"))
                    .limit(1)
                    .forEach(names::add);
        }
        Path workdir = Path.of(StringUtils.firstNonEmpty(target.config.workdir(), "/"));
        List<String> folders = List.of((target.wholeEnv().getOrDefault("PATH", "") + ":.").split(":", -1));
        return names.stream()
                .filter(name -> name.matches("[\\w./+-]+"))
                .flatMap(name -> (name.contains("/") ? Stream.of("") : folders.stream())
                        .map(folder -> target.config
                                .fileStart()
                                .apply(workdir.resolve(folder)
                                        .resolve(name)
                                        .normalize()
                                        .toString()))
                        .filter(start -> !start.isEmpty())
                        .limit(1))
                .toList();
    }

    private static Optional<LanguageRuntime> named(String image) {
        return first(
                runtime -> runtime.image.matcher(image.replaceFirst(".*/", "")).find());
    }

    private static Optional<LanguageRuntime> first(Predicate<LanguageRuntime> test) {
        return Stream.of(values()).filter(test).findFirst();
    }
}
