package dev.throttlelab.agent.control;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.agent.load.Driver;
import dev.throttlelab.agent.load.GrpcReflection;
import dev.throttlelab.agent.load.JitWarmup;
import dev.throttlelab.agent.load.LoadSession;
import dev.throttlelab.agent.load.SessionSecrets;
import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.probe.Sampler;
import dev.throttlelab.agent.probe.Survey;
import dev.throttlelab.agent.profile.FlagVariables;
import dev.throttlelab.agent.profile.Profiler;
import dev.throttlelab.api.cgroup.Cgroup;
import dev.throttlelab.api.cgroup.CgroupLocator;
import dev.throttlelab.api.cgroup.CpuSet;
import dev.throttlelab.api.cgroup.Host;
import dev.throttlelab.api.cgroup.Machine;
import dev.throttlelab.api.load.ReplayLogs;
import dev.throttlelab.api.protocol.CgroupSnapshot;
import dev.throttlelab.api.protocol.ClockOffset;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.PinOrder;
import dev.throttlelab.api.protocol.Protocol;
import dev.throttlelab.api.protocol.RelayedCall;
import dev.throttlelab.api.protocol.Route;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The driver and probe roles of one agent. It runs one trial's load at a time, and probes any number of targets. */
public final class AgentService {
    private static final int CLOCK_PINGS = 12;
    private static final Duration PING_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration RELAY_TIMEOUT = Duration.ofHours(1);

    private final Driver driver = new Driver();
    private final JitWarmup warmup = new JitWarmup(driver);
    private final Sampler sampler = new Sampler();
    private final Survey survey = new Survey(sampler, Cgroup::finder);
    private final Profiler profiler = new Profiler();
    private final AtomicReference<@Nullable LoadSession> session = new AtomicReference<>();

    private final String token;

    /** One for each load since the last reset, since a target's log covers them all. */
    private final Queue<SessionSecrets> secrets = new ConcurrentLinkedQueue<>();

    /** Taken before any pinning narrows what this process may use. */
    private final Machine machine = Host.describe();

    public AgentService(String token) {
        this.token = token;
    }

    public void serve(ControlRouter routes) {
        routes.on(Route.CLOCK, nothing -> System.nanoTime())
                .on(Route.OFFSET, this::offset)
                .on(Route.MACHINE, nothing -> machine)
                .onCommand(Route.PIN, this::pin)
                .on(Route.CHECK_READY, driver::checkReady)
                .on(Route.REFLECT, order -> GrpcReflection.ask(driver, order))
                .on(Route.RELAY, this::relay)
                .onCommand(Route.JIT_WARMUP, rate -> JitWarmup.run(driver, rate))
                .on(Route.LOAD_REPLAY, ReplayLogs::receive)
                .on(Route.LOAD_PREPARE, this::prepare)
                .onCommand(Route.LOAD_START, start -> session().start(start))
                .on(Route.LOAD_CAPTURED, nothing -> SessionSecrets.ofAll(secrets))
                .on(Route.LOAD_PROGRESS, nothing -> session().progress())
                .on(Route.LOAD_REPORT, nothing -> session().report())
                .on(Route.INSPECT, AgentService::inspect)
                .onCommand(Route.PROBE_START, order -> sampler.add(Cgroup.of(order.cgroup()), order))
                .on(Route.PROBE_REPORT, sampler::report)
                .on(Route.SURVEY, survey::follow)
                .onCommand(Route.PROFILE_CHECK, profiler::check)
                .onCommand(Route.PROFILE_START, profiler::start)
                .on(Route.PROFILE_REPORT, profiler::report)
                .on(Route.PROFILE_VARIABLES, FlagVariables::of)
                .onCommand(Route.RESET, nothing -> reset());
    }

    private LoadOrder.Captured prepare(LoadOrder order) {
        LoadSession current = session.get();
        if (current != null && current.continueWith(order)) {
            return SessionSecrets.ofAll(secrets);
        }
        warmup.cover(order);
        SessionSecrets own = new SessionSecrets();
        secrets.add(own);
        replace(driver.prepare(order, own));
        return own.captured();
    }

    private LoadSession session() {
        LoadSession current = session.get();
        if (current == null) {
            throw new IllegalStateException("no load has been prepared");
        }
        return current;
    }

    private void replace(@Nullable LoadSession next) {
        LoadSession previous = session.getAndSet(next);
        if (previous != null) {
            previous.close();
        }
    }

    private void reset() {
        sampler.removeAll();
        profiler.removeAll();
        replace(null);
        secrets.clear();
        // Between trials, so that no window pays for collecting the previous trial's garbage.
        System.gc();
    }

    /** The peer read its clock at some moment of a round trip; the shortest trip bounds that moment best. */
    private ClockOffset offset(Endpoint peer) {
        ClockOffset best = new ClockOffset(0, Long.MAX_VALUE);
        for (int i = 0; i < CLOCK_PINGS; i++) {
            long sent = System.nanoTime();
            String reply = driver.call(peer, token, Route.CLOCK.path(), Route.Nothing.NOTHING, PING_TIMEOUT);
            long half = (System.nanoTime() - sent) / 2;
            if (half < best.uncertaintyNanos()) {
                best = new ClockOffset(Protocol.read(reply, Long.class) - (sent + half), half);
            }
        }
        return best;
    }

    private JsonNode relay(RelayedCall relayed) {
        String reply = driver.call(relayed.agent(), token, relayed.path(), relayed.body(), RELAY_TIMEOUT);
        return Protocol.read(reply, JsonNode.class);
    }

    private static CgroupSnapshot inspect(CgroupLocator locator) {
        Cgroup cgroup = Cgroup.of(locator);
        return new CgroupSnapshot(cgroup.limits(), cgroup.counters(), cgroup.oomKills());
    }

    /** Affinity is per thread, and a new thread takes its creator's. */
    private void pin(PinOrder order) {
        CpuSet cpus = order.cpus();
        // Keeping a CPU awake would spend a quota, and so freeze the driver.
        boolean spins = order.toItself() && !Host.hasQuota();
        // Whole cores only, since a busy hardware thread slows its sibling, which may be the target's.
        driver.setOwnCpus(machine.cores().stream()
                .filter(core -> spins && cpus.containsAll(core))
                .map(core -> core.cpus().first())
                .toList());
        for (long thread : Host.threads()) {
            try {
                Libc.setAffinity((int) thread, cpus);
            } catch (RuntimeException e) {
                if (Host.threads().contains(thread)) {
                    throw e;
                }
            }
        }
    }
}
