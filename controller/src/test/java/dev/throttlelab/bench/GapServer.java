package dev.throttlelab.bench;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A target that knows when it was frozen: while it has a request to work on, a stretch in which none of its threads
 * read the clock. Its file gets the time of the first request, and then each gap's start and end.
 */
public final class GapServer {
    private static final long GAP_NANOS = 1_000_000;

    /** A longer step of one thread's clock is time that it spent off the CPU. */
    private static final long STEP_NANOS = 100_000;

    private final AtomicLong lastSeen = new AtomicLong();
    private final Queue<long[]> gaps = new java.util.concurrent.ConcurrentLinkedQueue<>();
    private final java.io.DataOutputStream out;
    private final long workNanos;
    private final boolean sleeps;
    private int working;

    private GapServer(Path file, long workNanos, boolean sleeps) throws IOException {
        this.out = new java.io.DataOutputStream(Files.newOutputStream(file));
        this.workNanos = workNanos;
        this.sleeps = sleeps;
    }

    /** Takes the file, the milliseconds that a request takes, and {@code burn} or {@code sleep}. */
    public static void main(String[] args) throws IOException {
        GapServer server =
                new GapServer(Path.of(args[0]), Long.parseLong(args[1]) * 1_000_000, args[2].equals("sleep"));
        try (ServerSocket listener =
                new ServerSocket(Integer.parseInt(System.getenv("PORT")), 1024, InetAddress.getLoopbackAddress())) {
            while (true) {
                Socket socket = listener.accept();
                new Thread(() -> server.serve(socket)).start();
            }
        }
    }

    private void serve(Socket socket) {
        byte[] request = new byte[4096];
        try (socket) {
            while (socket.getInputStream().read(request) > 0) {
                begin();
                if (sleeps) {
                    TimeUnit.NANOSECONDS.sleep(workNanos);
                } else {
                    burn();
                }
                end();
                socket.getOutputStream().write("HTTP/1.1 204 No Content\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
            }
        } catch (IOException | InterruptedException closed) {
            // The trial is over.
        }
    }

    private void burn() {
        long before = System.nanoTime();
        for (long spent = 0; spent < workNanos; ) {
            long now = System.nanoTime();
            spent += now - before < STEP_NANOS ? now - before : 0;
            before = now;
            long seen = lastSeen.get();
            if (now - seen > STEP_NANOS && lastSeen.compareAndSet(seen, now) && now - seen > GAP_NANOS) {
                gaps.add(new long[] {seen, now});
            }
        }
    }

    private synchronized void begin() throws IOException {
        if (working++ == 0) {
            long now = System.nanoTime();
            if (lastSeen.getAndSet(now) == 0) {
                out.writeLong(now);
            }
        }
    }

    private synchronized void end() throws IOException {
        working--;
        for (long[] gap = gaps.poll(); gap != null; gap = gaps.poll()) {
            out.writeLong(gap[0]);
            out.writeLong(gap[1]);
        }
    }
}
