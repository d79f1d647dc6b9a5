package dev.throttlelab.bench;

/** A load generator on a CPU of its own. */
interface Generator {
    /** The connections of a generator that has no suitable default. */
    int CONNECTIONS = 64;

    /** Over HTTP/2, the requests in flight on one connection. There are that many times fewer connections. */
    int STREAMS = 4;

    /** What a generator reported of a load, and what the load cost it. */
    record Figures(
            double rate,
            double p50Micros,
            double p95Micros,
            double p99Micros,
            double cpuMicrosPerRequest,
            double peakMegabytes) {
        static Figures ofRate(double rate, double cpuMicrosPerRequest) {
            return new Figures(rate, Double.NaN, Double.NaN, Double.NaN, cpuMicrosPerRequest, Double.NaN);
        }
    }

    String name();

    /** Evenly spaced requests to a port on loopback. */
    Figures atRate(int port, int rate, int seconds) throws Exception;

    /** As many requests as it can make; {@code unreachableRate} is a rate that it cannot reach. */
    default Figures atMaxRate(int port, int unreachableRate, int seconds) throws Exception {
        return atRate(port, unreachableRate, seconds);
    }
}
