package dev.throttlelab.input.manifests;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.input.OutsideAddresses;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds text that would lead a pod out of its namespace, such as {@code db.prod.svc} or a managed database in a URL. */
final class OutsideNames {
    /** Their text is no address that a pod would call. */
    private static final Set<String> NO_ADDRESS = Set.of("metadata", "image", "httpHeaders");

    private final OutsideAddresses outside;
    private final Set<String> real;
    private final Pattern address;

    OutsideNames(List<KubeObject> objects) {
        // The pattern below decides on the names of Services in full.
        List<String> own =
                new ArrayList<>(List.of(KubeObject.ANY_NAMESPACE, "kubernetes.default", "svc", "svc.cluster.local"));
        for (KubeObject object : objects) {
            if (object.kind().equals("Service")) {
                own.add(object.name());
            }
            object.pod()
                    .at("/spec/hostAliases")
                    .forEach(alias -> alias.path("hostnames").forEach(name -> own.add(name.asText())));
        }
        outside = new OutsideAddresses(own);
        real = Stream.concat(objects.stream().map(KubeObject::namespace), Stream.of("default"))
                .filter(name -> !name.isEmpty() && !name.equals(KubeObject.ANY_NAMESPACE))
                .collect(Collectors.toSet());
        String namespace = "\\." + anyOf(real.stream());
        String service = anyOf(objects.stream()
                .filter(object -> object.kind().equals("Service"))
                .map(KubeObject::name));
        String end = "(?![\\w.-])";
        address = Pattern.compile(String.join(
                "|",
                "(?<!\\bkubernetes)\\.(?!" + KubeObject.ANY_NAMESPACE + "\\.)[a-z0-9-]+\\.svc(?![\\w-])",
                // Without .svc it is an address only after a Service's name, in a URL, or before a port.
                "(?<![\\w/-])" + service + namespace + end,
                "(?://|@)(?!kubernetes\\.)[a-z0-9-]+" + namespace + end,
                "(?<![\\w.-])(?!kubernetes\\.)[a-z0-9-]+" + namespace + ":[0-9]"));
    }

    /** The fields that name one, and never their values. */
    List<String> namedIn(KubeObject object) {
        List<String> fields = new ArrayList<>();
        object.secretValues().forEach((key, value) -> check(key, value, fields));
        if (!object.kind().equals("Secret")) {
            search("data", object.json().path("data"), fields);
            search("spec", object.json().path("spec"), fields);
        }
        return fields;
    }

    private void search(String field, JsonNode node, List<String> fields) {
        if (node.isTextual()) {
            check(field, node.asText(), fields);
        } else if (node.isArray()) {
            node.forEach(item -> search(field, item, fields));
        } else {
            // A variable is known by its name.
            node.forEachEntry((name, value) -> {
                if (!NO_ADDRESS.contains(name)) {
                    search(name.equals("value") ? node.path("name").asText(name) : name, value, fields);
                }
            });
        }
    }

    private void check(String field, String text, List<String> fields) {
        boolean isNamespace = field.matches("(?i).*namespaces?") && real.contains(text);
        if (isNamespace || address.matcher(text).find() || outside.areIn(field, text)) {
            fields.add(field);
        }
    }

    /** Matches nothing if there are no words. */
    private static String anyOf(Stream<String> words) {
        return Stream.concat(Stream.of("(?!)"), words.map(Pattern::quote)).collect(Collectors.joining("|", "(?:", ")"));
    }
}
