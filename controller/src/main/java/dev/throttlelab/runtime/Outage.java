package dev.throttlelab.runtime;

/** The engine or the cluster has stayed down, so no other trial could run either. It ends the run, which can be resumed. */
public final class Outage extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Outage(RuntimeFault cause) {
        super(cause.reason(), cause);
    }
}
