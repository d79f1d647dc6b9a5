package dev.throttlelab.timeline;

import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.protocol.LoadReport;
import java.util.ArrayList;
import java.util.List;

/**
 * One request of a window, with when it ended.
 *
 * @param kind its position among the plan's requests
 * @param lagNanos how late the driver turned to it
 */
public record TracedRequest(long dueNanos, long endNanos, int kind, int replica, boolean ok, long lagNanos) {
    /** The requests that the drivers traced, in the order in which they fell due. */
    public static List<TracedRequest> allOf(List<LoadReport> reports, Schedule schedule, int replicas) {
        List<TracedRequest> requests = new ArrayList<>();
        int traced = reports.get(0).traceMicros().length;
        for (Schedule.Cursor at = schedule.cursor(); at.index() < traced; at.advance()) {
            int index = (int) at.index();
            long micros = reports.stream()
                    .mapToLong(report -> report.traceMicros()[index])
                    .sum();
            long lag = reports.stream()
                    .mapToLong(report -> report.lagMicros()[index])
                    .sum();
            requests.add(new TracedRequest(
                    at.dueNanos(),
                    at.dueNanos() + Math.abs(micros) * 1000,
                    at.request(),
                    index % replicas,
                    micros > 0,
                    Math.min(lag, Math.abs(micros)) * 1000));
        }
        return requests;
    }

    /** How much of the window a trace covers. */
    public static long coveredNanos(List<TracedRequest> trace, Schedule schedule) {
        if (trace.size() == schedule.count()) {
            return schedule.durationNanos();
        }
        return trace.isEmpty() ? 0 : trace.get(trace.size() - 1).dueNanos();
    }

    public long latencyNanos() {
        return endNanos - dueNanos;
    }
}
