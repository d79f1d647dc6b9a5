package dev.throttlelab.plan.parse;

import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.K6Script;
import dev.throttlelab.plan.Search;
import dev.throttlelab.plan.parse.keys.LoadKeys;
import dev.throttlelab.plan.parse.keys.TargetKeys;
import dev.throttlelab.plan.parse.keys.TargetUrl;
import dev.throttlelab.plan.parse.schema.ParsedValue;
import dev.throttlelab.plan.parse.schema.Settings;
import dev.throttlelab.plan.parse.yaml.ProblemList;
import dev.throttlelab.plan.parse.yaml.SourceLocation;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks the settings that go with {@code load.k6}, or cannot. */
final class K6Rules {
    /** The keys under {@code load} that apply to a script. TLS gives the address its scheme. */
    private static final Set<String> SHARED = Set.of("k6", "duration", "warmup", "timeout", "tls", "tls.insecure");

    /** Other rules refuse these. */
    private static final Set<String> SHAPES =
            Set.of("rate", "stages", "replay", "speed", "burst_size", "max_warmup", "fast_warmup");

    private K6Rules() {}

    /** A default that does not apply would be stored and reported as if it did. */
    static void removeUnusedDefaults(Settings cell) {
        if (!cell.isWritten(LoadKeys.K6)) {
            return;
        }
        List.of(LoadKeys.ARRIVALS, LoadKeys.CONNECTIONS, LoadKeys.AGENTS, LoadKeys.SEED, LoadKeys.HTTP, LoadKeys.PATH)
                .forEach(cell::removeDefault);
        K6Script script = cell.find(LoadKeys.K6);
        if (script != null && !script.isTimed() && !cell.isWritten(LoadKeys.WARMUP)) {
            cell.put(LoadKeys.WARMUP.name(), LoadKeys.WARMUP.type().parse("0"));
        }
    }

    static void check(Settings cell, ProblemList problems) {
        K6Script script = cell.find(LoadKeys.K6);
        if (script == null) {
            return;
        }
        for (String name : cell.namesUnder("load")) {
            ParsedValue<?> value = cell.value("load." + name);
            if (value != null
                    && !value.origin().equals(SourceLocation.DEFAULT)
                    && !SHARED.contains(name)
                    && !SHAPES.contains(name)) {
                problems.add(
                        value.origin(),
                        "load." + name + " is for throttlelab's own driver; with load.k6, one k6 sends what the"
                                + " script says, so remove it");
            }
        }
        TargetUrl url = cell.find(TargetKeys.URL);
        if (url != null && !url.path().matches("/?")) {
            problems.add(
                    cell.origin(TargetKeys.URL), "load.k6 has its own paths; shorten target.url to " + url.origin());
        }
        checkTimes(cell, script, problems);
    }

    private static void checkTimes(Settings cell, K6Script script, ProblemList problems) {
        if (cell.isWritten(LoadKeys.DURATION) && !script.holds()) {
            problems.add(
                    cell.origin(LoadKeys.DURATION),
                    "the script's stages or iterations set the length of the window; remove load.duration");
        }
        Duration warmup = cell.find(LoadKeys.WARMUP);
        if (warmup == null && !cell.isInvalid(LoadKeys.WARMUP)) {
            problems.add(
                    cell.origin(LoadKeys.WARMUP),
                    "k6 must know the warm-up's length before it starts; give load.warmup a time in place of auto");
        } else if (warmup != null && !warmup.isZero() && !script.isTimed()) {
            problems.add(
                    cell.origin(LoadKeys.WARMUP),
                    "a warm-up would use up the script's iterations; remove load.warmup, or use the executor"
                            + " constant-arrival-rate");
        }
    }

    /** What shows only once the cell is built. */
    static void check(Cell cell, SourceLocation origin, @Nullable Search search, ProblemList problems) {
        K6Script script = cell.load().k6();
        if (script == null) {
            return;
        }
        if (cell.replicas() > 1) {
            problems.add(
                    origin,
                    "BASE_URL is one address, so load.k6 cannot spread its load over " + cell.replicas()
                            + " replicas; run one, or put a proxy before them in a stack");
        }
        if (search != null && search.dimension() == Search.Dimension.RATE) {
            problems.add(origin, "the script of load.k6 sets the rate; search for cpus, or use load.requests");
        } else if (search != null && !script.closedLoops().isEmpty()) {
            problems.add(
                    origin,
                    "the script's scenario " + script.closedLoops().get(0)
                            + " is a closed loop: it sends less when the service freezes, which hides the tail, so it"
                            + " confirms no limit; use the executor constant-arrival-rate or ramping-arrival-rate");
        }
    }
}
