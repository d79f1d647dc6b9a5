package dev.throttlelab.run.progress;

import java.io.PrintWriter;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;

/** Standard error: lasting lines, and on a terminal one status line beneath them that is drawn over. For any thread. */
public final class Console {
    private static final String ERASE = "\r\u001b[K";

    private final PrintWriter err;
    private final int columns;
    private final UnaryOperator<String> printable;
    private String status = "";

    /** Takes the terminal's width, or 0 when standard error is not a terminal, and what makes a line safe to print. */
    public Console(PrintWriter err, int columns, UnaryOperator<String> printable) {
        this.printable = printable;
        this.err = err;
        this.columns = columns;
    }

    public synchronized void say(String line) {
        err.print((status.isEmpty() ? "" : ERASE) + printable.apply(line) + "\n" + status);
        err.flush();
    }

    boolean isTerminal() {
        return columns > 0;
    }

    /** Replaces the status line; empty text removes it. */
    synchronized void show(String line) {
        if (isTerminal()) {
            status = line.isEmpty() ? "" : StringUtils.abbreviateMiddle(printable.apply(line), "…", columns - 1);
            err.print(ERASE + status);
            err.flush();
        }
    }
}
