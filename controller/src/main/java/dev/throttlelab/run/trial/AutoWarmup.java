package dev.throttlelab.run.trial;

import static dev.throttlelab.stats.Aggregates.sumOf;
import static java.util.Objects.requireNonNull;

import dev.throttlelab.analysis.trial.Warmth;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Journey;
import dev.throttlelab.plan.Load;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;

/**
 * Decides when {@code warmup: auto} has done its work, whatever the rate of its rounds. It judges the last quarter of
 * the rounds: a target that takes longer to warm up is watched for longer.
 */
final class AutoWarmup {
    private static final Duration SHORTEST_ROUND = Duration.ofSeconds(5);

    /** A fast warm-up shows a JIT's work in its other rounds. */
    private static final Duration SHORTEST_BESIDE_FAST_ROUNDS = Duration.ofSeconds(1);

    private static final int MIN_REQUESTS_PER_ROUND = 20;
    private static final int PARTS = 4;

    /** A request that is expected this often is missed one time in twenty. */
    private static final double EXPECTED_OF_RAREST = 3;

    private static final int FIRST_USES_PER_BOUND = 20;

    /** Under a tight quota one compilation freezes a target for many periods, and fast rounds get it done cheaply. */
    private static final double RESTING_COMPILERS = 0.01;

    private static final Duration LONGEST_FOR_COMPILERS = Duration.ofMinutes(1);

    private final Duration least;
    private final Duration bound;
    private final List<WarmupRound> rounds = new ArrayList<>();

    AutoWarmup(Duration least, Duration bound) {
        this.least = least;
        this.bound = bound;
    }

    /**
     * The whole of a fixed warm-up. For {@code auto}, a round at the plan's rate: enough for some requests, and for journeys to reach their last steps
     * within two rounds, if four such rounds fit the bound.
     */
    static Duration roundLength(Load load) {
        Duration bound = load.maxWarmup();
        if (bound == null) {
            return load.warmup();
        }
        Duration shortest = load.fastWarmup() ? SHORTEST_BESIDE_FAST_ROUNDS : SHORTEST_ROUND;
        long wanted = Math.max(shortest.toSeconds(), (long)
                Math.ceil(MIN_REQUESTS_PER_ROUND / (planRate(load) * load.requestsPerArrival())));
        Duration round = ObjectUtils.max(
                Duration.ofSeconds(wanted), Journey.warmupFor(load.journeys()).dividedBy(3));
        return Collections.min(List.of(round, bound.dividedBy(PARTS)));
    }

    /** How long the plan's rate needs to bring each replica even its rarest request, within a small part of the bound. */
    static Duration firstUses(Load load, int replicas) {
        DoubleSummaryStatistics weights = load.schedule(0).weights().stream()
                .mapToDouble(Double::doubleValue)
                .filter(weight -> weight > 0)
                .summaryStatistics();
        if (weights.getCount() < 2) {
            return Duration.ZERO;
        }
        double seconds = EXPECTED_OF_RAREST * replicas * weights.getSum() / weights.getMin() / planRate(load);
        return ObjectUtils.min(
                Duration.ofMillis((long) (1000 * seconds)),
                requireNonNull(load.maxWarmup()).dividedBy(FIRST_USES_PER_BOUND));
    }

    /** The arrivals per second at which the plan's load warms up. */
    static double planRate(Load load) {
        return load.profile().warmup(SHORTEST_ROUND.toNanos()).peakRate();
    }

    void add(WarmupRound round) {
        rounds.add(round);
    }

    int rounds() {
        return rounds.size();
    }

    Duration elapsed() {
        return Duration.ofNanos(sumOf(rounds, WarmupRound::elapsedNanos));
    }

    boolean needsAnotherRound() {
        return rounds.size() < PARTS || elapsed().compareTo(least) < 0 || (!settled() && hasTimeFor(Duration.ZERO));
    }

    /** Whether fast rounds should go on, although the target may be warm enough to measure. */
    boolean gainsFromFastRounds() {
        List<WarmupRound> last = stretch(rounds.size() / PARTS, 0);
        return needsAnotherRound()
                || (elapsed().compareTo(LONGEST_FOR_COMPILERS) < 0
                        && sumOf(last, WarmupRound::compilingNanos)
                                > RESTING_COMPILERS * sumOf(last, WarmupRound::costNanos));
    }

    boolean hasTimeFor(Duration more) {
        return elapsed().plus(more).compareTo(bound) < 0;
    }

    long requests() {
        return sumOf(rounds, WarmupRound::requests);
    }

    /** A target that answers nothing has settled too: more load would not change it. */
    private boolean settled() {
        int quarter = rounds.size() / PARTS;
        List<WarmupRound> last = stretch(quarter, 0);
        // Where compilers show, their rest is the evidence. The quarter before it is dearer by their own doing.
        int compared = sumOf(rounds, WarmupRound::compilingNanos) > 0 ? Math.max(1, quarter / 2) : quarter;
        // The cost stays flat for a while when a compiler is starved of CPU, or is partway through its queue.
        return !Warmth.isFalling(WarmupRound.costMs(stretch(compared, 1)), WarmupRound.costMs(stretch(compared, 0)))
                && !Warmth.isCompiling(
                        sumOf(last, WarmupRound::compilingNanos),
                        sumOf(last, WarmupRound::costNanos),
                        sumOf(last, WarmupRound::elapsedNanos));
    }

    Stream<Diagnostic> warnings() {
        return settled()
                ? Stream.of()
                : Stream.of(TrialCode.WARMUP_UNSETTLED.with(elapsed().toSeconds()));
    }

    /** So many rounds, ending {@code back} such stretches before the last round does. */
    private List<WarmupRound> stretch(int size, int back) {
        int end = rounds.size() - back * size;
        return rounds.subList(end - size, end);
    }
}
