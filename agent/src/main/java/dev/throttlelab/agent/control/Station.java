package dev.throttlelab.agent.control;

import com.fasterxml.jackson.databind.JsonNode;
import dev.throttlelab.agent.cgroup.Cgroup;
import dev.throttlelab.agent.cgroup.CpuSet;
import dev.throttlelab.agent.cgroup.Host;
import dev.throttlelab.agent.cgroup.Probe;
import dev.throttlelab.agent.load.Drive;
import dev.throttlelab.agent.load.Driver;
import dev.throttlelab.agent.load.Rehearsal;
import dev.throttlelab.agent.os.Libc;
import dev.throttlelab.agent.wire.ClockOffset;
import dev.throttlelab.agent.wire.Endpoint;
import dev.throttlelab.agent.wire.Inspection;
import dev.throttlelab.agent.wire.LoadOrder;
import dev.throttlelab.agent.wire.Machine;
import dev.throttlelab.agent.wire.ProbeOrder;
import dev.throttlelab.agent.wire.ProbeReport;
import dev.throttlelab.agent.wire.Route;
import dev.throttlelab.agent.wire.Watch;
import dev.throttlelab.agent.wire.Wire;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The driver and probe roles of one agent. It runs one trial's load at a time, and probes any number of targets. */
public final class Station {
    private static final int CLOCK_PINGS = 12;
    private static final Duration PING_PATIENCE = Duration.ofSeconds(10);
    private static final Duration RELAY_PATIENCE = Duration.ofHours(1);

    private final Driver driver = new Driver();
    private final Map<Watch, Probe> probes = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable Drive> drive = new AtomicReference<>();
    private final String token;

    /** Taken before any pinning narrows what this process may use. */
    private final Machine machine = Host.describe();

    public Station(String token) {
        this.token = token;
    }

    public void serve(Routes routes) {
        routes.on(Route.CLOCK, nothing -> System.nanoTime())
                .on(Route.OFFSET, this::offset)
                .on(Route.MACHINE, nothing -> machine)
                .obey(Route.PIN, Station::pin)
                .on(Route.KNOCK, driver::knock)
                .on(
                        Route.RELAY,
                        relay -> Wire.read(
                                call(relay.agent(), relay.path(), relay.body(), RELAY_PATIENCE), JsonNode.class))
                .obey(Route.REHEARSE, rate -> Rehearsal.run(driver, rate))
                .on(Route.LOAD_PREPARE, this::prepare)
                .obey(Route.LOAD_START, start -> drive().start(start))
                .on(Route.LOAD_PROGRESS, nothing -> drive().progress())
                .on(Route.LOAD_REPORT, nothing -> drive().report())
                .on(Route.INSPECT, Station::inspect)
                .obey(Route.PROBE_START, this::startProbe)
                .on(Route.PROBE_REPORT, this::finishProbe)
                .obey(Route.RESET, nothing -> reset());
    }

    private LoadOrder.Captured prepare(LoadOrder order) {
        Drive next = driver.prepare(order);
        replace(next);
        return next.captured();
    }

    private Drive drive() {
        Drive current = drive.get();
        if (current == null) {
            throw new IllegalStateException("no load has been prepared");
        }
        return current;
    }

    private void replace(@Nullable Drive next) {
        Drive previous = drive.getAndSet(next);
        if (previous != null) {
            previous.close();
        }
    }

    private void startProbe(ProbeOrder order) {
        Probe previous = probes.put(order.watch(), new Probe(Cgroup.of(order.watch()), order));
        if (previous != null) {
            previous.close();
        }
    }

    private ProbeReport finishProbe(Watch watch) {
        Probe probe = probes.remove(watch);
        if (probe == null) {
            throw new IllegalStateException("no probe has been started");
        }
        return probe.finish();
    }

    private void reset() {
        probes.values().forEach(Probe::close);
        probes.clear();
        replace(null);
        // Between trials, so that no window pays for collecting the one before it.
        System.gc();
    }

    /** The peer read its clock at some moment of a round trip; the shortest trip bounds that moment best. */
    private ClockOffset offset(Endpoint peer) {
        ClockOffset best = new ClockOffset(0, Long.MAX_VALUE);
        for (int i = 0; i < CLOCK_PINGS; i++) {
            long sent = System.nanoTime();
            String reply = call(peer, Route.CLOCK.path(), Route.Nothing.NOTHING, PING_PATIENCE);
            long half = (System.nanoTime() - sent) / 2;
            if (half < best.uncertaintyNanos()) {
                best = new ClockOffset(Wire.read(reply, Long.class) - (sent + half), half);
            }
        }
        return best;
    }

    private String call(Endpoint agent, String path, Object body, Duration patience) {
        Driver.Reply reply = driver.post(agent, path, Map.of(Wire.TOKEN_HEADER, token), Wire.write(body), patience);
        if (reply.status() != 200) {
            throw new IllegalStateException(
                    reply.body().isEmpty() ? "status " + reply.status() + " from " + path : reply.body());
        }
        return reply.body();
    }

    private static Inspection inspect(Watch watch) {
        Cgroup cgroup = Cgroup.of(watch);
        return new Inspection(cgroup.limits(), cgroup.counters(), cgroup.oomKills());
    }

    /** Affinity is per thread, and a new thread takes its creator's. */
    private static void pin(CpuSet cpus) {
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
