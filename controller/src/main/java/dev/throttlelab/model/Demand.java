package dev.throttlelab.model;

import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.demand.Job;
import java.util.Iterator;
import java.util.function.Function;

/** What a service's requests ask of the CPU, how long they wait for other things, and what it does besides them. */
public sealed interface Demand permits LognormalDemand, RecordedDemand {
    /** All CPU time for each request, background included, under the load that it was learned from. */
    long cpuNanos();

    /** The mean CPU time that a request of one name causes. */
    double requestNanos(String name);

    /** What one replica uses whatever the requests do. */
    double backgroundCpus();

    /** With every CPU time multiplied by a factor. */
    Demand scaled(double factor);

    /** How many threads can work at once besides those that serve requests. */
    int backgroundThreads();

    /** Gives the work of each request of one simulation. They must be asked for in order. */
    Function<Schedule.Cursor, Work> requests(Scenario scenario, double phase, long seed);

    /** The background work of each replica in one simulation, in order of time. It may never end. */
    Iterator<Job> background(Scenario scenario, double phase);
}
