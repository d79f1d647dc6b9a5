package dev.throttlelab.api.cgroup;

import java.util.Arrays;
import java.util.regex.Pattern;

/** Whom a thread works for, as far as its name tells. The kernel keeps the first 15 characters of that. */
public enum ThreadRole {
    /** A JIT compiler of HotSpot, Graal, OpenJ9 or .NET. */
    COMPILER("^C[12] Compiler|^JVMCI|^JIT Compilation|^\\.NET Tiered"),
    /** A garbage collector of a JVM or .NET. */
    COLLECTOR("\\bB?GC\\b|^G1 |^VM Thread|^Z(Worker|Driver)|^Shenandoah"),
    /** One of V8's workers, which both compile and collect. */
    COMPILER_AND_COLLECTOR("^V8"),
    /** Any other. Go's collector and older versions of Node do not name their threads. */
    APPLICATION("");

    private final Pattern names;

    ThreadRole(String names) {
        this.names = Pattern.compile(names);
    }

    public static ThreadRole of(String threadName) {
        return Arrays.stream(values())
                .filter(role -> role.names.matcher(threadName).find())
                .findFirst()
                .orElseThrow();
    }
}
