package dev.throttlelab.runtime.docker;

import com.github.dockerjava.api.async.ResultCallback;
import com.github.dockerjava.api.model.PullResponseItem;
import dev.throttlelab.log.CallLog;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The pull of one image, with progress reports. The library's own callback knows only Docker's wording, and not Podman's. */
final class ImagePull extends ResultCallback.Adapter<PullResponseItem> {
    private static final Logger LOG = LoggerFactory.getLogger(ImagePull.class);
    /** A mirror may fetch the whole image before it answers, so the first reply gets as long as any other. */
    private static final Duration STALL_TIMEOUT = Duration.ofMinutes(5);

    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(2);

    private final Map<String, Long> bytesByLayer = new ConcurrentHashMap<>();

    /** The library's own wait cancels the pull when its time is up, so it cannot be used to poll. */
    private final CountDownLatch finished = new CountDownLatch(1);

    private volatile long deadlineNanos = System.nanoTime() + STALL_TIMEOUT.toNanos();

    private ImagePull() {}

    /** Returns once the engine has the image, or throws {@link RuntimeFault} with the reason. */
    static void of(String name, DockerEngine engine, Consumer<String> notices) {
        notices.accept("The image " + name + " is not local; pulling it.");
        // With no tag the engine would pull every tag of the repository.
        String reference = name.matches(".*[:@][^/]*") ? name : name + ":latest";
        try (ImagePull pull = engine.client().pullImageCmd(reference).exec(new ImagePull())) {
            while (!pull.finished.await(REPORT_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
                if (System.nanoTime() > pull.deadlineNanos) {
                    throw new IOException("its registry does not answer");
                }
                long bytes = pull.bytesByLayer.values().stream()
                        .mapToLong(Long::longValue)
                        .sum();
                if (bytes > 0) {
                    notices.accept("  " + name + ": " + bytes / 1_000_000 + " MB downloaded");
                }
            }
            pull.throwFirstError();
        } catch (InterruptedException e) {
            throw new Interruption();
        } catch (IOException | RuntimeException e) {
            LOG.warn("pull {} failed: {}", name, CallLog.causes(e));
            throw new RuntimeFault(
                    "the image " + name + " is not local and cannot be pulled: " + DockerEngine.messageOf(e), e);
        }
    }

    @Override
    public void onNext(PullResponseItem item) {
        if (item.isErrorIndicated()) {
            var detail = item.getErrorDetail();
            onError(new IllegalStateException(detail == null ? "the engine gave no reason" : detail.getMessage()));
        }
        deadlineNanos = System.nanoTime() + STALL_TIMEOUT.toNanos();
        var detail = item.getProgressDetail();
        if ("Downloading".equals(item.getStatus())
                && item.getId() != null
                && detail != null
                && detail.getCurrent() != null) {
            bytesByLayer.put(item.getId(), detail.getCurrent());
        }
    }

    @Override
    public void close() throws IOException {
        try {
            super.close();
        } finally {
            finished.countDown();
        }
    }
}
