package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.MappedMemory;
import dev.throttlelab.agent.os.NativeFile;
import dev.throttlelab.agent.os.Threads;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Passes one byte over two pipes. Threads and processes run the same code, so only the address space differs. */
final class PipePingPong implements PingPong {
    private static final byte RETURN = 0;
    private static final byte TOUCH = 1;
    private static final byte REPORT = 2;
    private static final int REPORT_BYTES = 2 * Long.BYTES;

    private final NativeFile out;
    private final NativeFile in;
    private final WorkingSet memory;
    private final Runnable awaitEnd;
    private final MappedMemory buffer = MappedMemory.anonymous(REPORT_BYTES);

    private PipePingPong(NativeFile out, NativeFile in, long workingSetBytes, Runnable awaitEnd) {
        this.out = out;
        this.in = in;
        this.memory = new WorkingSet(workingSetBytes);
        this.awaitEnd = awaitEnd;
    }

    static PipePingPong withThread(long workingSetBytes) {
        NativeFile.Pipe ping = NativeFile.pipe();
        NativeFile.Pipe pong = NativeFile.pipe();
        CompletableFuture<Void> partner = CompletableFuture.runAsync(
                () -> echo(ping.source(), pong.sink(), workingSetBytes), task -> Threads.start("pong", task));
        return new PipePingPong(ping.sink(), pong.source(), workingSetBytes, partner::join);
    }

    static PipePingPong withProcess(long workingSetBytes) throws IOException {
        NativeFile.Pipe ping = NativeFile.pipe();
        NativeFile.Pipe pong = NativeFile.pipe();
        // Only the child may hold the far ends, so that each side reads end of file when the other exits.
        try (NativeFile childIn = ping.source();
                NativeFile childOut = pong.sink()) {
            Process partner = LabProcess.builder(PipePingPong.class, Long.toString(workingSetBytes))
                    .redirectInput(childIn.path())
                    .redirectOutput(childOut.path())
                    .start();
            return new PipePingPong(
                    ping.sink(),
                    pong.source(),
                    workingSetBytes,
                    () -> partner.destroyForcibly().onExit().join());
        }
    }

    /** The other side, when it is a process. */
    public static void main(String[] args) {
        echo(NativeFile.standardInput(), NativeFile.standardOutput(), Long.parseLong(args[0]));
    }

    private static void echo(NativeFile in, NativeFile out, long workingSetBytes) {
        try (in;
                out;
                MappedMemory buffer = MappedMemory.anonymous(REPORT_BYTES)) {
            WorkingSet memory = new WorkingSet(workingSetBytes);
            while (in.read(buffer.address(), 1) == 1) {
                byte command = buffer.bytes().get(0);
                if (command == TOUCH) {
                    memory.touch();
                } else if (command == REPORT) {
                    Libc.Usage usage = Libc.threadUsage();
                    buffer.bytes()
                            .putLong(0, usage.voluntarySwitches())
                            .putLong(Long.BYTES, usage.involuntarySwitches());
                }
                out.write(buffer.address(), command == REPORT ? REPORT_BYTES : 1);
            }
        }
    }

    @Override
    public Result run(int rounds, boolean touching) {
        Result before = switchesSoFar();
        long start = System.nanoTime();
        for (int i = 0; i < rounds; i++) {
            if (touching) {
                memory.touch();
            }
            exchange(touching ? TOUCH : RETURN, 1);
        }
        long nanos = System.nanoTime() - start;
        Result after = switchesSoFar();
        return new Result(
                nanos,
                after.voluntarySwitches() - before.voluntarySwitches(),
                after.involuntarySwitches() - before.involuntarySwitches());
    }

    private Result switchesSoFar() {
        exchange(REPORT, REPORT_BYTES);
        Libc.Usage own = Libc.threadUsage();
        return new Result(
                0,
                own.voluntarySwitches() + buffer.bytes().getLong(0),
                own.involuntarySwitches() + buffer.bytes().getLong(Long.BYTES));
    }

    private void exchange(byte command, int answerBytes) {
        buffer.bytes().put(0, command);
        out.write(buffer.address(), 1);
        if (in.read(buffer.address(), answerBytes) != answerBytes) {
            throw new IllegalStateException("the other side of the ping-pong ended early; is limits.memory too small?");
        }
    }

    @Override
    public void close() {
        try (in;
                buffer) {
            out.close();
            awaitEnd.run();
        }
    }
}
