package dev.throttlelab.analysis.profile;

import dev.throttlelab.api.cgroup.ThreadRole;
import dev.throttlelab.store.result.Profile;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells where a garbage collector's or a JIT compiler's work begins in a stack, so that each has one name in every runtime. */
final class RuntimeWork {
    static final String COLLECTOR = "garbage collector";
    static final String COMPILER = "JIT compiler";
    static final String BOTH = COMPILER + " and " + COLLECTOR;
    static final Set<String> NAMES = Set.of(COLLECTOR, COMPILER, BOTH);

    private static final String V8_WORKER = "node::(anonymous namespace)::PlatformWorkerThread";

    /** Go, V8 and CPython also collect on the application's threads, and V8's workers do both jobs. */
    private static final Pattern COLLECTS = FrameKind.anyOf(
            "^runtime\\.(gcBgMarkWorker|gcAssistAlloc|gcDrain|gcStart|gcMark|gcWriteBarrier|wbBufFlush|bgsweep|bgscavenge"
                    + "|sweepone|deductSweepCredit)",
            "^v8::internal::(Heap::(CollectGarbage|PerformGarbageCollection)|Scavenge|MarkCompact|MinorMark|ConcurrentMarking"
                    + "|IncrementalMarking|Sweeper|Evacuat|PageEvacuation|PointersUpdating)",
            "^(gc_collect_main|zend_gc_collect_cycles)$");

    private static final Pattern COMPILES = Pattern.compile(
            "^v8::internal::(compiler::|maglev::|baseline::|Compiler::|Optimi[sz]\\w*Compil|TurbofanCompilationJob)");

    private RuntimeWork() {}

    /** The loop of V8's workers is named by their two jobs, for when neither stands out alone. */
    static String known(String frame) {
        return frame.equals(V8_WORKER) ? BOTH : frame;
    }

    /** The work that this frame and all beneath it belong to. */
    static Optional<String> begunBy(String frame) {
        if (frame.startsWith(Profile.THREAD) && frame.endsWith("]")) {
            return switch (ThreadRole.of(frame.substring(Profile.THREAD.length(), frame.length() - 1))) {
                case COLLECTOR -> Optional.of(COLLECTOR);
                case COMPILER -> Optional.of(COMPILER);
                case COMPILER_AND_COLLECTOR, APPLICATION -> Optional.empty();
            };
        }
        if (COLLECTS.matcher(frame).find()) {
            return Optional.of(COLLECTOR);
        }
        return COMPILES.matcher(frame).find() ? Optional.of(COMPILER) : Optional.empty();
    }
}
