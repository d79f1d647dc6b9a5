package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.kubernetes.PodSpecs.PodDefinition;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;

/**
 * A control agent as a Job. When the controller falls silent the agent ends, the Job finishes, and the cluster deletes
 * it with all that it owns. The Job's deadline does the same for an agent that never started, or that hangs.
 */
final class AgentJob implements AutoCloseable {
    /** Long enough to read the last words of an agent that failed. */
    private static final int KEEP_SECONDS = 10;

    private static final Duration ADMISSION_RECHECK = Duration.ofSeconds(3);
    private static final Duration PAUSE = Duration.ofMillis(50);

    private final ApiServer api;
    private final ManagedPod workload;
    private final Job job;
    private final long createdNanos = System.nanoTime();

    /** Starts it, and waits until it answers. */
    AgentJob(ApiServer api, PodWatch watch, Session session, PodDefinition definition, String who) {
        this.api = api;
        Pod pod = definition.pod();
        checkAdmission(pod, who);
        workload = new ManagedPod(api, watch, session, definition, who);
        try {
            job = workload.create(new JobBuilder()
                    .withMetadata(pod.getMetadata())
                    .withNewSpec()
                    .withBackoffLimit(0)
                    .withTtlSecondsAfterFinished(KEEP_SECONDS)
                    .withActiveDeadlineSeconds(
                            ManagedPod.START_TIMEOUT.multipliedBy(2).toSeconds())
                    .withNewTemplate()
                    .withMetadata(new ObjectMetaBuilder(pod.getMetadata())
                            .withName(null)
                            .build())
                    .withSpec(pod.getSpec())
                    .endTemplate()
                    .endSpec()
                    .build());
            long checkedNanos = System.nanoTime();
            while (!workload.connectIfUp()) {
                if (!workload.exists() && System.nanoTime() - checkedNanos > ADMISSION_RECHECK.toNanos()) {
                    checkAdmission(pod, who);
                    checkedNanos = System.nanoTime();
                }
                Interruption.sleep(PAUSE);
            }
        } catch (RuntimeException e) {
            workload.close();
            throw e;
        }
    }

    ManagedPod workload() {
        return workload;
    }

    /** The owner for what must not outlive this agent. */
    Job job() {
        return job;
    }

    /** Moves its deadline to that long from now. */
    void extend(Duration lifetime) {
        long seconds = lifetime.plusNanos(System.nanoTime() - createdNanos).toSeconds();
        api.run(
                "extend the deadline of " + job.getMetadata().getName(),
                client -> client.resource(job)
                        .patch(
                                PatchContext.of(PatchType.JSON_MERGE),
                                "{\"spec\":{\"activeDeadlineSeconds\":" + seconds + "}}"));
    }

    @Override
    public void close() {
        workload.close();
    }

    /** A Job whose pod is refused just keeps trying; a dry run of that pod gets the reason at once. */
    private void checkAdmission(Pod pod, String who) {
        AdmissionCheck.check(
                pod,
                api.call(
                        "create " + who, client -> client.resource(pod).dryRun().create()));
    }
}
