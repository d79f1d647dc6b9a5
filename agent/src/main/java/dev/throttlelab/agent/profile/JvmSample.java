package dev.throttlelab.agent.profile;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.api.protocol.StackSamples;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import one.jfr.JfrReader;
import one.jfr.MethodRef;
import one.jfr.StackTrace;
import one.jfr.event.ExecutionSample;

/** A sample from async-profiler's recording, which has its names already. */
record JvmSample(long nanos, Named named) implements TakenSample {
    static final int MAX_DEPTH = 256;

    private static final int MAX_BYTES = 64 << 20;
    private static final int KERNEL_NAME_LENGTH = 15;

    /** The addresses of hidden classes, and the numbers of lambdas, proxies and generated accessors. */
    private static final Pattern NUMBERS = Pattern.compile(
            "(?<=\\$\\$Lambda)[^.]*(\\.0x\\p{XDigit}+|\\.\\d+)?|[.+]0x\\p{XDigit}+"
                    + "|(?<=\\$Proxy|\\.proxy|Accessor)\\d+|(?<=CGLIB\\$\\$|HibernateProxy\\$)\\w+|(\\$\\p{XDigit}{6,8})?(\\$\\d+)+$");

    private static final Pattern ANONYMOUS_CLASS = Pattern.compile("\\$\\d+(?=[$.])");

    @Override
    public int depth() {
        return named.frames().size();
    }

    static void read(FileChannel file, String process, Consumer<TakenSample> sink) throws IOException {
        if (file.size() > MAX_BYTES) {
            throw new IOException("its recording is too large");
        }
        byte[] bytes = Channels.newInputStream(file).readNBytes(MAX_BYTES);
        try {
            JfrReader reader = new JfrReader(ByteBuffer.wrap(bytes));
            Map<Long, String> names = new HashMap<>();
            Map<Integer, List<String>> stacks = new HashMap<>();
            for (ExecutionSample event; (event = reader.readEvent(ExecutionSample.class)) != null; ) {
                List<String> frames = stacks.computeIfAbsent(
                        event.stackTraceId, id -> frames(reader, reader.stackTraces.get(id), names));
                String thread = requireNonNullElse(reader.threads.get(event.tid), StackSamples.UNKNOWN);
                thread = thread.substring(0, Math.min(thread.length(), KERNEL_NAME_LENGTH));
                sink.accept(new JvmSample(event.time, new Named(process, thread, frames, null, process)));
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            // The reader allocates whatever length the file claims.
            throw new IOException("its recording is damaged", e);
        }
    }

    private static List<String> frames(JfrReader reader, StackTrace trace, Map<Long, String> names) {
        List<String> frames = new ArrayList<>();
        for (int i = 0; trace != null && i < Math.min(trace.methods.length, MAX_DEPTH); i++) {
            frames.add(names.computeIfAbsent(trace.methods[i], id -> {
                MethodRef method = reader.methods.get(id);
                return plain(text(reader, reader.classes.get(method.cls).name), text(reader, method.name));
            }));
        }
        if (frames.isEmpty() || frames.size() == MAX_DEPTH) {
            frames.add(frames.isEmpty() ? StackSamples.UNKNOWN : StackSamples.TRUNCATED);
        }
        return frames;
    }

    /** For native code, the owner is the library. */
    static String plain(String owner, String method) {
        if (method.startsWith("/")) {
            return "[" + method.substring(method.lastIndexOf('/') + 1) + "]";
        }
        if (owner.isEmpty() || owner.matches(".*\\.so(\\.\\d+)*") || owner.startsWith("[")) {
            return method.matches("unknown.*|not_walkable.*|break_.*")
                    ? StackSamples.UNKNOWN
                    : NativeNames.plain(method);
        }
        String name = NUMBERS.matcher(owner.replace('/', '.') + "." + method).replaceAll("");
        return ANONYMOUS_CLASS.matcher(name).replaceAll("\\$(anonymous)");
    }

    private static String text(JfrReader reader, long symbol) {
        byte[] bytes = reader.symbols.get(symbol);
        return new String(bytes, 0, Math.min(bytes.length, FileBytes.MAX_TEXT), UTF_8);
    }
}
