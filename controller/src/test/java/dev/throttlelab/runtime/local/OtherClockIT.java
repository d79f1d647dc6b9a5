package dev.throttlelab.runtime.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.plan.Plan;
import dev.throttlelab.plan.parse.PlanReader;
import dev.throttlelab.run.trial.TrialOutcome;
import dev.throttlelab.run.trial.TrialRunner;
import dev.throttlelab.run.trial.Window;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.AgentLaunch;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Replica;
import dev.throttlelab.runtime.Session;
import dev.throttlelab.runtime.Slot;
import dev.throttlelab.runtime.TargetRuntime;
import dev.throttlelab.store.result.ClockSync;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.RequestCounts;
import dev.throttlelab.testing.Needs;
import dev.throttlelab.testing.Shell;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A driver and probe whose monotonic clock is a day ahead, as on another machine. */
@Tag("long")
class OtherClockIT {
    private static final Duration AHEAD = Duration.ofDays(1);
    private static final String UNSHARE = "unshare --time --monotonic " + AHEAD.toSeconds() + " --fork --kill-child";

    @Test
    void itSendsAndSamplesInTheFirstDriversWindow() {
        Needs.cgroups();
        assumeTrue(Shell.succeeds(UNSHARE + " true"), "no time namespace can be made");
        Plan plan = PlanReader.read("""
                target: {burn: 60ms}
                limits: {cpus: 0.3}
                load: {rate: 3, arrivals: constant, duration: 2s, warmup: 0s}
                """, Path.of("plan.yaml"), List.of(), Map.of());
        try (Session session = new Session(line -> {});
                LocalRuntime local = new LocalRuntime(session);
                ChildProcess child = ChildProcess.agent(
                        "the far agent",
                        List.of(UNSHARE.split(" ", -1)),
                        AgentLaunch.control(false),
                        0,
                        session.token())) {
            child.awaitPaused();
            child.resume();
            Endpoint endpoint = Endpoint.plain(
                    "127.0.0.1",
                    Integer.parseInt(child.awaitLine(Protocol.LISTENING).strip()));
            AgentClient far = session.agent("the far agent", endpoint, endpoint, null);

            TrialOutcome outcome = new TrialRunner(joinedBy(far, local), plan.secrets())
                    .run(List.of(new Window(plan.cells().get(0), 0)), Slot.ANYWHERE, (phase, p99) -> {})
                    .get(0);

            assertThat(outcome).isInstanceOf(TrialOutcome.Measured.class);
            Measurement measured = ((TrialOutcome.Measured) outcome).measurement();
            assertThat(measured.drivers())
                    .extracting(DriverResult::total)
                    .containsOnly(new RequestCounts(3, 3, 0, 0, 0))
                    .hasSize(2);
            ClockSync clock = measured.drivers().get(1).clock();
            assertThat(clock.offsetNanos()).isCloseTo(AHEAD.toNanos(), within(clock.uncertaintyNanos()));
            ProbeResult probe = measured.probes().get(0);
            assertThat(probe.clock()).isEqualTo(clock);
            assertThat((probe.window().usageNanos() + probe.drainUsageNanos()) / 6e6)
                    .isBetween(59.0, 90.0);
            assertThat(measured.tail().slowest()).anyMatch(request -> request.frozenNanos() > 0);
        }
    }

    /** The runtime, with that agent as a second driver and as the probe. */
    private static TargetRuntime joinedBy(AgentClient far, LocalRuntime local) {
        return changed(
                TargetRuntime.class,
                local,
                Map.of(
                        "deploy",
                        deployment -> changed(
                                Deployment.class,
                                (Deployment) deployment,
                                Map.of(
                                        "drivers", near -> List.of(((List<?>) near).get(0), far),
                                        "startTargets",
                                                replicas -> ((Stream<?>) replicas)
                                                        .map(Replica.class::cast)
                                                        .map(replica -> new Replica(
                                                                replica.service(),
                                                                replica.host(),
                                                                replica.port(),
                                                                new Replica.ProbeHandle(
                                                                        far,
                                                                        replica.probe()
                                                                                .cgroup()),
                                                                replica.startedNanos(),
                                                                null,
                                                                null))))));
    }

    /** The same object, but for what the named methods return. */
    private static <T> T changed(Class<T> type, T real, Map<String, UnaryOperator<Object>> changes) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> changes.getOrDefault(method.getName(), UnaryOperator.identity())
                        .apply(method.invoke(real, arguments))));
    }
}
