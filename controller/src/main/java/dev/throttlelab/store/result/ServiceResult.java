package dev.throttlelab.store.result;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.throttlelab.plan.Service;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one named service did in a trial.
 *
 * @param tail the trial's slowest requests, set against this service; null for a lab
 * @param segments null without fine samples
 * @param recording as {@code segments}, and also null unless the limit was generous
 * @param delay null unless several services were sampled under load
 * @param profile null unless its stacks were sampled
 */
public record ServiceResult(
        String name,
        List<ReplicaResult> replicas,
        @Nullable Tail tail,
        @Nullable CpuSegments segments,
        @Nullable Recording recording,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Delay delay,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Profile profile) {
    /** A service that was measured alone. */
    public ServiceResult(
            String name,
            List<ReplicaResult> replicas,
            @Nullable Tail tail,
            @Nullable CpuSegments segments,
            @Nullable Recording recording) {
        this(name, replicas, tail, segments, recording, null, null);
    }

    public ServiceResult with(@Nullable Profile sampled) {
        return new ServiceResult(name, replicas, tail, segments, recording, delay, sampled);
    }

    /** The service that takes the load, without fine samples. */
    public static ServiceResult target(List<ReplicaResult> replicas, @Nullable Tail tail) {
        return new ServiceResult(Service.TARGET, replicas, tail, null, null);
    }
}
