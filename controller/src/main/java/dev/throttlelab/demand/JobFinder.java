package dev.throttlelab.demand;

import static java.util.Objects.requireNonNull;

import dev.throttlelab.api.protocol.TimeSpan;
import dev.throttlelab.timeline.CounterSample;
import dev.throttlelab.timeline.FrozenTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Works out from usage alone when threads had work, and how much. A job lasts while there is usage enough to have
 * kept it running; usage beyond that starts another. So many short requests in a row look like one long one.
 */
final class JobFinder {
    /** Longer runs are cut, so that the backlog of many short requests can be worked off side by side. */
    private static final long MAX_JOB_NANOS = 30_000_000;

    /** A backlog has been worked off once the use falls under this many CPUs, or under its mean. */
    private static final double CAUGHT_UP_CPUS = 0.5;

    private static final class Running {
        final long start;
        long cpuNanos;

        Running(long start) {
            this.start = start;
        }
    }

    private JobFinder() {}

    /** The jobs that these samples show, in order. */
    static List<Job> find(List<CounterSample> samples, List<TimeSpan> freezes, long tickNanos) {
        List<Job> jobs = new ArrayList<>();
        List<Running> running = new ArrayList<>();
        for (int i = 1; i < samples.size(); i++) {
            long now = samples.get(i).nanos();
            long step = now - samples.get(i - 1).nanos();
            long used = samples.get(i).usageNanos() - samples.get(i - 1).usageNanos();
            for (Running job : running) {
                long share = Math.min(used, now - job.start - job.cpuNanos);
                job.cpuNanos += share;
                used -= share;
            }
            while (used > 0) {
                // Usage is booked at ticks, so a sample can show up to a tick more than its own time.
                long share = Math.min(used, Math.max(step, tickNanos));
                Running job = new Running(now - share);
                job.cpuNanos = share;
                running.add(job);
                used -= share;
            }
            boolean last = i == samples.size() - 1;
            running.removeIf(
                    job -> (last || job.cpuNanos >= MAX_JOB_NANOS || now - job.start - job.cpuNanos > tickNanos)
                            && jobs.add(new Job(job.start, job.cpuNanos)));
        }
        jobs.sort(Comparator.comparingLong(Job::atNanos));
        backlogs(freezes, samples).forEach(span -> spreadOver(span, jobs));
        return jobs;
    }

    /** From each freeze, through any that follow closely, until the target has caught up. */
    private static List<TimeSpan> backlogs(List<TimeSpan> freezes, List<CounterSample> samples) {
        if (samples.size() < 2) {
            return List.of();
        }
        CounterSample whole = samples.get(samples.size() - 1).minus(samples.get(0));
        double calm = Math.max(CAUGHT_UP_CPUS, (double) whole.usageNanos() / whole.nanos());
        FrozenTime frozen = new FrozenTime(freezes);
        List<TimeSpan> backlogs = new ArrayList<>();
        long start = -1;
        for (int i = 2; i < samples.size(); i++) {
            CounterSample before = samples.get(i - 2);
            CounterSample step = samples.get(i).minus(before);
            boolean held = requireNonNull(
                            frozen.nanosBetween(before.nanos(), samples.get(i).nanos()))
                    > 0;
            if (held && start < 0) {
                start = samples.get(i - 1).nanos();
            }
            if (start >= 0 && (i == samples.size() - 1 || (!held && step.usageNanos() < calm * step.nanos()))) {
                backlogs.add(new TimeSpan(start, samples.get(i).nanos()));
                start = -1;
            }
        }
        return backlogs;
    }

    /** When work that was held back arrived is hidden. It is taken to have come evenly, which is the mildest case. */
    private static void spreadOver(TimeSpan backlog, List<Job> jobs) {
        int first = -1
                - Collections.binarySearch(
                        jobs, new Job(backlog.startNanos(), 0), (job, key) -> job.atNanos() < key.atNanos() ? -1 : 1);
        int end = first;
        long total = 0;
        for (; end < jobs.size() && jobs.get(end).atNanos() < backlog.endNanos(); end++) {
            total += jobs.get(end).cpuNanos();
        }
        long done = 0;
        for (int i = first; i < end; i++) {
            Job job = jobs.get(i);
            long even = backlog.startNanos() + (long) ((double) done / total * backlog.nanos());
            jobs.set(i, new Job(Math.min(job.atNanos(), even), job.cpuNanos()));
            done += job.cpuNanos();
        }
    }
}
