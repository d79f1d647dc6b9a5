package dev.throttlelab.agent.os;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.time.Duration;
import java.util.List;

/** Starts Vert.x with the settings that every role uses. */
public final class EventLoops {
    static {
        // The hot path skips these checks and this bookkeeping; the controller has already checked the plan.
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
