package dev.throttlelab.plan.parse;

import dev.throttlelab.api.load.ReplayLog;
import dev.throttlelab.plan.Replay;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.keys.TargetKeys;
import dev.throttlelab.plan.parse.keys.TargetUrl;
import dev.throttlelab.plan.parse.schema.Key;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.units.Units;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import java.time.Duration;
import java.util.List;

/** Checks the settings that go with {@code load.replay}, or cannot. */
final class ReplayRules {
    private static final Duration MAX_DURATION = Duration.ofHours(24);
    private static final double MAX_RATE = 1e7;

    private ReplayRules() {}

    static void check(Settings cell, ProblemList problems) {
        if (cell.isWritten(LoadKeys.SPEED) && !cell.isWritten(LoadKeys.REPLAY)) {
            problems.add(cell.origin(LoadKeys.SPEED), "load.speed would go unused; add load.replay, or remove it");
        }
        Replay replay = cell.find(LoadKeys.REPLAY);
        if (replay == null) {
            return;
        }
        if (cell.isWritten(LoadKeys.ARRIVALS)) {
            problems.add(cell.origin(LoadKeys.ARRIVALS), "load.replay has its own arrivals; remove load.arrivals");
        }
        if (!replay.hasPaths()) {
            if (!replay.headers().isEmpty()) {
                problems.add(
                        cell.origin(LoadKeys.REPLAY),
                        "load.replay has times but no paths, so its headers would go unused; move them to load.requests");
            }
        } else {
            checkNoOtherPath(cell, problems);
        }
        if (!cell.isInvalid(LoadKeys.SPEED) && !cell.isInvalid(LoadKeys.DURATION)) {
            checkLength(cell, replay, problems);
        }
    }

    private static void checkNoOtherPath(Settings cell, ProblemList problems) {
        for (Key<?> key : List.of(LoadKeys.PATH, LoadKeys.REQUESTS, LoadKeys.JOURNEYS)) {
            if (cell.isWritten(key)) {
                problems.add(cell.origin(key), "load.replay has its own paths; remove " + key.name());
            }
        }
        TargetUrl url = cell.find(TargetKeys.URL);
        if (url != null && !url.path().isEmpty()) {
            problems.add(
                    cell.origin(TargetKeys.URL),
                    "load.replay has its own paths; shorten target.url to " + url.origin());
        }
    }

    private static void checkLength(Settings cell, Replay replay, ProblemList problems) {
        ReplayLog.Header log = replay.log().header();
        double speed = cell.get(LoadKeys.SPEED);
        if (!cell.isWritten(LoadKeys.DURATION) && log.spanMicros() / 1e6 / speed > MAX_DURATION.toSeconds()) {
            problems.add(
                    cell.origin(LoadKeys.SPEED, LoadKeys.REPLAY),
                    "load.replay covers " + Units.duration(Duration.ofSeconds(log.spanMicros() / 1_000_000))
                            + ", and a window lasts at most " + Units.duration(MAX_DURATION)
                            + "; set load.duration, raise load.speed, or cut the file down");
        } else if (replay.load(speed).meanRate() > MAX_RATE) {
            problems.add(
                    cell.origin(LoadKeys.SPEED, LoadKeys.REPLAY),
                    "load.replay would send over " + Units.rate(MAX_RATE) + " " + LoadShapes.arrival(cell)
                            + "s per second; lower load.speed");
        }
    }
}
