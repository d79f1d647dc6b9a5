package dev.throttlelab.agent.load;

import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.JourneyReport;
import dev.throttlelab.api.protocol.LoadReport;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;

/** A report, summed over its named requests. */
public record LoadTotals(LoadReport report) {
    public long ok() {
        return sum(LoadReport.Request::ok);
    }

    long timedOut() {
        return sum(LoadReport.Request::timedOut);
    }

    long dropped() {
        return sum(LoadReport.Request::dropped);
    }

    long notSent() {
        return sum(LoadReport.Request::notSent);
    }

    /** The requests, or the journeys, that began in the window. */
    public long arrivals() {
        JourneyReport journeys = report.journeys();
        if (journeys == null) {
            return ended();
        }
        return journeys.whole().stream().mapToLong(LoadTotals::ended).sum()
                + journeys.openAtEnd()
                - journeys.openAtStart();
    }

    Map<String, Long> failures() {
        return report.requests().stream()
                .flatMap(request -> request.failures().entrySet().stream())
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum));
    }

    public long ended() {
        return sum(LoadTotals::ended);
    }

    private static long ended(LoadReport.Request request) {
        return request.ok()
                + request.timedOut()
                + request.dropped()
                + request.failures().values().stream().mapToLong(n -> n).sum();
    }

    Histogram latency() {
        return Histograms.merge(
                report.requests().stream().map(LoadReport.Request::okLatency).toList());
    }

    double millisAt(double percentile) {
        return latency().getValueAtPercentile(percentile) / 1e3;
    }

    double lagMillisAt(double percentile) {
        return Histograms.decode(report.lag()).getValueAtPercentile(percentile) / 1e3;
    }

    private long sum(ToLongFunction<LoadReport.Request> count) {
        return report.requests().stream().mapToLong(count).sum();
    }
}
