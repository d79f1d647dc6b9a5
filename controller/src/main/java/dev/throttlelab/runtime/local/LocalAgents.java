package dev.throttlelab.runtime.local;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.runtime.AgentPool;
import dev.throttlelab.runtime.ProfileRights;
import dev.throttlelab.runtime.Session;
import java.util.List;

/** Starts drivers and probes as children of the controller, outside any target's limits. */
public final class LocalAgents {
    private LocalAgents() {}

    public static AgentPool pool(Session session) {
        return new AgentPool(slotId -> start(session, "the driver"));
    }

    /** They have this user's rights. */
    public static AgentPool profilers(Session session) {
        return ProfileRights.pool(slotId -> start(session, "the profiler"), ProfileRights.OF_PROCESSES);
    }

    private static AgentPool.Started start(Session session, String name) {
        ChildProcess child = ChildProcess.agent(name, List.of(), session.driverLaunch(), 0, session.token());
        try {
            child.awaitPaused();
            child.resume();
            Endpoint endpoint = Endpoint.plain(
                    "127.0.0.1",
                    Integer.parseInt(child.awaitLine(Protocol.LISTENING).strip()));
            return new AgentPool.Started(session.agent(name, endpoint, endpoint, null), () -> {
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
