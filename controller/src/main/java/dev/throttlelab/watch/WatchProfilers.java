package dev.throttlelab.watch;

import dev.throttlelab.api.protocol.ProfileOrder;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.api.protocol.StackSamples;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Discovery;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.ProfileRights;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;

/** Calls each machine's profiler in the background, one call at a time, so that none holds up the watch. They only read. */
final class WatchProfilers implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    /** A profiler that has sampled a target since a time on its machine's clock. */
    record Begun(AgentClient profiler, long nanos) {}

    private final Discovery discovery;
    private final Map<String, ExecutorService> machines = new HashMap<>();

    /** Refuses the watch unless the first target's machine can be profiled, and a {@code lone} target itself. */
    WatchProfilers(Discovery discovery, List<Discovery.Found> found, boolean lone) {
        this.discovery = discovery;
        ProfileRights.require(() -> {
            AgentClient profiler =
                    discovery.profiler(found.isEmpty() ? "" : found.get(0).machine());
            if (lone) {
                profiler.call(Route.PROFILE_CHECK, order(found.get(0)));
            }
        });
    }

    CompletableFuture<Begun> begin(Discovery.Found target) {
        return CompletableFuture.supplyAsync(
                () -> {
                    AgentClient profiler = discovery.profiler(target.machine());
                    profiler.call(Route.PROFILE_START, order(target), TIMEOUT);
                    return new Begun(profiler, profiler.ask(Route.CLOCK));
                },
                callsOf(target));
    }

    /** Ends the sampling that {@code begin} began, and gives what it has up to that time. */
    CompletableFuture<StackSamples> end(Discovery.Found target, CompletableFuture<Begun> begin, long endNanos) {
        return CompletableFuture.supplyAsync(
                () -> {
                    Begun begun = begin.join();
                    long end = Math.max(begun.nanos, endNanos);
                    return begun.profiler.call(
                            Route.PROFILE_REPORT, new ProfileOrder.Request(target.cgroup(), begun.nanos, end), TIMEOUT);
                },
                callsOf(target));
    }

    /** Ends the calls that are under way. A profiler that was still starting is removed by its own call. */
    @Override
    public void close() {
        machines.values().forEach(ExecutorService::shutdownNow);
        Interruption.runToCompletion(() -> machines.values()
                .forEach(calls -> Interruption.block(() -> {
                    var unused = calls.awaitTermination(1, TimeUnit.MINUTES);
                })));
    }

    private ExecutorService callsOf(Discovery.Found target) {
        return machines.computeIfAbsent(
                target.machine(),
                name -> Executors.newSingleThreadExecutor(
                        BasicThreadFactory.builder().daemon().build()));
    }

    private static ProfileOrder order(Discovery.Found target) {
        return new ProfileOrder(List.of(target.cgroup()), false);
    }
}
