package dev.throttlelab.demand;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/**
 * How a service divides its time: so many workers take requests in order of arrival, and share so many CPUs equally.
 * {@link #work} and {@link #serve} are inverses. Their arrays are in order of arrival.
 */
record QueueDiscipline(int workers, int cpus) {
    /** From one request at a time to no queueing at all. */
    static final List<QueueDiscipline> CANDIDATES = Workers.counts()
            .flatMap(cpus -> Stream.of(cpus, (int) Math.min(2L * cpus, Workers.UNBOUNDED), Workers.UNBOUNDED)
                    .distinct()
                    .map(workers -> new QueueDiscipline(workers, cpus)))
            .toList();

    /** How long each request would have taken alone; NaN for one that ended before a worker could have taken it. */
    double[] work(double[] arrivals, double[] ends) {
        double[] work = new double[arrivals.length];
        Arrays.fill(work, Double.NaN);
        PriorityQueue<Integer> serving = new PriorityQueue<>(Comparator.comparingDouble(request -> ends[request]));
        double now = 0;
        double progress = 0; // The work that a request would have received by now, had it been served all along.
        for (int next = 0; next < arrivals.length || !serving.isEmpty(); ) {
            double start = nextStart(arrivals, next, serving.size(), now);
            double end = serving.isEmpty() ? Double.POSITIVE_INFINITY : ends[serving.element()];
            progress += (Math.min(start, end) - now) * speed(serving.size());
            now = Math.min(start, end);
            if (end <= start) {
                int request = serving.remove();
                work[request] = progress - work[request];
            } else if (ends[next++] >= now) {
                work[next - 1] = progress;
                serving.add(next - 1);
            }
        }
        return work;
    }

    /** When each request ends, given its work; NaN where that is. */
    double[] serve(double[] arrivals, double[] work) {
        double[] ends = work.clone();
        double[] doneAt = new double[arrivals.length];
        PriorityQueue<Integer> serving = new PriorityQueue<>(Comparator.comparingDouble(request -> doneAt[request]));
        double now = 0;
        double progress = 0;
        for (int next = 0; next < arrivals.length || !serving.isEmpty(); ) {
            double start = nextStart(arrivals, next, serving.size(), now);
            double end = serving.isEmpty()
                    ? Double.POSITIVE_INFINITY
                    : now + Math.max(0, doneAt[serving.element()] - progress) / speed(serving.size());
            progress += (Math.min(start, end) - now) * speed(serving.size());
            now = Math.min(start, end);
            if (end <= start) {
                ends[serving.remove()] = now;
            } else if (!Double.isNaN(work[next++])) {
                doneAt[next - 1] = progress + work[next - 1];
                serving.add(next - 1);
            }
        }
        return ends;
    }

    private double nextStart(double[] arrivals, int next, int busy, double now) {
        return next < arrivals.length && busy < workers ? Math.max(now, arrivals[next]) : Double.POSITIVE_INFINITY;
    }

    private double speed(int busy) {
        return busy <= cpus ? 1 : (double) cpus / busy;
    }
}
