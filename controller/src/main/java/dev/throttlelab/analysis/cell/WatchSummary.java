package dev.throttlelab.analysis.cell;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.throttlelab.analysis.fleet.Standing;
import dev.throttlelab.store.result.WatchVerdict;
import dev.throttlelab.store.result.Watched;
import org.jspecify.annotations.Nullable;

/**
 * What a watch stored of one target, with the verdict that follows from it.
 *
 * @param recommendedFor null unless a limit is recommended
 * @param stored null if the target could not be read
 */
@JsonPropertyOrder({"verdict", "cause", "workload", "recommended_cpus", "withheld"})
public record WatchSummary(
        @JsonIgnore Standing standing,
        @Nullable Traffic recommendedFor,

        @JsonUnwrapped @JsonIgnoreProperties({"what_if", "recommended_cpus"}) @Nullable
        Watched stored) {
    /**
     * The traffic that a recommended limit rests on.
     *
     * @param from null for a recording, whose clock is unknown
     * @param peakCpus the use in its busiest second
     */
    public record Traffic(@Nullable String from, double seconds, double peakCpus) {}

    @JsonProperty
    public WatchVerdict verdict() {
        return standing.verdict();
    }

    @JsonProperty
    public Standing.@Nullable Cause cause() {
        return standing.cause();
    }

    @JsonProperty
    public String workload() {
        return standing.workload();
    }

    @JsonProperty
    public @Nullable Double recommendedCpus() {
        return standing.advice().cpus();
    }

    @JsonProperty
    public Standing.@Nullable Withheld withheld() {
        return standing.advice().withheld();
    }

    /** Why it could not be read at the end. */
    public @Nullable String unreadable() {
        Watched.Target target = stored == null ? null : stored.target();
        return target == null ? null : target.unreadable();
    }

    @JsonProperty
    public boolean usualAlert() {
        return standing.tripsUsualAlert();
    }

    @JsonProperty
    public @Nullable Double frozenShare() {
        return standing.frozenShare();
    }

    @JsonProperty
    public @Nullable Double cpuWaitMs() {
        return standing.cpuWaitMs();
    }
}
