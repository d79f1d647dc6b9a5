package dev.throttlelab.starter;

import dev.throttlelab.runtime.ImageConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The target of a plan, or one of its services, as an importer fills it in. */
final class ContainerDraft {
    private static final List<Integer> USUAL_HTTP_PORTS = List.of(80, 8080, 8000, 3000, 5000);
    private static final Pattern PORT_OPTION =
            Pattern.compile("(?:^|\\s)(?:PORT=|-p |--?[\\w.-]*(?<![a-z])port[= ]|http\\.server |runserver "
                    + "|(?:-b |-S |runserver |--?(?:bind|listen|addr)[\\w-]*[= ])[\\w.\\[\\]:]*:)(\\d{2,5})(?!\\S)");
    private static final Pattern OPTION_OF_ANOTHER_SERVER =
            Pattern.compile("(?i)db|database|redis|metrics|management|debug|jmx|admin");
    private static final Pattern HOST_VARIABLE =
            Pattern.compile("(?i).*(HOSTS?|HOSTNAME|ADDR|ADDRESS|SERVERS?|SERVICE|ENDPOINT|URL)");

    /** A host and port, where the host has a name that only a Compose network or a cluster would know. */
    private static final Pattern INNER_ADDRESS =
            Pattern.compile("(?:^|://|@)([a-z][\\w-]*)(?:\\.[\\w-]+\\.svc[\\w.]*)?:\\d{2,5}(?![\\w@.:-])");

    /** Common images that expose several ports, with the one that clients use. */
    private static final Map<String, Integer> CLIENT_PORTS =
            Map.of("mysql", 3306, "rabbitmq", 5672, "elasticsearch", 9200);

    final String name;
    final Map<String, String> env = new LinkedHashMap<>();
    final List<String> mounts = new ArrayList<>();

    /** What the source has and the plan does not, for comments. */
    final List<String> notes = new ArrayList<>();

    /** Commands to write as one string, by their words, since a variable in them holds several words or none. */
    final Map<List<String>, String> unsplit = new HashMap<>();

    /** Fills in the values of variables, to find ports and hosts by. */
    UnaryOperator<String> filled = UnaryOperator.identity();

    /** Empty for a process on this machine. */
    String image = "";

    List<String> entrypoint = List.of();
    List<String> command = List.of();
    String workdir = "";
    String user = "";

    @Nullable
    Integer port;

    String portComment = "";

    /** From the image if it is at hand, or else from its Dockerfile. */
    ImageConfig config = ImageConfig.UNKNOWN;

    /** The images that its Dockerfile builds on, last stage first. */
    List<String> baseImages = List.of();

    ContainerDraft(String name) {
        this.name = name;
    }

    /**
     * Of the declared ports, or else the image's, takes the first that is wanted, set in the command, or usual for HTTP.
     * Where none is declared, a wanted or set port needs no declaration.
     */
    void choosePort(List<Integer> declared, List<Integer> wanted) {
        String settings = filled.apply("PORT=" + env.getOrDefault("PORT", "") + " " + commandLine());
        List<Integer> hinted = Stream.concat(
                        wanted.stream(),
                        PORT_OPTION
                                .matcher(settings)
                                .results()
                                .filter(option -> !OPTION_OF_ANOTHER_SERVER
                                        .matcher(option.group())
                                        .find())
                                .map(option -> Integer.valueOf(option.group(1))))
                .toList();
        List<Integer> candidates = (declared.isEmpty()
                        ? Stream.concat(hinted.stream(), config.ports().stream())
                        : declared.stream())
                .distinct()
                .toList();
        port = Stream.of(hinted, USUAL_HTTP_PORTS, candidates)
                .flatMap(List::stream)
                .filter(candidates::contains)
                .findFirst()
                .orElse(null);
        if (candidates.size() > 1) {
            portComment = "one of " + StringUtils.join(candidates, ", ");
        }
    }

    /** The port to wait for, given those at which its client reaches it. */
    void chooseServicePort(List<Integer> declared, List<Integer> used) {
        List<Integer> wanted = Stream.concat(
                        used.stream(), Stream.ofNullable(CLIENT_PORTS.get(repository(filled.apply(image)))))
                .toList();
        // Compose's networks need no port to be declared, so the one in use counts even if it is not.
        choosePort(Stream.concat(declared.stream(), wanted.stream()).toList(), wanted);
    }

    /** An image's name without its registry, owner and tag. */
    static String repository(String image) {
        return image.replaceFirst("@.*", "").replaceFirst(".*/", "").replaceFirst(":.*", "");
    }

    /** The entrypoint and the command that will run, on a line each. */
    String commandLine() {
        return String.join(" ", effectiveEntrypoint()) + "\n" + String.join(" ", effectiveCommand());
    }

    /** The hosts in its environment that cannot be outside the project or cluster. */
    List<String> innerHosts() {
        return env.values().stream()
                .flatMap(value -> INNER_ADDRESS.matcher(value).results())
                .map(address -> address.group(1))
                .filter(host -> !host.equals("localhost"))
                .distinct()
                .toList();
    }

    /** The environment that the process gets. */
    Map<String, String> wholeEnv() {
        Map<String, String> whole = new LinkedHashMap<>(config.env());
        whole.putAll(env);
        return whole;
    }

    List<String> effectiveEntrypoint() {
        return entrypoint.isEmpty() ? config.entrypoint() : entrypoint;
    }

    /** Replacing an image's entrypoint discards its command too. */
    List<String> effectiveCommand() {
        return command.isEmpty() && entrypoint.isEmpty() ? config.command() : command;
    }

    /**
     * The places where its settings use this name as a host. Group 1 of each is the domain after it, and group 2 the port.
     * A bare word counts only under a name that suggests a host, since a database is often named like its server.
     */
    List<MatchResult> addressesOf(String host) {
        Pattern address = Pattern.compile("(?<![\\w.-])" + Pattern.quote(host)
                + "((?:\\.[\\w\0-]+)?(?:\\.svc(?:\\.cluster\\.local)?)?)(?::(\\d{1,5}))?(?![\\w.-])");
        List<MatchResult> found = new ArrayList<>();
        Map<String, String> settings = new LinkedHashMap<>(env);
        settings.put("", commandLine());
        settings.replaceAll((key, value) -> filled.apply(value));
        settings.forEach((key, value) -> address.matcher(value)
                .results()
                .filter(match -> !match.group(1).matches("\\.(com|org|net|io|dev)"))
                .filter(match -> match.group(2) != null
                        || value.substring(0, match.start()).matches("(?s).*(://|@|host[= ])")
                        || (HOST_VARIABLE.matcher(key).matches() && match.start() == 0))
                .forEach(found::add));
        return found;
    }

    /** The ports at which its settings reach that host. */
    List<Integer> portsUsedAt(String host) {
        return addressesOf(host).stream()
                .map(address -> address.group(2))
                .filter(Objects::nonNull)
                .map(Integer::valueOf)
                .toList();
    }

    void noteUnread(List<String> keys) {
        if (!keys.isEmpty()) {
            notes.add("Not carried over: " + String.join(", ", keys) + ".");
        }
    }
}
