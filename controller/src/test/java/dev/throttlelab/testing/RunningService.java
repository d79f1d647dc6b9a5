package dev.throttlelab.testing;

import dev.throttlelab.agent.cgroup.Cgroup;
import dev.throttlelab.agent.wire.Endpoint;
import dev.throttlelab.agent.wire.Knock;
import dev.throttlelab.plan.PlanReader;
import dev.throttlelab.runtime.Readiness;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.Stage;
import dev.throttlelab.runtime.local.LocalRuntime;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A service that runs before any trial does, in a cgroup of its own beneath one that has the plan's limits. */
public final class RunningService implements AutoCloseable {
    private final Session session = new Session(System.err::println);
    private final LocalRuntime runtime = new LocalRuntime(session);
    private final Stage stage;
    private final Replica replica;
    private final Path limited;

    /** Takes a plan's {@code target} and {@code limits}. */
    public RunningService(String plan) {
        stage = runtime.stage(
                PlanReader.read(plan + "\nload: {rate: 1}", Path.of("plan.yaml"), List.of(), Map.of())
                        .cells()
                        .get(0),
                Slot.ANYWHERE);
        replica = stage.startTargets().toList().get(0);
        Readiness.await(
                stage,
                "the service",
                new Knock(Endpoint.plain(replica.host(), replica.port()), null),
                System.nanoTime(),
                Duration.ofMinutes(3));
        Cgroup group = Cgroup.of(replica.probe().watch());
        limited = group.cpuFolder();
        group.folders().forEach((controller, folder) -> {
            if (!controller.equals("cpuset")) {
                Shell.sh(
                        "mkdir -p \"$1/inner\"; echo $2 >\"$1/inner/cgroup.procs\"",
                        folder,
                        replica.probe().watch().pid());
            }
        });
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
            stage.close();
        }
    }
}
