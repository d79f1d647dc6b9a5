package dev.throttlelab.analysis;

import dev.throttlelab.api.load.Arrivals;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.Histograms;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import org.HdrHistogram.Histogram;

/**
 * One worker under half a CPU, serving the driver's own Poisson arrivals in order. Its true percentiles are known from
 * a long run. It shares nothing with the product's model, so that the statistics are tried on queues they never saw.
 *
 * @param trialSpread the standard deviation of the logarithm of a request's cost between trials, as machines drift
 * @param mix the requests, each with its cost as a multiple of {@code costMs}
 * @param stalls the share of trials in which the machine stalls the worker once
 */
record SimulatedQueue(double costMs, double rate, int seconds, double trialSpread, List<Kind> mix, double stalls) {
    record Kind(String name, double weight, double cost) {}

    /** A mix with one rare request. Its mean cost is close to 1. */
    static final List<Kind> SHOP = List.of(
            new Kind("items", 796, 0.4),
            new Kind("search", 100, 2.5),
            new Kind("login", 100, 4),
            new Kind("export", 4, 8));

    private static final double STALL_MS = 300;

    static final double CPUS = 0.5;
    private static final double PERIOD_MS = 100;
    private static final double QUOTA_MS = CPUS * PERIOD_MS;
    private static final double REQUEST_SPREAD = 0.05;
    private static final int TRUTH_REQUESTS = 3_000_000;

    private interface Requests {
        void ended(String name, double dueSeconds, double latencyMs);
    }

    SimulatedQueue(double costMs, double rate, int seconds, double trialSpread) {
        this(costMs, rate, seconds, trialSpread, List.of(new Kind("/", 1, 1)), 0);
    }

    /** A queue that uses this share of its quota, with trials long enough to hold so many requests each. */
    static SimulatedQueue at(double load, double costMs, int requests, double trialSpread) {
        double rate = load * CPUS * 1000 / costMs;
        return new SimulatedQueue(costMs, rate, (int) Math.ceil(requests / rate), trialSpread);
    }

    /** The shop at 100 requests a second, which use half its quota. */
    static SimulatedQueue shop(int seconds, double trialSpread, double stalls) {
        return new SimulatedQueue(2.5, 100, seconds, trialSpread, SHOP, stalls);
    }

    SimulatedQueue slowerBy(double share) {
        return new SimulatedQueue(costMs * (1 + share), rate, seconds, trialSpread, mix, stalls);
    }

    /** Cells with the same {@code arrivals} get the same due times; everything else comes from {@code luck}. */
    List<SyntheticTrial> trials(String id, int count, long arrivals, Random luck) {
        List<SyntheticTrial> trials = new ArrayList<>();
        for (int repetition = 0; repetition < count; repetition++) {
            trials.add(trial(id, arrivals * count + repetition, luck, name -> 1).repetition(repetition));
        }
        return trials;
    }

    /** One trial, in which the latencies of each name are multiplied by a factor that costs no CPU time. */
    SyntheticTrial trial(String id, long arrivals, Random luck, ToDoubleFunction<String> factor) {
        SyntheticTrial trial = SyntheticTrial.of(id)
                .setting("limits.cpus", Double.toString(CPUS))
                .seconds(seconds)
                .timeoutMs(60_000);
        return trial.cpuPerRequestMs(serve(
                arrivals,
                luck,
                (name, due, latencyMs) -> trial.named(name).at(due, latencyMs * factor.applyAsDouble(name))));
    }

    double trueP99Ms() {
        Histogram all = Histograms.empty();
        Random luck = new Random(-1);
        for (long seed = -1; all.getTotalCount() < TRUTH_REQUESTS; seed--) {
            serve(seed, luck, (name, due, latencyMs) -> all.recordValue(Math.round(latencyMs * 1000)));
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
        Schedule.Cursor next = new Schedule(
                        Schedule.steady(Arrivals.POISSON, rate, Duration.ofSeconds(seconds), seed)
                                .profile(),
                        mix.stream().map(Kind::weight).toList(),
                        seed)
                .cursor();
        double stallAt =
                stalls > 0 && luck.nextDouble() < stalls ? luck.nextDouble() * seconds * 1000 : Double.MAX_VALUE;
        double costs = 0;
        for (; next.dueNanos() != Schedule.END; next.advance()) {
            double due = phase + next.dueNanos() / 1e6;
            Kind kind = mix.get(next.request());
            costs += kind.cost;
            double work = cost * kind.cost * (1 + REQUEST_SPREAD * luck.nextGaussian());
            now = Math.max(now, due >= stallAt ? Math.max(due, stallAt + STALL_MS) : due);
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
            requests.ended(kind.name, next.dueNanos() / 1e9, now - due);
        }
        return cost * costs / next.index();
    }
}
