package dev.throttlelab.run.progress;

import dev.throttlelab.log.DiagnosticLog;
import java.io.PrintWriter;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Standard error: ordinary lines and, on a terminal, one status line beneath them that is redrawn. For any thread. */
public final class Console {
    private static final Logger LOG = LoggerFactory.getLogger(Console.class);
    private static final String ERASE = "\r\u001b[K";

    private final PrintWriter err;
    private final int columns;
    private final UnaryOperator<String> printable;
    private String status = "";

    /** {@code columns} is 0 when standard error is not a terminal; {@code printable} escapes control characters. */
    public Console(PrintWriter err, int columns, UnaryOperator<String> printable) {
        this.printable = printable;
        this.err = err;
        this.columns = columns;
    }

    /** Prints a line, and logs it. */
    public void say(String line) {
        LOG.info(DiagnosticLog.PRINTED, line);
        print(line);
    }

    /** Prints a line that the log has already, or does not need. */
    public synchronized void print(String line) {
        err.print((status.isEmpty() ? "" : ERASE) + printable.apply(line) + "\n" + status);
        err.flush();
    }

    public boolean isTerminal() {
        return columns > 0;
    }

    /** Replaces the status line; empty text removes it. */
    public synchronized void setStatus(String line) {
        if (isTerminal()) {
            status = line.isEmpty() ? "" : StringUtils.abbreviateMiddle(printable.apply(line), "…", columns - 1);
            err.print(ERASE + status);
            err.flush();
        }
    }
}
