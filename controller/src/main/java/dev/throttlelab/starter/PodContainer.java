package dev.throttlelab.starter;

import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.parse.units.NumberParser;
import dev.throttlelab.plan.parse.units.Spelling;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Reads one container of a workload: its image, its command and its environment, with {@code $(NAME)} filled in. */
final class PodContainer {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\$|\\$\\(([^)]*)\\)");
    private static final Pattern CHART_ACTION =
            Pattern.compile("\\{\\{[^}]*(\\.(Values|Release|Chart)\\b|(include|template) \")");

    private final Manifests manifests;
    private final Manifests.Workload workload;
    private final ConfigNode spec;
    private final PlanDraft draft;
    private final ContainerDraft container;

    /** What {@code $(NAME)} can refer to: the environment so far, and what only a cluster knows. */
    private final Map<String, String> scope = new HashMap<>();

    PodContainer(
            Manifests manifests,
            Manifests.Workload workload,
            ConfigNode spec,
            PlanDraft draft,
            ContainerDraft container) {
        this.manifests = manifests;
        this.workload = workload;
        this.spec = spec;
        this.draft = draft;
        this.container = container;
    }

    void read(StarterPlan.Surroundings here) {
        if (spec.holds(CHART_ACTION) || spec.get("image").text().contains("{{")) {
            throw new BadPlanException(ConfigNode.unrendered(spec.file()));
        }
        container.image = spec.get("image").text();
        if (container.image.isEmpty()) {
            throw spec.problem("this container has no image; if it is a patch, " + Manifests.RENDER_FIRST);
        }
        here.localImage(container.image).ifPresent(config -> container.config = config);
        spec.get("envFrom").items().forEach(this::readAllOf);
        spec.get("env").items().forEach(this::readVariable);
        container.entrypoint =
                spec.get("command").items().stream().map(this::expand).toList();
        container.command = spec.get("args").items().stream().map(this::expand).toList();
        spec.get("volumeMounts").items().forEach(this::noteMount);
        spec.ignore("name", "env", "envFrom", "volumeMounts", "ports");
        noteOthers("initContainers", "Init containers are not run: ");
        noteOthers(
                "containers", "The pod's other containers are not started, so nothing answers for them on localhost: ");
    }

    List<Integer> ports() {
        return spec.get("ports").items().stream()
                .filter(PodContainer::isTcp)
                .map(port -> number(port.get("containerPort"), 0))
                .toList();
    }

    /** A port given by its number or name; empty if this container has no port of that name. */
    Optional<Integer> port(ConfigNode reference) {
        return port(reference.text());
    }

    Optional<Integer> port(String reference) {
        return reference.matches("\\d{1,5}")
                ? Optional.of(Integer.valueOf(reference))
                : spec.get("ports").items().stream()
                        .filter(port ->
                                !reference.isEmpty() && port.get("name").text().equals(reference))
                        .map(port -> number(port.get("containerPort"), 0))
                        .findFirst();
    }

    /** Where a port of a Service leads. */
    Optional<Integer> portBehind(ConfigNode servicePort) {
        return isTcp(servicePort)
                ? port(servicePort.get(servicePort.get("targetPort").isPresent() ? "targetPort" : "port"))
                : Optional.empty();
    }

    static int number(ConfigNode node, int otherwise) {
        return node.isPresent() ? node.parse(text -> (int) NumberParser.whole(text, 0, 1_000_000)) : otherwise;
    }

    /** In CPUs or bytes. Unlike a plan's, Kubernetes's {@code M} is decimal and its {@code m} a thousandth. */
    static BigDecimal quantity(String text) {
        try {
            return Quantity.getAmountInBytes(Quantity.parse(text));
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new BadPlanException(Spelling.quote(text) + " is not a quantity; write one such as 500m or 256Mi");
        }
    }

    private static boolean isTcp(ConfigNode port) {
        return port.get("protocol").text().matches("|TCP");
    }

    private void readAllOf(ConfigNode source) {
        boolean secret = source.get("secretRef").isPresent();
        ConfigNode reference = source.get(secret ? "secretRef" : "configMapRef");
        String kind = secret ? "Secret" : "ConfigMap";
        String name = reference.get("name").text();
        Optional<ConfigNode> object = manifests.find(kind, name, workload);
        if (object.isEmpty()) {
            (isOptional(reference) ? container.notes : draft.todo)
                    .add(container.name + " takes its variables from the " + kind + " " + name
                            + ", which was not given; name its file too, or add them to env.");
            return;
        }
        for (String section : List.of("data", "stringData")) {
            for (String key : object.get().get(section).keys()) {
                String variable = source.get("prefix").text() + key;
                set(
                        variable,
                        secret
                                ? reference(variable, kind, name, key)
                                : object.get().get(section, key).text());
            }
        }
    }

    private void readVariable(ConfigNode variable) {
        String name = variable.get("name").text();
        ConfigNode from = variable.get("valueFrom");
        if (!from.isPresent()) {
            set(name, expand(variable.get("value")));
        } else if (from.get("secretKeyRef").isPresent()) {
            readKey(name, "Secret", from.get("secretKeyRef"));
        } else if (from.get("configMapKeyRef").isPresent()) {
            readKey(name, "ConfigMap", from.get("configMapKeyRef"));
        } else if (from.get("resourceFieldRef").isPresent()) {
            readResource(name, from.get("resourceFieldRef"));
        } else {
            readField(name, from.get("fieldRef", "fieldPath").text());
        }
    }

    private void readKey(String variable, String kind, ConfigNode reference) {
        String name = reference.get("name").text();
        String key = reference.get("key").text();
        Optional<ConfigNode> value = manifests.find(kind, name, workload).stream()
                .flatMap(object -> Stream.of(object.get("data", key), object.get("stringData", key)))
                .filter(ConfigNode::isPresent)
                .findFirst();
        if (value.isEmpty() && isOptional(reference)) {
            container.notes.add(variable + " is left unset: it is optional, and the " + kind + " " + name
                    + " does not give it here.");
        } else {
            set(
                    variable,
                    value.isPresent() && kind.equals("ConfigMap")
                            ? value.get().text()
                            : reference(variable, kind, name, key));
        }
    }

    private void readResource(String variable, ConfigNode reference) {
        String resource = reference.get("resource").text();
        String owner = reference.get("containerName").text();
        ConfigNode amount = workload.containersByName()
                .getOrDefault(owner, spec)
                .get("resources")
                .get(resource.split("\\.", 2));
        if (!amount.isPresent()) {
            leaveOut(variable, resource + " of the node");
            return;
        }
        ConfigNode written = reference.get("divisor");
        BigDecimal divisor = written.isPresent() ? written.parse(PodContainer::quantity) : BigDecimal.ZERO;
        set(
                variable,
                amount.parse(PodContainer::quantity)
                        .divide(divisor.signum() == 0 ? BigDecimal.ONE : divisor, 0, RoundingMode.CEILING)
                        .toPlainString());
        container.notes.add(variable + " follows " + resource
                + " in the cluster. Here it is worked out from today's value, and does not follow the sweep.");
    }

    private void readField(String variable, String field) {
        Matcher entry =
                Pattern.compile("metadata\\.(labels|annotations)\\['(.*)']").matcher(field);
        if (entry.matches()) {
            ConfigNode value = workload.pod().get("metadata", entry.group(1), entry.group(2));
            set(variable, value.text());
        } else if (field.equals("metadata.name")) {
            set(variable, workload.name() + (workload.kind().equals("StatefulSet") ? "-0" : ""));
        } else if (field.equals("metadata.namespace")) {
            set(variable, StringUtils.defaultIfEmpty(workload.namespace(), "default"));
        } else {
            leaveOut(variable, field);
        }
    }

    private void leaveOut(String variable, String what) {
        container.notes.add(variable + " is left unset: it is " + what + ", which only a cluster knows.");
        scope.put(variable, draft.variables.reference(variable, what, "stands for " + what));
    }

    private String reference(String variable, String kind, String name, String key) {
        return draft.variables.referenceTo("the key " + key + " of the " + kind + " " + name, variable);
    }

    private static boolean isOptional(ConfigNode reference) {
        return reference.get("optional").text().equals("true");
    }

    private void set(String name, String value) {
        container.env.put(name, value);
        scope.put(name, value);
    }

    /** As the kubelet does it: {@code $$} is one dollar sign, and a name that is not defined yet stays as written. */
    private String expand(ConfigNode text) {
        return REFERENCE
                .matcher(text.text())
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1) == null ? "$" : scope.getOrDefault(found.group(1), found.group())));
    }

    private void noteMount(ConfigNode mount) {
        String name = mount.get("name").text();
        String kind = workload.pod().get("spec", "volumes").items().stream()
                .filter(volume -> volume.get("name").text().equals(name))
                .flatMap(volume -> volume.keys().stream())
                .filter(key -> !key.equals("name"))
                .findFirst()
                .orElse("persistent");
        String what = "The " + kind + " volume " + name + " at "
                + mount.get("mountPath").text();
        if (kind.matches("configMap|secret|projected")) {
            draft.todo.add(
                    what + " of " + container.name + " is not carried over; save its files, and add them to mounts.");
        } else {
            container.notes.add(what + " is not carried over.");
        }
    }

    private void noteOthers(String key, String sentence) {
        List<String> names = workload.pod().get("spec", key).items().stream()
                .filter(other -> other != spec)
                .map(other -> other.get("name").text())
                .toList();
        if (!names.isEmpty()) {
            container.notes.add(sentence + String.join(", ", names) + ".");
        }
    }
}
