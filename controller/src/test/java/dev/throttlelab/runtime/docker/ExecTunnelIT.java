package dev.throttlelab.runtime.docker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Shell;
import org.junit.jupiter.api.Test;

class ExecTunnelIT {
    @Test
    void anAgentWithNoPublishedPortAnswersThroughTheEngine() {
        Needs.docker();
        try (Session session = new Session(line -> {});
                DockerEngine engine = new DockerEngine();
                ManagedContainer container = new ManagedContainer(
                        engine, new RunResources(engine, session), RunResources.AGENT, "the driver")) {
            container.create(
                    new Images(engine, session).agent(),
                    "none",
                    (create, host) -> create.withCmd(AgentLaunch.control(false).inImage(AgentLaunch.PORT))
                            .withEnv(Protocol.TOKEN_VARIABLE + "=" + session.token()));
            container.start();
            Shell.await("the agent listens", () -> container.log().contains(Protocol.LISTENING));

            try (ExecTunnel tunnel = new ExecTunnel(engine, container.name());
                    AgentClient agent = session.agent("the driver", tunnel.endpoint(), tunnel.endpoint(), null)) {
                assertThat(agent.machine().javaRelease())
                        .isEqualTo(Runtime.version().feature());
                assertThat(agent.ask(Route.CLOCK)).isLessThan(agent.ask(Route.CLOCK));
            }
        }
    }
}
