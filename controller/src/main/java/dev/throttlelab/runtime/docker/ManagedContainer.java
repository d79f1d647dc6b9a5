package dev.throttlelab.runtime.docker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.github.dockerjava.api.async.ResultCallback;
import com.github.dockerjava.api.command.CreateContainerCmd;
import com.github.dockerjava.api.command.InspectContainerResponse;
import com.github.dockerjava.api.model.Frame;
import com.github.dockerjava.api.model.HostConfig;
import com.github.dockerjava.api.model.LogConfig;
import com.github.dockerjava.api.model.WaitResponse;
import dev.throttlelab.log.CallLog;
import dev.throttlelab.plan.Limits;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One container of a run. The engine reports its exit, so watching it costs nothing during a measurement. */
final class ManagedContainer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ManagedContainer.class);
    private static final LogConfig LOG_ROTATION =
            new LogConfig(LogConfig.LoggingType.JSON_FILE, Map.of("max-size", "20m", "max-file", "2"));
    private static final int LOG_LINES = 200;
    private static final int SIGTERM_EXIT_CODE = 128 + 15;

    private final DockerEngine engine;
    private final RunResources resources;
    private final String role;
    private final String displayName;
    private final String name;
    private long startedNanos;
    private @Nullable String watchedStart;
    private final CountDownLatch exited = new CountDownLatch(1);
    private final ResultCallback.Adapter<WaitResponse> watcher = new ResultCallback.Adapter<>() {
        @Override
        public void close() throws IOException {
            exited.countDown();
            super.close();
        }
    };

    /** Creates nothing yet, and can be closed whether or not {@link #create} is called or succeeds. */
    ManagedContainer(DockerEngine engine, RunResources resources, String role, String displayName) {
        this(engine, resources, role, displayName, resources.nextName(role));
    }

    private ManagedContainer(
            DockerEngine engine, RunResources resources, String role, String displayName, String name) {
        this.engine = engine;
        this.resources = resources;
        this.role = role;
        this.displayName = displayName;
        this.name = name;
    }

    /** One that Compose has created for the run. */
    static ManagedContainer adopt(DockerEngine engine, RunResources resources, String id, String displayName) {
        return new ManagedContainer(engine, resources, "", displayName, id);
    }

    String displayName() {
        return displayName;
    }

    /** When the engine confirmed its start. */
    long startedNanos() {
        return startedNanos;
    }

    String name() {
        return name;
    }

    void create(String image, String network, BiConsumer<CreateContainerCmd, HostConfig> configure) {
        engine.call("create " + displayName, docker -> {
            HostConfig host =
                    HostConfig.newHostConfig().withNetworkMode(network).withLogConfig(LOG_ROTATION);
            CreateContainerCmd create = docker.createContainerCmd(image)
                    .withName(name)
                    .withHostConfig(host)
                    .withLabels(resources.labels(role));
            configure.accept(create, host);
            return create;
        });
    }

    void join(String network) {
        engine.call(
                "connect " + displayName + " to the network " + network,
                docker -> docker.connectToNetworkCmd().withContainerId(name).withNetworkId(network));
    }

    /** Starts it, and returns its state. */
    InspectContainerResponse start() {
        engine.call("start " + displayName, docker -> docker.startContainerCmd(name));
        startedNanos = System.nanoTime();
        return watch();
    }

    /** Notices its exit from now on, and returns its state. */
    InspectContainerResponse watch() {
        engine.client().waitContainerCmd(name).exec(watcher);
        InspectContainerResponse started = inspect();
        if (!Boolean.TRUE.equals(started.getState().getRunning())) {
            throw ended();
        }
        watchedStart = started.getState().getStartedAt();
        return started;
    }

    /** The engine writes the cgroup before it answers. To it, 0 means unchanged, and a quota of -1 means none. */
    void setCpuTime(Limits limits, boolean withWeight) {
        engine.call(
                "change the CPU limit of " + displayName,
                docker -> docker.updateContainerCmd(name)
                        .withCpuShares(withWeight ? (int) limits.shares() : 0)
                        .withCpuPeriod(limits.periodMicros())
                        .withCpuQuota(requireNonNullElse(limits.quotaMicros(), -1L)));
    }

    static String address(InspectContainerResponse container, String network) {
        var networks = container.getNetworkSettings().getNetworks();
        return requireNonNull(requireNonNull(networks.get(network)).getIpAddress());
    }

    boolean hasEnded() {
        return exited.getCount() == 0;
    }

    void checkAlive() {
        if (hasEnded()) {
            throw ended();
        }
    }

    /** Its last lines, or nothing when the engine cannot give them. */
    String log() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (var reader = engine.client()
                .logContainerCmd(name)
                .withStdOut(true)
                .withStdErr(true)
                .withTail(LOG_LINES)
                .exec(new ResultCallback.Adapter<Frame>() {
                    @Override
                    public void onNext(Frame frame) {
                        bytes.writeBytes(frame.getPayload());
                    }
                })) {
            reader.awaitCompletion(10, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            throw new Interruption();
        } catch (IOException | RuntimeException e) {
            LOG.warn("read the log of {} failed: {}", displayName, CallLog.causes(e));
            return "";
        }
        return bytes.toString(UTF_8);
    }

    @Override
    public void close() {
        resources.remove(name);
    }

    /** Why it no longer runs. */
    RuntimeFault ended() {
        InspectContainerResponse.ContainerState state;
        try {
            state = inspect().getState();
        } catch (RuntimeFault e) {
            return new RuntimeFault(
                    displayName + " is gone: it was removed, or the Docker engine stopped (" + e.getMessage() + ")", e);
        }
        if (Boolean.TRUE.equals(state.getRestarting())
                || (watchedStart != null && !watchedStart.equals(state.getStartedAt()))) {
            return new RuntimeFault(displayName + " ended and was restarted" + RuntimeFault.logExcerpt(log()));
        }
        if (Boolean.TRUE.equals(state.getRunning())) {
            return new RuntimeFault("the connection to the Docker engine broke while " + displayName + " ran");
        }
        Long code = state.getExitCodeLong();
        if (code != null && code == SIGTERM_EXIT_CODE) {
            return new RuntimeFault(displayName + " was stopped from outside, as when the Docker engine restarts"
                    + RuntimeFault.logExcerpt(log()));
        }
        return RuntimeFault.ended(
                displayName, code == null ? null : code.intValue(), Boolean.TRUE.equals(state.getOOMKilled()), log());
    }

    InspectContainerResponse inspect() {
        return engine.call("inspect " + displayName, docker -> docker.inspectContainerCmd(name));
    }
}
