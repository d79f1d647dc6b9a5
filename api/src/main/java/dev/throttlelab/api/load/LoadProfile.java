package dev.throttlelab.api.load;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a load over time. Its users ask it for what they need and never test which member it is, so a new shape
 * changes none of them. A {@link Schedule} adds the seed and the requests of one trial.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "shape")
@JsonSubTypes({
    @JsonSubTypes.Type(SteadyLoad.class),
    @JsonSubTypes.Type(PairedLoad.class),
    @JsonSubTypes.Type(StagedLoad.class),
    @JsonSubTypes.Type(ReplayLoad.class),
    @JsonSubTypes.Type(ReplayWarmup.class),
    @JsonSubTypes.Type(WarmupRamp.class)
})
public sealed interface LoadProfile permits SteadyLoad, PairedLoad, StagedLoad, ReplayLoad, ReplayWarmup, WarmupRamp {
    long durationNanos();

    /** Requests per second over the whole duration. */
    double meanRate();

    /** The highest planned rate, which the drivers must be able to send. */
    double peakRate();

    /** Whether the planned rate changes over the window, so that one part of it says nothing about another. */
    default boolean rateVaries() {
        return true;
    }

    /** Whether requests come one at a time, at one rate throughout. Stages, bursts and replays are not steady. */
    default boolean steady() {
        return false;
    }

    /** The steps and ramps that a plan gave, which the window may repeat; empty for any other shape. */
    default List<Stage> stages() {
        return List.of();
    }

    /** The parts of the window to record apart. */
    default Slices slices() {
        return Slices.SECONDS;
    }

    /** How many requests fall due, whatever the seed. */
    default long count() {
        return Math.round(meanRate() * durationNanos() / 1e9);
    }

    /** The same shape, scaled to another mean rate. The duration stays, unless the requests are a log's. */
    LoadProfile withMeanRate(double rate);

    /** The same shape and mean rate over another duration, or as near to it as the shape allows. */
    LoadProfile withDuration(long nanos);

    /** The load that prepares a target for this one. */
    LoadProfile warmup(long nanos);

    /** A warm-up that holds its full rate from the start. */
    default LoadProfile withoutRamp() {
        return this;
    }

    /** Supplies the {@link #count} due times in ascending order, in nanoseconds from the start. */
    LongSupplier dueTimes(long seed);

    /** Whether a target may be sent this load again. Not a log's own URLs, which it might then answer from a cache. */
    default boolean mayRepeat() {
        return requests(0) == null;
    }

    /** The requests that a log gives for those times; null if they are drawn from the plan's. */
    default @Nullable ReplayedRequests requests(long seed) {
        return null;
    }
}
