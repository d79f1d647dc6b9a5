package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.runtime.OwnerProcess;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The names, labels and owners of what a run makes, and the removal of whole runs. A driver's Job owns its slot's
 * targets, and each Job or pod owns its Secret, so removing the Jobs removes everything.
 */
final class ClusterResources {
    static final String RUN = "dev.throttlelab/run";
    static final String ROLE = "dev.throttlelab/role";
    /** A label with our name for a pod, since a Job gives its pod a name of its own. */
    static final String NAME = "dev.throttlelab/name";

    static final String OWNER = "dev.throttlelab/owner";
    /** A label with a slot and a replica. Pods with the same value belong on one node. */
    static final String PLACE = "dev.throttlelab/place";

    static final String TARGET = "target";

    private final String run;
    private final AtomicLong count = new AtomicLong();

    ClusterResources(String run) {
        this.run = run;
    }

    /** The name and labels of the next Job or pod. */
    ObjectMeta next(String role) {
        String name = "throttlelab-" + run + "-" + role + "-" + count.incrementAndGet();
        return new ObjectMetaBuilder()
                .withName(name)
                .withLabels(Map.of(RUN, run, ROLE, role, NAME, name))
                .addToLabels(OWNER, OwnerProcess.self().toString())
                .build();
    }

    ObjectMeta nextTarget(int slotId, int replica) {
        return new ObjectMetaBuilder(next(TARGET))
                .addToLabels(PLACE, slotId + "-" + replica)
                .build();
    }

    static ObjectMeta ownedBy(HasMetadata owner, ObjectMeta metadata) {
        return new ObjectMetaBuilder(metadata)
                .withOwnerReferences(new OwnerReferenceBuilder()
                        .withApiVersion(owner.getApiVersion())
                        .withKind(owner.getKind())
                        .withName(owner.getMetadata().getName())
                        .withUid(owner.getMetadata().getUid())
                        .build())
                .build();
    }

    void removeOwn(ApiServer api) {
        jobs(api, RUN + "=" + run).forEach(job -> remove(api, job));
    }

    /** Removes the Jobs whose controller is dead. One on another machine is taken for dead once its Job has finished. */
    static List<String> removeOrphans(ApiServer api) {
        List<Job> orphans =
                jobs(api, RUN).stream().filter(ClusterResources::isOrphan).toList();
        orphans.forEach(job -> remove(api, job));
        return orphans.stream()
                .map(job -> "job " + job.getMetadata().getName() + ", with its pods and secrets")
                .toList();
    }

    private static List<Job> jobs(ApiServer api, String selector) {
        return api.call(
                        "list jobs",
                        client -> client.resources(Job.class)
                                .withLabelSelector(selector)
                                .list())
                .getItems();
    }

    private static boolean isOrphan(Job job) {
        boolean finished = job.getStatus() != null
                && job.getStatus().getConditions().stream()
                        .filter(condition -> "True".equals(condition.getStatus()))
                        .anyMatch(condition -> Set.of("Complete", "Failed").contains(condition.getType()));
        return OwnerProcess.isDead(job.getMetadata().getLabels().getOrDefault(OWNER, ""), finished);
    }

    /** Deletes a Job or pod with all that it owns, without waiting. It need not exist. */
    static void remove(ApiServer api, HasMetadata resource) {
        api.call(
                "remove " + resource.getMetadata().getName(),
                client -> client.resource(resource)
                        .withPropagationPolicy(DeletionPropagation.BACKGROUND)
                        .delete());
    }
}
