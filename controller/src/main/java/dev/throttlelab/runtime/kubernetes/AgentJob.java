package dev.throttlelab.runtime.kubernetes;

import dev.throttlelab.runtime.Interruption;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import java.time.Duration;

/**
 * A control agent as a Job. When the heartbeats stop the agent exits, the Job finishes, and the cluster deletes
 * it with all that it owns. The Job's deadline does the same for an agent that never started, or that hangs.
 */
final class AgentJob implements AutoCloseable {
    /** How long a finished Job is kept: long enough to read the log of an agent that failed. */
    private static final int TTL_SECONDS = 10;

    private static final Duration ADMISSION_RECHECK = Duration.ofSeconds(3);

    private final ApiServer api;
    private final ManagedPod pod;
    private final Job job;
    private final long createdNanos = System.nanoTime();

    /** Starts it, and waits until it answers. */
    AgentJob(ApiServer api, ManagedPod pod) {
        this.api = api;
        this.pod = pod;
        Pod spec = pod.spec();
        try {
            pod.checkAdmission();
            job = pod.create(new JobBuilder()
                    .withMetadata(spec.getMetadata())
                    .withNewSpec()
                    .withBackoffLimit(0)
                    .withTtlSecondsAfterFinished(TTL_SECONDS)
                    .withActiveDeadlineSeconds(
                            ManagedPod.START_TIMEOUT.multipliedBy(2).toSeconds())
                    .withNewTemplate()
                    .withNewMetadataLike(spec.getMetadata())
                    .withName(null)
                    .endMetadata()
                    .withSpec(spec.getSpec())
                    .endTemplate()
                    .endSpec()
                    .build());
            long checkedNanos = System.nanoTime();
            while (!pod.connectIfUp()) {
                // A Job whose pod is refused just keeps trying; a dry run gets the reason.
                if (!pod.exists() && System.nanoTime() - checkedNanos > ADMISSION_RECHECK.toNanos()) {
                    pod.checkAdmission();
                    checkedNanos = System.nanoTime();
                }
                Interruption.sleep(ManagedPod.POLL_INTERVAL);
            }
        } catch (RuntimeException e) {
            pod.close();
            throw e;
        }
    }

    ManagedPod pod() {
        return pod;
    }

    /** The owner for what must not outlive this agent. */
    Job job() {
        return job;
    }

    /** Moves its deadline to that long from now. */
    void extend(Duration lifetime) {
        long seconds = lifetime.plusNanos(System.nanoTime() - createdNanos).toSeconds();
        Job patch = new JobBuilder()
                .withNewSpec()
                .withActiveDeadlineSeconds(seconds)
                .endSpec()
                .build();
        api.patch("extend the deadline of " + job.getMetadata().getName(), client -> client.resource(job), patch);
    }

    @Override
    public void close() {
        pod.close();
    }
}
