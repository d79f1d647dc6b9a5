package dev.throttlelab.analysis.profile;

import dev.throttlelab.store.result.Profile;
import java.util.List;
import java.util.regex.Pattern;

/**
 * How well a developer would know a frame, as far as its name tells; the best known first. It only chooses among frames that
 * hold nearly the same samples, so a wrong kind gives a less familiar name and never another cause.
 */
enum FrameKind {
    /** A collector or a compiler as a whole. {@link RuntimeWork} adds these frames. */
    RUNTIME,
    OWN,
    /** The service's own, but a closure, or what only starts or repeats other work. */
    WRAPPER,
    LIBRARY,
    THREAD,
    PROCESS,
    /** What is never named: a thread's start, a runtime's dispatch, code with no name. */
    PLUMBING;

    /** Below these, a thread's first function is its loop. */
    static final Pattern THREAD_START = Pattern.compile(
            "^(runtime\\.(goexit|main)|java\\.lang\\.Thread\\.run(With)?|start_thread)(\\.abi0)?$|\\.gowrap\\d*$");

    private static final Pattern DISPATCH = anyOf(
            "^\\[",
            THREAD_START.pattern(),
            "^(_start(_c)?$|_*clone3?$|__libc_start|thread_native_entry|Thread::call_run|JavaThread::|JavaCalls::|call_stub)",
            "^runtime\\.(systemstack|mstart|mcall|morestack|asmcgocall)",
            "\\$\\$Lambda|^java\\.lang\\.(invoke|reflect)\\.|^(jdk\\.internal|sun)\\.reflect\\.|^[vi]table stub",
            "^java\\.util\\.concurrent\\.(\\w*Executor|FutureTask)",
            "^(Builtins?_|Builtin:|BytecodeHandler:|v8::Function::Call|v8::internal::.*(Invoke|Execution::))",
            "^(node::(Start|Spin|Node|Internal|MakeCallback|Environment::)|uv_run|uv__(run|io))",
            "^(listOnTimeout|processTimers|processImmediate|processTicksAndRejections)\\b",
            "^(_?Py[A-Z_]|method_vectorcall|execute_ex|zend_execute|ZEND_|vm_exec)");

    /** Java's {@code io.shop.Cart.add} and Node's {@code log.flush (app.js)} only begin as Go's or C's libraries do. */
    private static final String NOT_JAVA_OR_NODE = "^(?!\\w+(\\.[a-z][a-z0-9_]*)+\\.[A-Z][^.]*\\.|.* \\()";

    private static final Pattern LIBRARIES = anyOf(
            NOT_JAVA_OR_NODE
                    + "(archive|bufio|bytes|compress|container|context|crypto|database|encoding|errors|fmt|hash|html|image|internal"
                    + "|io|log|maps|math|mime|net|os|path|reflect|regexp|runtime|slices|sort|strconv|strings|sync|syscall"
                    + "|text|time|type:|unicode|vendor)[./]",
            "^(golang\\.org|google\\.golang\\.org|go\\.uber\\.org|gopkg\\.in)/",
            "^(javax?|jakarta|jdk|sun|com\\.sun|kotlinx?|scala|reactor|ch\\.qos|tools\\.jackson)\\.",
            "^(org\\.(springframework|apache|eclipse|hibernate|slf4j|postgresql)|net\\.bytebuddy"
                    + "|io\\.(netty|vertx|grpc|micrometer|quarkus|undertow|micronaut|ktor|lettuce|opentelemetry)"
                    + "|com\\.(fasterxml|google|zaxxer|mysql))\\.",
            " \\((node:|[^()]*/)[^()]*\\)$|^RegExp[: ]",
            "^<?(std|core|alloc|tokio|v8|node)::",
            NOT_JAVA_OR_NODE
                    + "(_|uv_|mem(cpy|move|set|cmp|chr|eq)|(m|c|re)alloc$|c?free$|pthread_|epoll_|(read|write)v?$|syscall$)",
            "^(EVP|OPENSSL|CRYPTO|SHA\\d*|HMAC|ossl|evp|JVM|Java)_|^(sha\\d+|md5)_(block|impl)",
            "_(disjoint_)?arraycopy");

    private static final Pattern WRAPPERS = anyOf(
            "\\.func[\\d.]*$|\\.deferwrap\\d*$|-fm$|lambda\\$|\\$\\$|\\{\\{closure}}|anonymous",
            "(^|[.:])(main|[rR]un|call|[sS]tart|[wW]orker|tick|\\w*[lL]oop)($| )");

    static FrameKind of(String name) {
        if (RuntimeWork.NAMES.contains(name)) {
            return RUNTIME;
        } else if (name.startsWith(Profile.THREAD)) {
            return THREAD;
        } else if (name.startsWith(Profile.PROCESS)) {
            return PROCESS;
        } else if (DISPATCH.matcher(name).find()) {
            return PLUMBING;
        } else if (LIBRARIES.matcher(name).find()) {
            return LIBRARY;
        }
        return WRAPPERS.matcher(name).find() ? WRAPPER : OWN;
    }

    /** Whether it is Go's, Java's or Node's, so that any C or C++ that it calls is a library's. */
    static boolean hostsNativeCode(String name) {
        return name.startsWith("node::") || name.contains(" (") || (name.contains(".") && !name.startsWith("["));
    }

    static Pattern anyOf(String... patterns) {
        return Pattern.compile(String.join("|", List.of(patterns)));
    }
}
