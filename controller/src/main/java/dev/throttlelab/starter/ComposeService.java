package dev.throttlelab.starter;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.Spelling;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * One service of a Compose project. It has a layer for each definition that Compose would merge: those that it extends,
 * its own, and those of later files.
 */
record ComposeService(String name, List<ConfigNode> layers, ComposeVariables variables) {
    private static final int MAX_DEPTH = 20;

    /** The services of these files and of the files that they include. */
    static Map<String, ComposeService> all(List<ConfigNode> files, ComposeVariables variables) {
        Map<String, ComposeService> services = new LinkedHashMap<>();
        files.forEach(file -> collect(file, variables, services, 0));
        return services;
    }

    private static void collect(
            ConfigNode file, ComposeVariables variables, Map<String, ComposeService> services, int depth) {
        for (ConfigNode include : file.get("include").items()) {
            for (ConfigNode path : (include.isMap() ? include.get("path") : include).items()) {
                if (depth > MAX_DEPTH) {
                    throw path.problem("the files include each other");
                }
                collect(open(path, variables), variables, services, depth + 1);
            }
        }
        for (String name : file.get("services").keys()) {
            services.computeIfAbsent(name, unused -> new ComposeService(name, new ArrayList<>(), variables))
                    .addLayers(file, file.get("services", name), 0);
        }
    }

    private void addLayers(ConfigNode file, ConfigNode definition, int depth) {
        ConfigNode base = definition.get("extends");
        if (base.isPresent()) {
            ConfigNode baseName = base.isMap() ? base.get("service") : base;
            ConfigNode baseFile = base.get("file").isPresent() ? open(base.get("file"), variables) : file;
            ConfigNode extended = baseFile.get("services", baseName.parse(variables::value));
            if (!extended.isPresent() || depth > MAX_DEPTH) {
                throw baseName.problem(
                        extended.isPresent()
                                ? "the services extend each other"
                                : baseFile.file() + " has no service " + baseName.text());
            }
            addLayers(baseFile, extended, depth + 1);
        }
        layers.add(definition);
    }

    private static ConfigNode open(ConfigNode path, ComposeVariables variables) {
        return path.parse(text -> ConfigNode.documents(path.resolve(variables.value(text))).stream()
                .findFirst()
                .orElseThrow(() -> new BadPlanException(text + " is empty")));
    }

    /** A key's value in each layer that has it. */
    List<ConfigNode> each(String... keys) {
        return layers.stream()
                .map(layer -> layer.get(keys))
                .filter(ConfigNode::isPresent)
                .toList();
    }

    /** A key whose later value replaces an earlier one. */
    ConfigNode get(String... keys) {
        List<ConfigNode> values = each(keys);
        return values.isEmpty() ? layers.get(0).get(keys) : values.get(values.size() - 1);
    }

    String text(String... keys) {
        return get(keys).parse(variables::value);
    }

    /** The same with its variables left in, as the plan gets it. */
    String written(String... keys) {
        return get(keys).parse(variables::written);
    }

    /** A key whose lists are joined. */
    List<ConfigNode> items(String key) {
        return each(key).stream().flatMap(list -> list.items().stream()).toList();
    }

    /** The services that must start before this one. */
    List<String> dependencies() {
        List<String> names = new ArrayList<>();
        for (ConfigNode entry : items("depends_on")) {
            names.addAll(entry.isMap() ? entry.keys() : List.of(entry.text()));
        }
        items("links").forEach(link -> names.add(StringUtils.substringBefore(link.text(), ":")));
        layers.forEach(layer -> layer.ignore("depends_on"));
        return names;
    }

    /** The names by which others can reach it, its own first. */
    List<String> hostNames(ComposeService client) {
        List<String> names = new ArrayList<>(List.of(name, text("container_name"), text("hostname")));
        client.items("links").stream()
                .map(ConfigNode::text)
                .filter(link -> link.startsWith(name + ":"))
                .forEach(link -> names.add(StringUtils.substringAfter(link, ":")));
        for (ConfigNode networks : each("networks")) {
            networks.keys()
                    .forEach(network -> networks.get(network, "aliases")
                            .items()
                            .forEach(alias -> names.add(alias.parse(variables::value))));
        }
        return names.stream().filter(host -> !host.isEmpty()).distinct().toList();
    }

    /** The container's TCP ports, from {@code ports} in any syntax and then {@code expose}. A range gives its first. */
    List<Integer> ports() {
        List<Integer> ports = new ArrayList<>();
        for (ConfigNode entry :
                Stream.concat(items("ports").stream(), items("expose").stream()).toList()) {
            ConfigNode port = entry.isMap() ? entry.get("target") : entry;
            String text = port.parse(variables::value);
            Matcher number =
                    Pattern.compile("(?:.*:)?(\\d{1,5})(?:-\\d+)?(?:/(\\w+))?").matcher(text);
            if (number.matches()) {
                if (requireNonNullElse(number.group(2), entry.get("protocol").text())
                        .matches("(?i)|tcp")) {
                    ports.add(Integer.valueOf(number.group(1)));
                }
            } else if (!text.contains(PlanVariables.MARK)) {
                throw port.problem(Spelling.quote(text) + " is not a port; write one such as 8080 or '80:8080'");
            }
        }
        layers.forEach(layer -> layer.ignore("ports"));
        return ports;
    }

    List<String> unread() {
        return layers.stream()
                .flatMap(layer -> layer.unread().stream())
                .distinct()
                .toList();
    }
}
