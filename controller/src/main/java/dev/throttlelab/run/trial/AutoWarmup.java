package dev.throttlelab.run.trial;

import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.analysis.trial.Warmth;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.diagnostic.Diagnostic;
import dev.throttlelab.diagnostic.TrialCode;
import dev.throttlelab.plan.Journey;
import dev.throttlelab.plan.Load;
import dev.throttlelab.stats.Latencies;
import dev.throttlelab.store.result.ProbeResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when {@code warmup: auto} has done its work. The load runs in rounds that hold the same requests at the same
 * times, so that their costs differ only as the target does. The last quarter of the rounds is compared with the quarter
 * before it: a target that takes longer to warm up is watched for longer.
 */
final class AutoWarmup {
    private static final Logger LOG = LoggerFactory.getLogger(AutoWarmup.class);
    private static final Duration SHORTEST_ROUND = Duration.ofSeconds(5);
    private static final int MIN_REQUESTS_PER_ROUND = 20;
    private static final int PARTS = 4;

    private final Duration bound;
    private final List<Round> rounds = new ArrayList<>();

    /**
     * What one round took.
     *
     * @param elapsedNanos until its last request had ended
     * @param costNanos the target's CPU time; where that cannot be read, the successes times their median latency
     * @param compilingNanos the time in which compiler threads ran or waited to run
     */
    record Round(long elapsedNanos, long successes, long costNanos, long compilingNanos) {
        static Round of(long elapsedNanos, List<LoadReport> drivers, List<ProbeResult> probes) {
            List<String> histograms = drivers.stream()
                    .flatMap(driver -> driver.requests().stream())
                    .map(LoadReport.Request::okLatency)
                    .toList();
            Latencies ok = Latencies.decode(histograms, 0, 0);
            if (probes.isEmpty()) {
                long cost = ok.count() == 0 ? 0 : (long) (ok.count() * ok.percentileMs(50) * 1e6);
                return new Round(elapsedNanos, ok.count(), cost, 0);
            }
            return new Round(
                    elapsedNanos, ok.count(), sumOf(probes, ProbeResult::neededNanos), Warmth.compilingNanos(probes));
        }
    }

    AutoWarmup(Duration bound) {
        this.bound = bound;
    }

    /**
     * The whole of a fixed warm-up. For {@code auto}: enough for some requests, and for journeys to reach their last steps
     * within two rounds, if four such rounds fit the bound.
     */
    static Duration roundLength(Load load) {
        Duration bound = load.maxWarmup();
        if (bound == null) {
            return load.warmup();
        }
        double rate = load.profile().warmup(SHORTEST_ROUND.toNanos()).peakRate() * load.requestsPerArrival();
        long wanted = Math.max(SHORTEST_ROUND.toSeconds(), (long) Math.ceil(MIN_REQUESTS_PER_ROUND / rate));
        Duration round = ObjectUtils.max(
                Duration.ofSeconds(wanted), Journey.warmupFor(load.journeys()).dividedBy(3));
        return Collections.min(List.of(round, bound.dividedBy(PARTS)));
    }

    void add(Round round) {
        rounds.add(round);
        LOG.debug("warm-up round {}: {}", rounds.size(), round);
    }

    int rounds() {
        return rounds.size();
    }

    Duration elapsed() {
        return Duration.ofNanos(sumOf(rounds, Round::elapsedNanos));
    }

    boolean needsAnotherRound() {
        return rounds.size() < PARTS || (!settled() && elapsed().compareTo(bound) < 0);
    }

    /** A target that answers nothing has settled too: more load would not change it. */
    private boolean settled() {
        List<Round> last = quarter(0);
        // The cost stays flat for a while when a compiler is starved of CPU, or is partway through its queue.
        return !Warmth.isFalling(costMs(quarter(1)), costMs(last))
                && !Warmth.isCompiling(
                        sumOf(last, Round::compilingNanos),
                        sumOf(last, Round::costNanos),
                        sumOf(last, Round::elapsedNanos));
    }

    Stream<Diagnostic> warnings() {
        return settled()
                ? Stream.of()
                : Stream.of(TrialCode.WARMUP_UNSETTLED.with(elapsed().toSeconds()));
    }

    /** The quarter of the rounds that ends so many quarters before the last round does. */
    private List<Round> quarter(int back) {
        int size = rounds.size() / PARTS;
        int end = rounds.size() - back * size;
        return rounds.subList(end - size, end);
    }

    private static double costMs(List<Round> some) {
        return sumOf(some, Round::costNanos) / 1e6 / sumOf(some, Round::successes);
    }
}
