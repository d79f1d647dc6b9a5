package dev.throttlelab.agent.profile;

import dev.throttlelab.api.protocol.StackSamples.Reason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A thread's stack at one moment, before it is named. */
interface TakenSample {
    /**
     * A stack in words.
     *
     * @param frames the innermost first
     * @param gap why the innermost frame has no function's name, with the file or process that lacks it in {@code subject}
     */
    record Named(
            String process,
            String thread,
            List<String> frames,
            @Nullable Reason gap,
            String subject) {}

    long nanos();

    int depth();

    /** Samples must be named in order of time. */
    Named named();
}
