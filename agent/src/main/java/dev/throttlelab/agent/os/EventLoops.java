package dev.throttlelab.agent.os;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.time.Duration;
import java.util.List;

/** Starts Vert.x the one way that every role uses it. */
public final class EventLoops {
    static {
        // Checks and bookkeeping that the hot path does without, since plans are checked before they get here.
        for (String off : List.of("Metrics", "ContextTimings", "HttpHeadersValidation", "Websockets", "DnsResolver")) {
            System.setProperty("vertx.disable" + off, "true");
        }
        System.setProperty("io.netty.buffer.checkAccessible", "false");
        System.setProperty("io.netty.buffer.checkBounds", "false");
        System.setProperty("io.netty.leakDetection.level", "disabled");
        // Wait on a timerfd, which has nanosecond resolution, however short the wait.
        System.setProperty("io.netty.channel.epoll.epollWaitThreshold", "0");
    }

    private EventLoops() {}

    /** Event loops on native epoll, or on NIO where there is none. */
    public static Vertx start(int count) {
        return Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(count)
                .setPreferNativeTransport(true)
                .setBlockedThreadCheckInterval(Duration.ofDays(1).toMillis())
                .setFileSystemOptions(new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
    }
}
