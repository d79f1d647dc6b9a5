package dev.throttlelab.agent.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.throttlelab.agent.os.EventLoops;
import dev.throttlelab.api.protocol.ServeOrder;
import dev.throttlelab.api.protocol.ServeOrder.AccessLog;
import dev.throttlelab.api.protocol.ServeOrder.Threading;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class BurnEndpointTest {
    private static final long BURN_NANOS = 40_000_000;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final Vertx vertx = EventLoops.start(1);
    private volatile long loopThread;

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Test
    void aBurnSpendsCpuTimeHoweverManyThreadsCompete() {
        List<Long> spent = IntStream.range(0, 8)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> {
                            CpuBurner burn = new CpuBurner(false);
                            long before = THREADS.getCurrentThreadCpuTime();
                            burn.spend(BURN_NANOS);
                            return THREADS.getCurrentThreadCpuTime() - before;
                        },
                        work -> new Thread(work).start()))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();

        assertThat(spent).allMatch(nanos -> nanos >= BURN_NANOS && nanos < 2 * BURN_NANOS);
    }

    @Test
    void aPoolBurnsTheOrderedTimeOnItsThreadsWhateverARequestAsks() throws IOException {
        Set<Thread> others = burners();
        int port = serve(Threading.POOL, AccessLog.NONE, BURN_NANOS);
        List<Thread> pool =
                burners().stream().filter(thread -> !others.contains(thread)).toList();
        long before = pool.stream()
                .mapToLong(thread -> THREADS.getThreadCpuTime(thread.getId()))
                .sum();

        get(port, "/burn/9s?burn=9s&ms=9000", 5);

        assertThat(pool).hasSize(3);
        assertThat(pool.stream()
                                .mapToLong(thread -> THREADS.getThreadCpuTime(thread.getId()))
                                .sum()
                        - before)
                .isBetween(5 * BURN_NANOS, 7 * BURN_NANOS);
    }

    @Test
    void theEventLoopModeBurnsOnTheLoop() throws IOException {
        int port = serve(Threading.EVENT_LOOP, AccessLog.NONE, BURN_NANOS);
        long before = THREADS.getThreadCpuTime(loopThread);

        get(port, "/", 5);

        assertThat(THREADS.getThreadCpuTime(loopThread) - before).isGreaterThan(5 * BURN_NANOS);
    }

    @Test
    void thePerRequestModeStartsAThreadForEach() throws IOException {
        int port = serve(Threading.PER_REQUEST, AccessLog.NONE, 0);
        long before = THREADS.getTotalStartedThreadCount();

        get(port, "/", 50);

        assertThat(THREADS.getTotalStartedThreadCount() - before).isGreaterThanOrEqualTo(50);
    }

    @Test
    void virtualThreadsBurnWhereJavaHasThemAndAreRefusedElsewhere() throws IOException {
        if (Runtime.version().feature() < 21) {
            assertThatThrownBy(() -> serve(Threading.VIRTUAL, AccessLog.NONE, 0))
                    .hasMessageContaining("need Java 21");
            return;
        }
        int port = serve(Threading.VIRTUAL, AccessLog.NONE, BURN_NANOS);
        long before = System.nanoTime();
        get(port, "/", 5);
        assertThat(System.nanoTime() - before).isGreaterThan(5 * BURN_NANOS);
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, 10_000_000_001L})
    void aBurnOutOfBoundsIsRefused(long nanos) {
        assertThatThrownBy(() -> serve(Threading.POOL, AccessLog.NONE, nanos)).hasMessageContaining("10 s at most");
    }

    @ParameterizedTest
    @CsvSource({"UNBUFFERED, 3", "BUFFERED, 0"})
    @EnabledOnOs(value = OS.LINUX, disabledReason = "reads /proc")
    void onlyAnUnbufferedLogWritesEachLineAtOnce(AccessLog log, long lines) throws IOException {
        List<Path> others = openLogs();
        int port = serve(Threading.POOL, log, 0);
        Path file = openLogs().stream()
                .filter(one -> !others.contains(one))
                .findFirst()
                .orElseThrow();

        get(port, "/logged", 3);

        assertThat(Files.readAllLines(file).stream()
                        .filter(line -> line.endsWith(" GET /logged 200"))
                        .count())
                .isEqualTo(lines);
        assertThat(Files.readSymbolicLink(file).toString()).endsWith("(deleted)");
    }

    private int serve(Threading threading, AccessLog log, long burnNanos) throws IOException {
        BurnEndpoint endpoint = new BurnEndpoint(new ServeOrder(burnNanos, 3, threading, log, null));
        int port = vertx.createHttpServer()
                .requestHandler(request -> {
                    loopThread = Thread.currentThread().getId();
                    endpoint.handle(request);
                })
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        endpoint.warmUp(port);
        return port;
    }

    private static void get(int port, String path, int times) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .build();
        for (int i = 0; i < times; i++) {
            assertThat(CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                            .join()
                            .body())
                    .isEqualTo("ok\n");
        }
    }

    private static Set<Thread> burners() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("burn-"))
                .collect(Collectors.toSet());
    }

    private static List<Path> openLogs() throws IOException {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return descriptors.filter(BurnEndpointTest::isLog).toList();
        }
    }

    private static boolean isLog(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().contains("throttlelab-access");
        } catch (IOException closed) {
            return false;
        }
    }
}
