package dev.throttlelab.starter;

import dev.throttlelab.runtime.ImageConfig;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The target of a plan, or one of its services, as an importer fills it in. */
final class ContainerDraft {
    final String name;
    final Map<String, String> env = new LinkedHashMap<>();
    final List<String> mounts = new ArrayList<>();

    /** What the source has and the plan does not, for comments. */
    final List<String> notes = new ArrayList<>();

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

    /** Takes the first of the ports that is wanted, or else one that is usual for HTTP, or else the first. */
    void choosePort(List<Integer> ports, List<Integer> wanted) {
        List<Integer> known =
                (ports.isEmpty() ? config.ports() : ports).stream().distinct().toList();
        List<Integer> candidates = known.isEmpty() ? wanted : known;
        port = Stream.of(wanted, List.of(80, 8080, 8000, 3000, 5000), candidates)
                .flatMap(List::stream)
                .filter(candidates::contains)
                .findFirst()
                .orElse(null);
        if (known.size() > 1) {
            portComment = "one of " + StringUtils.join(known, ", ");
        }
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
        settings.put("", String.join(" ", entrypoint) + " " + String.join(" ", command));
        settings.forEach((key, value) -> address.matcher(value)
                .results()
                .filter(match -> !match.group(1).matches("\\.(com|org|net|io|dev)"))
                .filter(match -> match.group(2) != null
                        || value.substring(0, match.start()).matches("(?s).*(://|@|host[= ])")
                        || (key.matches("(?i).*(HOST|HOSTS|HOSTNAME|ADDR|ADDRESS|SERVER|SERVERS|SERVICE|ENDPOINT|URL)")
                                && match.start() == 0))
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
