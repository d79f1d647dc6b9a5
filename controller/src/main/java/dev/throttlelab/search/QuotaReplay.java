package dev.throttlelab.search;

import dev.throttlelab.plan.Goal;
import dev.throttlelab.store.result.PackedInts;
import dev.throttlelab.store.result.Recording;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Passes the CPU use that one replica had under a generous limit through a tighter quota, and counts the requests that
 * this would push beyond a goal. It needs to know nothing of the service's threads or of what it speaks.
 */
final class QuotaReplay {
    private static final int STEPS_A_PERIOD = 20;

    /** The cost of work drifts about this much. Each is replayed at a phase of its own, which smooths a short window. */
    private static final double[] COSTS = {0.88, 1.04, 0.96, 1.12};

    /** A request that ends within about this share of the bound counts in part, for the same reason. */
    private static final double BLUR = 0.1;

    private record Request(int endStep, double latencyMs) {}

    private final double stepMs;
    private final int stepsAPeriod;
    private final double boundMs;

    /** CPU time in milliseconds until the end of each step. */
    private final double[] used;

    /** Those during which the replica did anything. */
    private final List<Request> served = new ArrayList<>();

    private int requests;

    QuotaReplay(Recording recording, Duration period, Goal goal) {
        stepMs = Math.max(period.toNanos() / (double) STEPS_A_PERIOD, (double) recording.binNanos()) / 1e6;
        boundMs = goal.bound();
        int[] usage = PackedInts.decode(recording.usageMicros());
        used = new double[step(usage.length * recording.binNanos() / 1e6) + 1];
        for (int bin = 0; bin < usage.length; bin++) {
            used[step(bin * recording.binNanos() / 1e6)] += usage[bin] / 1e3;
        }
        for (int step = 1; step < used.length; step++) {
            used[step] += used[step - 1];
        }
        int[] gaps = PackedInts.decode(recording.gapMicros());
        int[] latencies = PackedInts.decode(recording.latencyMicros());
        int[] kinds = PackedInts.decode(recording.kinds());
        // A recording has steps and no journeys, so for a goal on one all requests stand in.
        boolean all = goal.request() == null || !recording.names().contains(goal.request());
        double dueMs = 0;
        for (int i = 0; i < gaps.length; i++) {
            dueMs += gaps[i] / 1e3;
            if (latencies[i] > 0 && (all || recording.names().get(kinds[i]).equals(goal.request()))) {
                add(dueMs, latencies[i] / 1e3);
            }
        }
        stepsAPeriod = (int) Math.max(1, Math.round(period.toNanos() / 1e6 / stepMs));
    }

    private void add(double dueMs, double latencyMs) {
        int end = Math.min(used.length - 1, step(dueMs + latencyMs));
        int before = Math.min(end, step(dueMs)) - 1;
        requests++;
        if (used[end] > (before < 0 ? 0 : used[before])) {
            served.add(new Request(end, latencyMs));
        }
    }

    private int step(double millis) {
        return (int) (millis / stepMs);
    }

    /** The limit between these two that pushes this share of the requests beyond the goal. */
    double cpusFor(double share, double low, double high) {
        double tight = low;
        double loose = high;
        while (loose > 1.01 * tight) {
            double middle = Math.sqrt(tight * loose);
            if (pushedBeyond(middle) > share) {
                tight = middle;
            } else {
                loose = middle;
            }
        }
        return loose;
    }

    private double pushedBeyond(double cpus) {
        double pushed = 0;
        for (int i = 0; i < COSTS.length; i++) {
            int[] doneAt = doneAt(cpus * stepMs * stepsAPeriod / COSTS[i], i * stepsAPeriod / COSTS.length);
            for (Request request : served) {
                int late = doneAt[request.endStep] - request.endStep;
                pushed += late == 0 ? 0 : beyond(request.latencyMs + late * stepMs) - beyond(request.latencyMs);
            }
        }
        return pushed / COSTS.length / Math.max(1, requests);
    }

    /** For each step, the step in which the work that was asked for until then is done. */
    private int[] doneAt(double quotaMs, int phase) {
        int[] doneAt = new int[used.length];
        int periodStart = -phase;
        double allowed = quotaMs;
        for (int step = 0; step < used.length; step++) {
            if (step >= periodStart + stepsAPeriod) {
                periodStart += stepsAPeriod;
                allowed = used[step - 1] + quotaMs;
            }
            while (used[step] > allowed) {
                periodStart += stepsAPeriod;
                allowed += quotaMs;
            }
            doneAt[step] = Math.max(step, periodStart);
        }
        return doneAt;
    }

    private double beyond(double latencyMs) {
        return 1 / (1 + Math.exp((boundMs - latencyMs) / (BLUR * boundMs)));
    }
}
