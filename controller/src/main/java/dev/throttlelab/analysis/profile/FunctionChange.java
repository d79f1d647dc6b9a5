package dev.throttlelab.analysis.profile;

import com.fasterxml.jackson.annotation.JsonIgnore;
import org.jspecify.annotations.Nullable;

/**
 * A function whose CPU time per request changed, with what it calls. {@code lowMs} and {@code highMs} bound the change.
 *
 * @param service null unless the cell has several
 * @param caller for a library's function, the service's own that calls it
 */
public record FunctionChange(
        String function,
        @Nullable String service,
        @Nullable String caller,
        double baseMs,
        double newMs,
        double lowMs,
        double highMs) {
    public double changeMs() {
        return newMs - baseMs;
    }

    /** Whether it is a garbage collector or a JIT compiler, whose name is not code. */
    @JsonIgnore
    public boolean isRuntime() {
        return RuntimeWork.NAMES.contains(function);
    }

    FunctionChange reversed() {
        return new FunctionChange(function, service, caller, newMs, baseMs, -highMs, -lowMs);
    }
}
