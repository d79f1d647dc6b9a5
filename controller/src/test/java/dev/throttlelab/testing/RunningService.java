package dev.throttlelab.testing;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.ReadinessCheck;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.ReadinessWaiter;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.local.LocalRuntime;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A service that runs before any trial does, in a cgroup of its own beneath one that has the plan's limits. */
public final class RunningService implements AutoCloseable {
    private final Session session = new Session(System.err::println);
    private final LocalRuntime runtime = new LocalRuntime(session);
    private final Deployment deployment;
    private final Replica replica;
    private final Path limited;

    /** Takes a plan's {@code target} and {@code limits}. */
    public RunningService(String plan) throws IOException {
        deployment = runtime.deploy(
                PlanReader.read(plan + "\nload: {rate: 1}", Path.of("plan.yaml"), List.of(), Map.of())
                        .cells()
                        .get(0),
                Slot.ANYWHERE);
        try {
            replica = deployment.startTargets().toList().get(0);
            ReadinessWaiter.await(
                    deployment,
                    "the service",
                    new ReadinessCheck(Endpoint.plain(replica.host(), replica.port()), null, null),
                    System.nanoTime(),
                    Duration.ofMinutes(3));
            limited = moveDown(replica.probe().cgroup());
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Returns the group that the process was in. A v1 cpuset takes no process until it is given CPUs, so that one is left. */
    private static Path moveDown(CgroupLocator process) throws IOException {
        Cgroup group = Cgroup.of(process);
        for (Map.Entry<String, Path> folder : group.folders().entrySet()) {
            if (!folder.getKey().equals("cpuset")) {
                Path inner = Files.createDirectories(folder.getValue().resolve("inner"));
                Files.writeString(inner.resolve("cgroup.procs"), process.pid().toString());
            }
        }
        return group.cpuFolder();
    }

    public String url() {
        return "http://" + replica.host() + ":" + replica.port();
    }

    /** The group that has the limits. */
    public Path limited() {
        return limited;
    }

    /** The service's own group, which has none. */
    public Path inner() {
        return limited.resolve("inner");
    }

    @Override
    public void close() {
        try (session;
                runtime) {
            deployment.close();
        }
    }
}
