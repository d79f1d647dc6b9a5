package dev.throttlelab.runtime.local;

import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.plan.BadPlanException;
import dev.throttlelab.runtime.AgentPool;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.WatchedTarget;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Starts drivers and probes as children of the controller, outside any target's limits. */
public final class LocalAgents {
    private LocalAgents() {}

    public static AgentPool pool(Session session) {
        return new AgentPool(slotId -> start(session));
    }

    /** A probe for a cgroup of this machine. Throws {@link BadPlanException} if there is no such group. */
    public static WatchedTarget watch(Session session, String cgroup) {
        CgroupLocator locator = CgroupLocator.path(cgroup);
        Path folder;
        try {
            folder = Cgroup.of(locator).cpuFolder();
        } catch (IllegalStateException e) {
            throw new BadPlanException(e.getMessage() + "; /proc/PID/cgroup names the group of a process");
        }
        AgentPool pool = pool(session);
        return new WatchedTarget(
                new Replica.ProbeHandle(pool.take(0, 1).get(0), locator), () -> Files.exists(folder), pool::close);
    }

    private static AgentPool.Started start(Session session) {
        ChildProcess child = ChildProcess.agent("the driver", List.of(), session.driverLaunch(), 0, session.token());
        try {
            child.awaitPaused();
            child.resume();
            Endpoint endpoint = Endpoint.plain(
                    "127.0.0.1",
                    Integer.parseInt(child.awaitLine(Protocol.LISTENING).strip()));
            return new AgentPool.Started(session.agent("the driver", endpoint, endpoint, null), () -> {
                if (!child.isAlive()) {
                    session.notice("Warning: " + child.ended(false).reason());
                }
                child.close();
            });
        } catch (RuntimeException e) {
            child.close();
            throw e;
        }
    }
}
