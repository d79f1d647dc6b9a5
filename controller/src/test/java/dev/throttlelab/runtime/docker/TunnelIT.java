package dev.throttlelab.runtime.docker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.throttlelab.agent.Agent;
import dev.throttlelab.agent.wire.Route;
import dev.throttlelab.agent.wire.Wire;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Shell;
import org.junit.jupiter.api.Test;

class TunnelIT {
    @Test
    void anAgentWithNoPublishedPortAnswersThroughTheEngine() {
        Needs.docker();
        try (Session session = new Session(line -> {});
                Engine engine = new Engine();
                Box box = new Box(engine, new Belongings(engine, session), Belongings.AGENT, "the driver")) {
            box.create(
                    new Images(engine, session).agent(),
                    "none",
                    (create, host) -> create.withCmd(AgentLaunch.control().inImage())
                            .withEnv(Wire.TOKEN_VARIABLE + "=" + session.token()));
            box.start();
            Shell.await("the agent listens", () -> box.log().contains(Agent.LISTENING));

            try (Tunnel tunnel = new Tunnel(engine, box.name());
                    AgentClient agent = session.agent("the driver", tunnel.endpoint(), tunnel.endpoint(), null)) {
                assertThat(agent.machine().javaRelease())
                        .isEqualTo(Runtime.version().feature());
                assertThat(agent.ask(Route.CLOCK)).isLessThan(agent.ask(Route.CLOCK));
            }
        }
    }
}
