package dev.throttlelab.run.trial;

import static java.util.Objects.requireNonNullElse;

import dev.throttlelab.runtime.Interruption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.slf4j.MDC;

/** Does the same step for several starts, each on a thread of its own. No thread outlives a call. */
final class AtOnce {
    private AtOnce() {}

    /** The steps' results in order, or the exception of one. An interruption is passed on to every step. */
    static <T> List<T> run(List<Supplier<T>> steps) {
        ExecutorService threads = Executors.newCachedThreadPool(AtOnce::thread);
        List<CompletableFuture<T>> results = steps.stream()
                .map(step -> CompletableFuture.supplyAsync(step, threads))
                .toList();
        CompletableFuture<?> ended = CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new));
        try {
            ended.get();
            return results.stream().map(CompletableFuture::join).toList();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new CompletionException(e.getCause());
        } catch (InterruptedException e) {
            threads.shutdownNow();
            var unused = ended.exceptionally(cutShort -> null).join();
            throw new Interruption();
        } finally {
            threads.shutdown();
        }
    }

    /** Runs removals to their end. An interruption meanwhile is left for the caller's next wait. */
    static void finish(List<Runnable> removals) {
        CompletableFuture.allOf(removals.stream()
                        .map(removal -> CompletableFuture.runAsync(
                                removal, work -> thread(work).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    /** Its lines in the log carry the caller's trial. */
    private static Thread thread(Runnable work) {
        Map<String, String> tags = requireNonNullElse(MDC.getCopyOfContextMap(), Map.of());
        Runnable tagged = () -> {
            MDC.setContextMap(tags);
            work.run();
        };
        return new Thread(tagged, "start");
    }
}
