package dev.throttlelab.bench;

/** A load generator on a CPU of its own. */
interface Generator {
    /** What every generator is given, where it has no default of its own that serves. */
    int CONNECTIONS = 64;

    /** What a generator reported of a load, and what the load cost it. */
    record Figures(
            double rate,
            double p50Micros,
            double p95Micros,
            double p99Micros,
            double cpuMicrosEach,
            double peakMegabytes) {}

    String name();

    /** Evenly spaced requests to a port on loopback. */
    Figures paced(int port, int rate, int seconds) throws Exception;

    /** As many requests as it can make; {@code beyond} is a rate that it cannot reach. */
    default Figures flatOut(int port, int beyond, int seconds) throws Exception {
        return paced(port, beyond, seconds);
    }
}
