package dev.throttlelab.agent.lab;

import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.os.MappedMemory;
import dev.throttlelab.agent.os.NativeFile;
import dev.throttlelab.agent.os.Threads;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** A rally of one byte over two pipes. Threads and processes run the same code, so they differ by address space alone. */
final class PipePingPong implements PingPong {
    private static final byte RETURN = 0;
    private static final byte TOUCH = 1;
    private static final byte REPORT = 2;
    private static final int REPORT_BYTES = 2 * Long.BYTES;

    private final NativeFile out;
    private final NativeFile in;
    private final WorkingSet memory;
    private final Runnable awaitEnd;
    private final MappedMemory ball = MappedMemory.anonymous(REPORT_BYTES);

    private PipePingPong(NativeFile out, NativeFile in, long workingSetBytes, Runnable awaitEnd) {
        this.out = out;
        this.in = in;
        this.memory = new WorkingSet(workingSetBytes);
        this.awaitEnd = awaitEnd;
    }

    static PipePingPong withThread(long workingSetBytes) {
        NativeFile.Pipe there = NativeFile.pipe();
        NativeFile.Pipe back = NativeFile.pipe();
        CompletableFuture<Void> partner = CompletableFuture.runAsync(
                () -> echo(there.source(), back.sink(), workingSetBytes),
                task -> Threads.daemon("pong", task).start());
        return new PipePingPong(there.sink(), back.source(), workingSetBytes, partner::join);
    }

    static PipePingPong withProcess(long workingSetBytes) throws IOException {
        NativeFile.Pipe there = NativeFile.pipe();
        NativeFile.Pipe back = NativeFile.pipe();
        // Only the child may hold the far ends, so that each side sees the other's end as the end of its input.
        try (NativeFile childIn = there.source();
                NativeFile childOut = back.sink()) {
            Process partner = LabProcess.builder(PipePingPong.class, Long.toString(workingSetBytes))
                    .redirectInput(childIn.path())
                    .redirectOutput(childOut.path())
                    .start();
            return new PipePingPong(
                    there.sink(),
                    back.source(),
                    workingSetBytes,
                    () -> partner.destroyForcibly().onExit().join());
        }
    }

    /** The far side, as a process. */
    public static void main(String[] args) {
        echo(NativeFile.standardInput(), NativeFile.standardOutput(), Long.parseLong(args[0]));
    }

    private static void echo(NativeFile in, NativeFile out, long workingSetBytes) {
        try (in;
                out;
                MappedMemory ball = MappedMemory.anonymous(REPORT_BYTES)) {
            WorkingSet memory = new WorkingSet(workingSetBytes);
            while (in.read(ball.address(), 1) == 1) {
                byte order = ball.bytes().get(0);
                if (order == TOUCH) {
                    memory.touch();
                } else if (order == REPORT) {
                    Libc.Usage usage = Libc.threadUsage();
                    ball.bytes().putLong(0, usage.voluntarySwitches()).putLong(Long.BYTES, usage.involuntarySwitches());
                }
                out.write(ball.address(), order == REPORT ? REPORT_BYTES : 1);
            }
        }
    }

    @Override
    public Score play(int rounds, boolean touching) {
        Score before = reading();
        long start = System.nanoTime();
        for (int i = 0; i < rounds; i++) {
            if (touching) {
                memory.touch();
            }
            exchange(touching ? TOUCH : RETURN, 1);
        }
        long nanos = System.nanoTime() - start;
        Score after = reading();
        return new Score(
                nanos,
                after.voluntarySwitches() - before.voluntarySwitches(),
                after.involuntarySwitches() - before.involuntarySwitches());
    }

    /** The switches of both sides so far. */
    private Score reading() {
        exchange(REPORT, REPORT_BYTES);
        Libc.Usage own = Libc.threadUsage();
        return new Score(
                0,
                own.voluntarySwitches() + ball.bytes().getLong(0),
                own.involuntarySwitches() + ball.bytes().getLong(Long.BYTES));
    }

    private void exchange(byte order, int answerBytes) {
        ball.bytes().put(0, order);
        out.write(ball.address(), 1);
        if (in.read(ball.address(), answerBytes) != answerBytes) {
            throw new IllegalStateException("the other side of the ping-pong ended early; is limits.memory too small?");
        }
    }

    @Override
    public void close() {
        try (in;
                ball) {
            out.close();
            awaitEnd.run();
        }
    }
}
