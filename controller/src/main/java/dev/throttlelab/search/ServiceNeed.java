package dev.throttlelab.search;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.model.fit.Observation;
import dev.throttlelab.plan.CpuLimit;
import dev.throttlelab.plan.Goal;
import dev.throttlelab.plan.Service;
import dev.throttlelab.stats.Moments;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.Recording;
import dev.throttlelab.store.result.ServiceResult;
import dev.throttlelab.store.result.Tail;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How one service's limit bears on a latency goal. As in any queue, the share of requests that its freezes push beyond
 * the goal falls exponentially with its limit. This guides a search, and confirms nothing.
 *
 * @param knee the limit at which it alone would use up the share that the goal allows
 * @param scale the CPUs that divide that share by e
 */
record ServiceNeed(double knee, double scale) {
    /** The curve is drawn through two shares this far apart, since a short window shows little of smaller ones. */
    private static final double SPAN = 8;

    /** Drift in the cost of work alone flattens the curve this much. */
    private static final double LEAST_SCALE = 0.06;

    /** How many scales the replay is usually off by, squared, against the noise of one window. */
    private static final double REPLAY_DOUBT = 3;

    /** In scales. */
    private static final double MAX_SHIFT = 50;

    /** Freezes that fill less of the slow requests' time than this are given only a part of the blame. */
    private static final double WHOLE_BLAME = 0.3;

    /** For a service of which only the mean use is known. */
    static ServiceNeed guess(double cpus) {
        return new ServiceNeed(2 * cpus + 0.02, 0.25 * cpus + 0.005);
    }

    /** From a window in which it had room, and used {@code cpus} for each replica. */
    static ServiceNeed of(Service service, Recording recording, double cpus, Goal goal, double most) {
        QuotaReplay replay = new QuotaReplay(recording, service.limits().period(), goal);
        double allowed = GoalCount.allowed(goal);
        double many = Math.min(0.3, Math.max(0.1, 10 * allowed));
        double least = Math.max(0.002, 0.8 * cpus);
        double loose = replay.cpusFor(many / SPAN, least, most);
        double body = loose - replay.cpusFor(many, least, loose);
        // Rare bursts, such as a health check's, show only further out. A window has few of them, so they count half.
        double far = replay.cpusFor(many / SPAN / SPAN, loose, most) - loose;
        double scale = Math.max(LEAST_SCALE * loose, Math.max(body, (body + far) / 2) / Math.log(SPAN));
        return new ServiceNeed(loose + scale * Math.log(many / SPAN / allowed), scale);
    }

    /** The mean of several replays. */
    static ServiceNeed mean(List<ServiceNeed> needs) {
        return new ServiceNeed(
                Moments.mean(needs.stream().mapToDouble(ServiceNeed::knee).toArray()),
                Moments.mean(needs.stream().mapToDouble(ServiceNeed::scale).toArray()));
    }

    /** When all its work costs this many times as much. */
    ServiceNeed times(double cost) {
        return new ServiceNeed(cost * knee, cost * scale);
    }

    /**
     * Moved until it expects of all these windows together what their freezes show. Shares are compared by their
     * logarithms, so that one pile-up does not outweigh the rest. Each limit is taken as it would have been if the work
     * had cost {@code cpus}, so that a slow spell of the machine is not taken for a greater need.
     */
    ServiceNeed corrected(String service, double cpus, List<String> sized, List<Observation> windows, Goal goal) {
        DoubleUnaryOperator surplus = shift -> shift / REPLAY_DOUBT;
        for (Observation window : windows) {
            CpuLimit limit = window.cell().service(service).limits().cpus();
            if (limit != null) {
                double seen = late(service, sized, window.measured(), goal);
                double cost = costRatio(cpus, meanCpus(ofService(service, List.of(window.measured()))));
                double room = (limit.cpus() * cost - knee) / scale;
                DoubleUnaryOperator others = surplus;
                surplus = shift -> others.applyAsDouble(shift) + Math.log1p(Math.exp(shift - room)) - Math.log1p(seen);
            }
        }
        double low = -MAX_SHIFT;
        double high = MAX_SHIFT;
        while (high - low > 0.01) {
            double middle = (low + high) / 2;
            if (surplus.applyAsDouble(middle) < 0) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return new ServiceNeed(knee + scale * high, scale);
    }

    /** How many times a window's use these CPUs are; 1 if either is unknown. */
    static double costRatio(double cpus, double used) {
        return cpus > 0 && used > 0 ? cpus / used : 1;
    }

    /** The requests that one of the sized services pushed beyond the goal, as a multiple of those that it allows. */
    static double late(String service, List<String> sized, Measurement measured, Goal goal) {
        GoalCount count = GoalCount.of(goal, List.of(measured));
        return count.beyond()
                / (Math.max(1, count.all()) * GoalCount.allowed(goal))
                * blame(List.of(service), sized, measured, goal);
    }

    /** The part that some of the sized services have in the frozen time of the requests that were beyond the goal. */
    static double blame(List<String> some, List<String> sized, Measurement measured, Goal goal) {
        double own = 0;
        double all = 0;
        for (ServiceResult each : measured.services()) {
            double frozen = sized.contains(each.name()) ? frozenShare(each.tail(), goal) : 0;
            own += some.contains(each.name()) ? frozen : 0;
            all += frozen;
        }
        return own / Math.max(WHOLE_BLAME, all);
    }

    private static double frozenShare(@Nullable Tail tail, Goal goal) {
        if (tail == null) {
            return 0;
        }
        return Optional.ofNullable(tail.requests())
                .flatMap(names -> names.stream()
                        .filter(named -> named.name().equals(goal.request()))
                        .findAny())
                .map(Tail.Named::bands)
                .orElse(tail.bands())
                .stream()
                .filter(band -> band.rankNanos() / 1e6 > goal.bound())
                .reduce(Tail.Band::plus)
                .map(slow -> (double) requireNonNullElse(slow.frozenNanos(), 0L) / Math.max(1, slow.latencyNanos()))
                .orElse(0.0);
    }

    /** The CPUs that the first service of these measurements needed for each replica. */
    static double meanCpus(List<Measurement> own) {
        double nanos = own.stream()
                .mapToDouble(each -> (double) each.windowNanos() * each.probes().size())
                .sum();
        return own.stream()
                        .flatMap(each -> each.probes().stream())
                        .mapToDouble(ProbeResult::neededNanos)
                        .sum()
                / Math.max(1, nanos);
    }

    /** Those of these measurements that have a service, each with it alone. */
    static List<Measurement> ofService(String name, List<Measurement> measured) {
        return measured.stream()
                .flatMap(each -> each.byService().stream())
                .filter(each -> each.service().name().equals(name))
                .toList();
    }
}
