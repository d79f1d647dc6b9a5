package dev.throttlelab.cli;

/** The exit codes. */
final class ExitCode {
    /** Measured, and every goal met. */
    static final int OK = 0;
    /** A goal missed, a regression found, or a search with no confirmed answer. */
    static final int MISSED = 1;
    /** A bad plan or bad usage; nothing was started. */
    static final int REFUSED = 2;
    /** Could not measure. Outranks {@link #MISSED}. */
    static final int UNMEASURED = 3;
    /** Interrupted; finished trials are kept. */
    static final int INTERRUPTED = 130;

    private ExitCode() {}
}
