package dev.throttlelab.runtime.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.input.manifests.KubeObject;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Refuses a claim unless the cluster will make a new, empty volume for it, and delete that with the namespace. */
record StorageCheck(List<StorageClass> classes, List<PersistentVolume> volumes) {
    private static final String DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class";

    static List<String> refusals(ApiServer api, List<KubeObject> objects) {
        if (objects.stream().allMatch(object -> object.claims().isEmpty())) {
            return List.of();
        }
        return new StorageCheck(
                        api.call(
                                "list storage classes",
                                client -> client.resources(StorageClass.class)
                                        .list()
                                        .getItems()),
                        api.call(
                                "list persistent volumes",
                                client -> client.persistentVolumes().list().getItems()))
                .refusals(objects);
    }

    List<String> refusals(List<KubeObject> objects) {
        List<String> reasons = new ArrayList<>();
        for (KubeObject object : objects) {
            object.claims().stream()
                    .flatMap(claim -> problem(claim).stream())
                    .distinct()
                    .forEach(problem -> reasons.add(object + " claims a volume, but " + problem
                            + "; name another storageClassName, or use emptyDir"));
        }
        return reasons;
    }

    private Optional<String> problem(JsonNode claim) {
        // The older annotation wins, and of several default classes the newest.
        JsonNode annotation = claim.at("/metadata/annotations/volume.beta.kubernetes.io~1storage-class");
        JsonNode named = annotation.isTextual() ? annotation : claim.at("/spec/storageClassName");
        StorageClass chosen = classes.stream()
                .filter(each -> named.isTextual()
                        ? each.getMetadata().getName().equals(named.asText())
                        : "true".equals(each.getMetadata().getAnnotations().get(DEFAULT_CLASS)))
                .max(Comparator.comparing(each -> each.getMetadata().getCreationTimestamp()))
                .orElse(null);
        if (chosen == null || chosen.getProvisioner().equals("kubernetes.io/no-provisioner")) {
            return Optional.of("no storage class would make a new one for it");
        }
        String name = chosen.getMetadata().getName();
        if (!"Delete".equals(chosen.getReclaimPolicy())) {
            return Optional.of("the class " + name + " would keep it after the run");
        }
        return volumes.stream()
                .filter(volume -> volume.getSpec().getClaimRef() == null
                        && name.equals(volume.getSpec().getStorageClassName()))
                .map(volume -> "it could be given the existing volume "
                        + volume.getMetadata().getName())
                .findFirst();
    }
}
