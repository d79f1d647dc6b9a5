package dev.throttlelab.analysis.tail;

import dev.throttlelab.diagnostic.Worded;

/** What makes the slowest 1% of requests slow. */
public enum TailCause implements Worded {
    /** Freezes, and the backlog that they leave. */
    QUOTA,
    /** The target was runnable, but other processes or the hypervisor had the CPU. */
    CPU_WAIT,
    /** The target was running: these requests, or those ahead of them, need that much CPU time. */
    OWN_WORK,
    /** A dependency, a lock or a timer. */
    WAITING,
    /** The driver stalled, alone or with its whole machine. */
    DRIVER,
    UNKNOWN
}
