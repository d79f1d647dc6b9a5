package dev.throttlelab.store.result;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.LoadProfile;
import dev.throttlelab.api.load.ReplayLoad;
import dev.throttlelab.api.load.ReplayLog;
import dev.throttlelab.api.load.ReplayLogs;
import dev.throttlelab.api.load.SteadyLoad;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.plan.Journey;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Replay;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a run keeps of a {@link Load}: when requests fall due, and under which names.
 *
 * @param profile null for a replay, so that a run opens without its log
 * @param journeys absent from the file where there are none
 */
public record StoredLoad(
        @Nullable LoadProfile profile,
        @Nullable Replayed replay,
        Duration warmup,
        @Nullable Duration maxWarmup,
        Duration timeout,
        int connections,
        int agents,
        long seed,
        boolean http2,
        List<Share> requests,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<Journey> journeys) {
    /** That of a target to which the run sent nothing. */
    public static final StoredLoad NONE = new StoredLoad(
            new SteadyLoad(Arrivals.POISSON, 0, 0),
            null,
            Duration.ZERO,
            null,
            Duration.ZERO,
            0,
            0,
            0,
            false,
            List.of(new Share("/", 1)),
            List.of());

    public StoredLoad {
        if ((profile == null) == (replay == null)) {
            throw new IllegalArgumentException("a load has either a profile or a replay");
        }
    }

    /** One kind of request in the mix. */
    public record Share(String name, double weight) {}

    /**
     * A part of a log at a speed, which a search may then have moved to another rate and duration.
     *
     * @param log the log's id
     * @param partMicros null for all of the log
     */
    public record Replayed(
            String log,
            @Nullable Long partMicros,
            double speed,
            @Nullable Double rate,
            @Nullable Duration duration) {
        private Replay restore() {
            ReplayLog found = ReplayLogs.find(log)
                    .orElseThrow(
                            () -> new BadPlanException("the run's file replay/" + log + ".json is missing or damaged"));
            return new Replay(
                    found, requireNonNullElse(partMicros, found.header().spanMicros()), Map.of());
        }
    }

    static StoredLoad of(Load load) {
        Replayed replay = load.profile() instanceof ReplayLoad log
                ? new Replayed(log.log().id(), log.partMicros(), log.speed(), log.meanRate(), load.duration())
                : null;
        return new StoredLoad(
                replay == null ? load.profile() : null,
                replay,
                load.warmup(),
                load.maxWarmup(),
                load.timeout(),
                load.connections(),
                load.agents(),
                load.seed(),
                load.http2(),
                load.requests().stream()
                        .map(request -> new Share(request.name(), request.weight()))
                        .toList(),
                load.journeys());
    }

    /** As {@link Load#requestsPerArrival}. */
    public double requestsPerArrival() {
        return Journey.meanSteps(journeys);
    }

    /** As {@link LoadProfile#rateVaries}, which every replay's does. */
    public boolean rateVaries() {
        return profile == null || profile.rateVaries();
    }

    Load restore() {
        LoadProfile shape = profile;
        List<Load.Request> mix = requests.stream()
                .map(share -> Load.Request.plain(share.name, "GET", "/", Map.of(), share.weight))
                .toList();
        if (replay != null) {
            Replay log = replay.restore();
            shape = Load.adjusted(log.load(replay.speed), replay.rate, replay.duration);
            mix = log.hasPaths() ? log.requests(Map.of()) : mix;
        }
        return new Load(
                requireNonNull(shape),
                warmup,
                maxWarmup,
                false,
                timeout,
                connections,
                agents,
                seed,
                http2,
                null,
                List.of(),
                null,
                Map.of(),
                mix,
                journeys,
                null);
    }
}
