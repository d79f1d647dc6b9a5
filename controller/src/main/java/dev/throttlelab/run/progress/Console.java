package dev.throttlelab.run.progress;

import dev.throttlelab.log.DiagnosticLog;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Standard error: ordinary lines and, on a terminal, a status beneath them that is redrawn. For any thread. */
public final class Console {
    private static final Logger LOG = LoggerFactory.getLogger(Console.class);
    private static final String ERASE = "\r\u001b[K";
    private static final String ERASE_LINE_ABOVE = "\u001b[A\u001b[K";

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
        err.print((status.isEmpty() ? "" : erase()) + printable.apply(line) + "\n" + status);
        err.flush();
    }

    public boolean isTerminal() {
        return columns > 0;
    }

    /** Replaces the status line; empty text removes it. */
    public void setStatus(String line) {
        setStatus(List.of(line));
    }

    /** Replaces the status with several lines, which must be fewer than the terminal has. */
    public synchronized void setStatus(List<String> lines) {
        if (isTerminal()) {
            String erase = erase();
            status = lines.stream()
                    .map(line -> StringUtils.abbreviateMiddle(printable.apply(line), "…", columns - 1))
                    .collect(Collectors.joining("\n"));
            err.print(erase + status);
            err.flush();
        }
    }

    public int columns() {
        return columns;
    }

    private String erase() {
        return ERASE + ERASE_LINE_ABOVE.repeat(StringUtils.countMatches(status, '\n'));
    }
}
