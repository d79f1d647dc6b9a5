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
 * The names, labels and owners of what a run makes, and the removal of whole runs. A driver's Job owns its lane's
 * targets, and each Job or pod owns its Secret, so removing the Jobs removes everything.
 */
final class ClusterResources {
    static final String RUN = "dev.throttlelab/run";
    static final String ROLE = "dev.throttlelab/role";
    /** Our name for a pod, which holds for one that a Job has named too. */
    static final String NAME = "dev.throttlelab/name";

    static final String OWNER = "dev.throttlelab/owner";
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
                .withLabels(Map.of(
                        RUN,
                        run,
                        ROLE,
                        role,
                        NAME,
                        name,
                        OWNER,
                        OwnerProcess.self().toString()))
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
        api.call(
                        "list jobs",
                        client -> client.batch()
                                .v1()
                                .jobs()
                                .withLabel(RUN, run)
                                .list()
                                .getItems())
                .forEach(job -> remove(api, job));
    }

    /** Removes the Jobs whose controller is dead. One on another machine is taken for dead once its Job has finished. */
    static List<String> removeOrphans(ApiServer api) {
        List<Job> orphans =
                api
                        .call(
                                "list jobs",
                                client -> client.batch()
                                        .v1()
                                        .jobs()
                                        .withLabel(RUN)
                                        .list()
                                        .getItems())
                        .stream()
                        .filter(ClusterResources::isOrphan)
                        .toList();
        orphans.forEach(job -> remove(api, job));
        return orphans.stream()
                .map(job -> "job " + job.getMetadata().getName() + ", with its pods and secrets")
                .toList();
    }

    static boolean isOrphan(Job job) {
        OwnerProcess.Liveness fate = OwnerProcess.parse(
                        job.getMetadata().getLabels().getOrDefault(OWNER, ""))
                .map(OwnerProcess::liveness)
                .orElse(OwnerProcess.Liveness.ALIVE);
        return fate == OwnerProcess.Liveness.DEAD
                || (fate == OwnerProcess.Liveness.UNKNOWN
                        && job.getStatus() != null
                        && job.getStatus().getConditions().stream()
                                .anyMatch(condition ->
                                        Set.of("Complete", "Failed").contains(condition.getType())
                                                && "True".equals(condition.getStatus())));
    }

    /** Asks for a Job or pod to go, with all that it owns. One that is not there is no failure. */
    static void remove(ApiServer api, HasMetadata thing) {
        api.run(
                "remove " + thing.getMetadata().getName(),
                client -> client.resource(thing)
                        .withPropagationPolicy(DeletionPropagation.BACKGROUND)
                        .delete());
    }
}
