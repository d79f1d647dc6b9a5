package dev.throttlelab.model;

import dev.throttlelab.api.load.Schedule;
import java.util.Iterator;

/** What a service's requests ask of the CPU, how long they wait for other things, and what it does besides them. */
public sealed interface Demand permits LognormalDemand, RecordedDemand {
    /** All CPU time for each request, background included, under the load that it was learned from. */
    long cpuNanos();

    /** The same under another rate and mix of requests. */
    double cpuNanos(Scenario scenario);

    /** With every CPU time multiplied by a factor. */
    Demand scaled(double factor);

    /** How many threads can work at once besides those that serve requests. */
    int backgroundThreads();

    /** The requests of one simulation. They must be asked for in order. */
    Requests requests(Scenario scenario, double phase, long seed);

    /** The background work of each replica in one simulation, in order of time. It may never end. */
    Iterator<Job> background(Scenario scenario, double phase);

    /** Gives each request of a schedule its work. */
    interface Requests {
        SimulatedRequest next(Schedule.Cursor at, int replica);
    }

    /** CPU time that one thread starts to use at a given time, whatever the requests do. */
    record Job(long atNanos, long cpuNanos) {}
}
