package dev.throttlelab.testing;

import dev.throttlelab.agent.os.ChildJvm;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CounterReader;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.runtime.AgentLaunch;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A target that knows when it was frozen: an interval in which none of its threads read the clock, though it had a request.
 * Its file gets four numbers for each gap: its start, its end, {@link #AT_WORK} or the index of the request that ended
 * it, and the throttled time of its cgroup by then.
 *
 * <p>A request that arrives during a freeze cannot even be read, so the server takes that gap for idleness. Only the
 * time at which the request was sent tells the two apart.
 */
public final class GapServer {
    static final long GAP_NANOS = 1_000_000;
    static final long AT_WORK = -1;

    /** A longer step of one thread's clock is time that it spent off the CPU. */
    private static final long STEP_NANOS = 100_000;

    private final AtomicLong lastSeen = new AtomicLong();
    private final Queue<long[]> gaps = new ConcurrentLinkedQueue<>();
    private final DataOutputStream out;
    private final long workNanos;
    private final boolean sleeps;
    private final CounterReader.Source counter = Cgroup.ofSelf().throttledTime().get(0);
    private final CounterReader throttled;
    private int working;
    private long begun;

    private GapServer(Path file, long workNanos, boolean sleeps) throws IOException {
        this.out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
        this.workNanos = workNanos;
        this.sleeps = sleeps;
        this.throttled = new CounterReader(counter.file());
        for (int i = 0; i < 5000; i++) {
            var unused = throttledNanos(); // Warm-up: once compiled, a reading is too short to count as a gap.
        }
    }

    /** A plan's {@code target} that starts this server with the arguments of {@link #main}. */
    public static String target(Path file, int millis, String work) {
        URL classes = GapServer.class.getProtectionDomain().getCodeSource().getLocation();
        return "target: {command: %s}"
                .formatted(Protocol.write(List.of(
                        ChildJvm.java(),
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-UsePerfData",
                        "-cp",
                        Path.of(URI.create(classes.toString())) + File.pathSeparator + AgentLaunch.jar(),
                        GapServer.class.getName(),
                        file.toString(),
                        Integer.toString(millis),
                        work)));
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

    private void burn() throws IOException {
        long before = System.nanoTime();
        for (long spent = 0; spent < workNanos; ) {
            long now = System.nanoTime();
            spent += now - before < STEP_NANOS ? now - before : 0;
            before = now;
            long seen = lastSeen.get();
            if (now - seen > STEP_NANOS && lastSeen.compareAndSet(seen, now) && now - seen > GAP_NANOS) {
                gaps.add(new long[] {seen, now, AT_WORK, throttledNanos()});
            }
        }
    }

    private synchronized void begin() throws IOException {
        if (working++ == 0) {
            long now = System.nanoTime();
            gaps.add(new long[] {lastSeen.getAndSet(now), now, begun, throttledNanos()});
        }
        begun++;
    }

    private synchronized void end() throws IOException {
        if (--working == 0) {
            lastSeen.set(System.nanoTime());
        }
        for (long[] gap = gaps.poll(); gap != null; gap = gaps.poll()) {
            for (long number : gap) {
                out.writeLong(number);
            }
        }
        out.flush();
    }

    private synchronized long throttledNanos() throws IOException {
        throttled.refresh();
        return throttled.valueOf(counter);
    }
}
