package dev.throttlelab.agent.load;

import dev.throttlelab.api.protocol.Histograms;
import dev.throttlelab.api.protocol.LoadReport;
import java.util.Map;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;

/** Counts how one of the plan's requests or journeys ended. It is not thread-safe. */
final class Outcomes {
    private final String name;
    private final Histogram ok;
    private final Map<String, Long> failures = new TreeMap<>();
    private long timedOut;
    private long dropped;
    private long notSent;

    Outcomes(String name, long longestNanos) {
        this.name = name;
        this.ok = Histograms.upTo(longestNanos / 1000);
    }

    static long micros(long nanos) {
        return (nanos + 500) / 1000;
    }

    void ok(long latencyNanos) {
        ok.recordValue(micros(latencyNanos));
    }

    void failed(String kind) {
        failures.merge(kind, 1L, Long::sum);
    }

    /** The deadline passed: a request that was ever sent has timed out, and any other was dropped. */
    void expired(boolean sent) {
        if (sent) {
            timedOut++;
        } else {
            dropped++;
        }
    }

    void notSent() {
        notSent++;
    }

    LoadReport.Request report() {
        return new LoadReport.Request(
                name, ok.getTotalCount(), failures, timedOut, dropped, notSent, Histograms.encode(ok));
    }
}
