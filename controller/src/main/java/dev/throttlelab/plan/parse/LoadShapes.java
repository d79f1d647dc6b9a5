package dev.throttlelab.plan.parse;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.LoadProfile;
import dev.throttlelab.api.load.Stage;
import dev.throttlelab.api.load.StagedLoad;
import dev.throttlelab.api.load.SteadyLoad;
import dev.throttlelab.plan.K6Script;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Replay;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses a load's shape from a cell's settings, and checks that a plan gives exactly one. */
final class LoadShapes {
    private static final String BURSTS = "bursts";

    /** The keys that stand in place of {@code load.rate}. Each brings its own rates and its own duration. */
    private static final List<Key<?>> IN_PLACE_OF_RATE = List.of(LoadKeys.STAGES, LoadKeys.REPLAY, LoadKeys.K6);

    private LoadShapes() {}

    static boolean hasOwnRate(Settings cell) {
        return IN_PLACE_OF_RATE.stream().anyMatch(cell::isWritten);
    }

    /** A default that does not apply would be stored and reported as if it did. */
    static void removeUnusedDefaults(Settings cell) {
        if (hasOwnRate(cell)) {
            cell.removeDefault(LoadKeys.DURATION);
        }
        cell.removeDefault(cell.isWritten(LoadKeys.REPLAY) ? LoadKeys.ARRIVALS : LoadKeys.SPEED);
        if (!hasBursts(cell)) {
            cell.removeDefault(LoadKeys.BURST_SIZE);
        }
    }

    /** Beside a shape, {@code load.rate} is an end of a search, to which it is scaled. A lab has no rate, and its load is never used. */
    static LoadProfile profile(Settings cell) {
        Double rate = cell.find(LoadKeys.RATE);
        LoadProfile shape = shape(cell);
        if (shape == null) {
            return new SteadyLoad(
                    arrivals(cell),
                    requireNonNullElse(rate, 0.0),
                    cell.get(LoadKeys.DURATION).toNanos());
        }
        return Load.adjusted(shape, rate, cell.find(LoadKeys.DURATION));
    }

    /** The shape as the plan gives it; null for a plain rate, and if it could not be read. */
    private static @Nullable LoadProfile shape(Settings cell) {
        K6Script script = cell.find(LoadKeys.K6);
        if (script != null) {
            return script.profile();
        }
        Replay replay = cell.find(LoadKeys.REPLAY);
        if (replay != null) {
            return replay.load(cell.get(LoadKeys.SPEED));
        }
        List<Stage> stages = cell.find(LoadKeys.STAGES);
        return stages == null ? null : new StagedLoad(arrivals(cell), stages, 1);
    }

    private static Arrivals arrivals(Settings cell) {
        if (hasBursts(cell)) {
            return Arrivals.bursts(cell.get(LoadKeys.BURST_SIZE));
        }
        return cell.get(LoadKeys.ARRIVALS).equals("constant") ? Arrivals.CONSTANT : Arrivals.POISSON;
    }

    private static boolean hasBursts(Settings cell) {
        return BURSTS.equals(cell.find(LoadKeys.ARRIVALS));
    }

    /** Checks the keys that the plan wrote, which are the same in every cell. */
    static void check(List<Settings> cells, ProblemList problems) {
        Settings cell = cells.get(0);
        Key<?>[] given = Stream.concat(Stream.of(LoadKeys.RATE), IN_PLACE_OF_RATE.stream())
                .filter(key -> cell.value(key.name()) != null)
                .toArray(Key<?>[]::new);
        if (given.length == 0) {
            problems.add(
                    cell.origin(LoadKeys.DURATION, LoadKeys.ARRIVALS, LoadKeys.WARMUP, LoadKeys.PATH),
                    "load.rate is missing; add the " + arrival(cell) + "s per second, such as load: {rate: 10}");
        } else if (given.length > 1) {
            problems.add(
                    cell.origin(given),
                    Stream.of(given).map(Key::name).collect(Collectors.joining(" and ")) + " each say when "
                            + arrival(cell) + "s are sent; keep one of them");
        } else if (cell.isWritten(LoadKeys.STAGES) && cell.isWritten(LoadKeys.DURATION)) {
            problems.add(
                    cell.origin(LoadKeys.DURATION),
                    "load.stages sets the length of the window; remove load.duration, and change a stage's for");
        }
        if (cell.isWritten(LoadKeys.BURST_SIZE)
                && cells.stream().noneMatch(each -> hasBursts(each) || each.isInvalid(LoadKeys.ARRIVALS))) {
            problems.add(
                    cell.origin(LoadKeys.BURST_SIZE),
                    "load.burst_size would go unused; add arrivals: bursts, or remove it");
        }
    }

    /** Refuses a cell whose window would be empty. */
    static void checkCount(Settings cell, ProblemList problems) {
        boolean readable = hasOwnRate(cell) ? shape(cell) != null : cell.find(LoadKeys.RATE) != null;
        if (!readable
                || cell.isWritten(LoadKeys.K6)
                || cell.isInvalid(LoadKeys.RATE)
                || cell.isInvalid(LoadKeys.DURATION)) {
            return;
        }
        LoadProfile profile = profile(cell);
        if (profile.count() == 0) {
            problems.add(
                    cell.origin(LoadKeys.DURATION, LoadKeys.RATE, LoadKeys.STAGES),
                    "a rate of " + Units.rate(profile.meanRate()) + " per second for "
                            + Units.duration(Duration.ofNanos(profile.durationNanos()))
                            + " schedules no " + arrival(cell) + "; raise the rate or "
                            + (cell.isWritten(LoadKeys.STAGES) ? "lengthen the stages" : "load.duration"));
        }
    }

    /** What a cell's rate counts. */
    static String arrival(Settings cell) {
        return cell.isWritten(LoadKeys.JOURNEYS) ? "journey" : "request";
    }
}
