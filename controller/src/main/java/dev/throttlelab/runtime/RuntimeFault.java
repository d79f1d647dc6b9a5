package dev.throttlelab.runtime;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Broken infrastructure: a runtime that is not there, a target that ended, an agent that was lost. The message names the cause. */
public final class RuntimeFault extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final String EXCERPT_PREFIX = "; its last lines: ";

    public RuntimeFault(String message) {
        super(message);
    }

    public RuntimeFault(String message, Throwable cause) {
        super(message, cause);
    }

    /** A process that ended, with the last lines that it wrote. */
    public static RuntimeFault ended(String name, @Nullable Integer code, boolean outOfMemory, String log) {
        String how = outOfMemory
                ? " was killed for using too much memory"
                : " exited" + (code == null ? "" : " with code " + code);
        return new RuntimeFault(name + how + logExcerpt(log));
    }

    /** A clause that quotes the end of a log; empty for an empty log. */
    public static String logExcerpt(String log) {
        List<String> lines = log.lines().filter(line -> !line.isBlank()).toList();
        return lines.isEmpty()
                ? ""
                : EXCERPT_PREFIX + String.join(" | ", lines.subList(Math.max(0, lines.size() - 5), lines.size()));
    }

    /** The cause, in words for the user. */
    public String reason() {
        return requireNonNull(getMessage());
    }

    /** A reason without the log that it quotes. */
    public static String withoutLogExcerpt(String reason) {
        return reason.split(EXCERPT_PREFIX, 2)[0];
    }
}
