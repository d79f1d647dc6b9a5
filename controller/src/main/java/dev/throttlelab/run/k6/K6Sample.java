package dev.throttlelab.run.k6;

import java.util.Map;

/** A row of k6's CSV output: one value of one metric. A tag that it lacks is empty. */
record K6Sample(Map<String, String> columns) {
    String metric() {
        return tag("metric_name");
    }

    /** Since 1970, by the wall clock. For a request, this is when it ended. */
    long wallNanos() {
        return Long.parseLong(tag("timestamp"));
    }

    double value() {
        return Double.parseDouble(tag("metric_value"));
    }

    /** The value of a time, which k6 gives in milliseconds with six decimals. */
    long nanos() {
        return Math.round(value() * 1e6);
    }

    String scenario() {
        return tag("scenario");
    }

    /** Tells k6's virtual users apart. */
    String user() {
        for (String entry : tag("metadata").split("&", -1)) {
            if (entry.startsWith("vu=")) {
                return entry;
            }
        }
        return "";
    }

    String tag(String name) {
        return columns.getOrDefault(name, "");
    }
}
