package dev.throttlelab.analysis;

import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Histograms;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.HdrHistogram.Histogram;

/**
 * One worker under half a CPU, serving the driver's own Poisson arrivals in order. Its true percentiles are known from
 * a long run. It shares nothing with the product's model, so that the statistics are tried on queues they never saw.
 *
 * @param trialSpread the standard deviation of the logarithm of a request's cost between trials, as machines drift
 */
record SimulatedQueue(double costMs, double rate, int seconds, double trialSpread) {
    static final double CPUS = 0.5;
    private static final double PERIOD_MS = 100;
    private static final double QUOTA_MS = CPUS * PERIOD_MS;
    private static final double REQUEST_SPREAD = 0.05;
    private static final int TRUTH_REQUESTS = 3_000_000;

    private interface Requests {
        void ended(double dueSeconds, double latencyMs);
    }

    /** A queue that uses this share of its quota, with trials long enough to hold so many requests each. */
    static SimulatedQueue at(double load, double costMs, int requests, double trialSpread) {
        double rate = load * CPUS * 1000 / costMs;
        return new SimulatedQueue(costMs, rate, (int) Math.ceil(requests / rate), trialSpread);
    }

    SimulatedQueue slowerBy(double share) {
        return new SimulatedQueue(costMs * (1 + share), rate, seconds, trialSpread);
    }

    /** Cells with the same {@code arrivals} get the same due times; everything else comes from {@code luck}. */
    List<SyntheticTrial> trials(String id, int count, long arrivals, Random luck) {
        List<SyntheticTrial> trials = new ArrayList<>();
        for (int repetition = 0; repetition < count; repetition++) {
            SyntheticTrial trial = SyntheticTrial.of(id)
                    .setting("limits.cpus", Double.toString(CPUS))
                    .seconds(seconds)
                    .timeoutMs(60_000)
                    .repetition(repetition);
            trials.add(trial.cpuPerRequestMs(serve(arrivals * count + repetition, luck, trial::at)));
        }
        return trials;
    }

    double trueP99Ms() {
        Histogram all = Histograms.empty();
        Random luck = new Random(-1);
        for (long seed = -1; all.getTotalCount() < TRUTH_REQUESTS; seed--) {
            serve(seed, luck, (due, latencyMs) -> all.recordValue(Math.round(latencyMs * 1000)));
        }
        return all.getValueAtPercentile(99) / 1000.0;
    }

    /** Runs one trial and returns its mean cost. The worker's clock is ahead of the load's by a random phase. */
    private double serve(long seed, Random luck, Requests requests) {
        double cost = costMs * Math.exp(trialSpread * luck.nextGaussian());
        double phase = luck.nextDouble() * PERIOD_MS;
        double now = 0;
        double periodEnd = PERIOD_MS;
        double budget = QUOTA_MS;
        Schedule.Cursor next = Schedule.steady(Arrivals.POISSON, rate, Duration.ofSeconds(seconds), seed)
                .cursor();
        for (; next.dueNanos() != Schedule.END; next.advance()) {
            double due = phase + next.dueNanos() / 1e6;
            double work = cost * (1 + REQUEST_SPREAD * luck.nextGaussian());
            now = Math.max(now, due);
            while (work > 0) {
                if (now >= periodEnd) {
                    periodEnd = (Math.floor(now / PERIOD_MS) + 1) * PERIOD_MS;
                    budget = QUOTA_MS;
                }
                double done = Math.min(work, Math.min(budget, periodEnd - now));
                work -= done;
                budget -= done;
                now = work > 0 ? periodEnd : now + done;
            }
            requests.ended(next.dueNanos() / 1e9, now - due);
        }
        return cost;
    }
}
