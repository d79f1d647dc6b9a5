package dev.throttlelab.runtime.kubernetes;

import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarSource;
import io.fabric8.kubernetes.api.model.EnvVarSourceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The variables of one pod's containers. Every value goes in a Secret of the pod's name, so that its spec holds none. */
final class PodEnvironment {
    private final ObjectMeta pod;
    private final Map<String, String> data = new LinkedHashMap<>();

    PodEnvironment(ObjectMeta pod) {
        this.pod = pod;
    }

    /** Keeps the values, and returns references to them. Keys are numbers, since not every variable's name is a valid key. */
    List<EnvVar> addAll(Map<String, String> variables) {
        List<EnvVar> references = new ArrayList<>();
        new TreeMap<>(variables).forEach((name, value) -> {
            String key = Integer.toString(data.size());
            data.put(key, value);
            EnvVarSource source = new EnvVarSourceBuilder()
                    .withNewSecretKeyRef(key, pod.getName(), false)
                    .build();
            references.add(new EnvVar(name, null, source));
        });
        return references;
    }

    Secret secret() {
        return new SecretBuilder()
                .withNewMetadata()
                .withName(pod.getName())
                .withLabels(pod.getLabels())
                .endMetadata()
                .withImmutable(true)
                .withStringData(data)
                .build();
    }
}
