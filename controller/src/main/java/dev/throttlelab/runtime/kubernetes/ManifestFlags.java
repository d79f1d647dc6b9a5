package dev.throttlelab.runtime.kubernetes;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.throttlelab.api.protocol.ProfileOrder;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Has the kubelet append a profile's flags to a container's variables, whether {@code env}, {@code valueFrom}, {@code envFrom}
 * or the image sets them. The image's values are in a Secret that is the container's first source, and so its weakest.
 */
final class ManifestFlags {
    private ManifestFlags() {}

    static void addTo(ObjectNode container, ObjectNode podSpec) {
        container
                .withArray("/envFrom")
                .insertObject(0)
                .putObject("secretRef")
                .put("name", secretName(container.path("image").asText()));
        new TreeMap<>(ProfileOrder.ENVIRONMENT)
                .forEach((name, flags) -> container
                        .withArray("/env")
                        .addObject()
                        .put("name", name)
                        .put("value", "$(" + name + ") " + flags));
        // With the flags, Node does not start unless it can write to /tmp, and a JVM loads its profiler from there.
        if (container.at("/securityContext/readOnlyRootFilesystem").asBoolean()
                && container.path("volumeMounts").findValuesAsText("mountPath").stream()
                        .noneMatch(path -> path.matches("/tmp/?"))) {
            String volume = "throttlelab-tmp-" + podSpec.path("volumes").size();
            podSpec.withArray("/volumes").addObject().put("name", volume).putObject("emptyDir");
            container.withArray("/volumeMounts").addObject().put("name", volume).put("mountPath", "/tmp");
        }
    }

    static boolean areIn(Container container) {
        return container.getEnvFrom().stream()
                .anyMatch(source -> source.getSecretRef() != null
                        && secretName(container.getImage())
                                .equals(source.getSecretRef().getName()));
    }

    /** It has every variable, since a reference to one that is not set would stay as it is written. */
    static Secret secret(String namespace, String image, Map<String, String> ofImage) {
        Map<String, String> values = new HashMap<>(ofImage);
        ProfileOrder.ENVIRONMENT.keySet().forEach(name -> values.putIfAbsent(name, ""));
        return new SecretBuilder()
                .withNewMetadata()
                .withName(secretName(image))
                .withNamespace(namespace)
                .endMetadata()
                .withStringData(values)
                .build();
    }

    private static String secretName(String image) {
        return "throttlelab-image-" + DigestUtils.sha256Hex(image).substring(0, 16);
    }
}
