package dev.throttlelab.run.trial;

import static dev.throttlelab.stats.Aggregates.mapNotNull;
import static dev.throttlelab.stats.Aggregates.sumOf;

import dev.throttlelab.analysis.trial.SessionWarnings;
import dev.throttlelab.api.load.Schedule;
import dev.throttlelab.api.load.Slices;
import dev.throttlelab.api.protocol.ContextSwitches;
import dev.throttlelab.api.protocol.Endpoint;
import dev.throttlelab.api.protocol.JourneyReport;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.api.protocol.ServeOrder;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.timeline.WindowRequests;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The warm-up and the measured window of one trial, on targets that are ready. */
final class LoadTrial {
    private static final Duration BUSY_TIMEOUT = Duration.ofMinutes(1);

    private final Deployment deployment;
    private final Cell cell;
    private final Load load;
    private final ReadyTargets targets;
    private final @Nullable Tenants tenants;
    private final Partner partner;
    private final LoadPhases phases;
    private final List<AgentClient> drivers;

    LoadTrial(
            Deployment deployment,
            Cell cell,
            ReadyTargets targets,
            @Nullable Tenants tenants,
            TrialListener listener,
            Partner partner) {
        this.partner = partner;
        this.tenants = tenants;
        this.deployment = deployment;
        this.cell = cell;
        this.load = partner.share(cell.load());
        this.targets = targets;
        this.phases = new LoadPhases(deployment, load, listener);
        this.drivers = deployment.drivers();
    }

    TrialOutcome run(int repetition, SecretRedactor redactor, GrpcTypes types) {
        Duration setup = load.timeout()
                .plus(BUSY_TIMEOUT)
                .multipliedBy(1 + (long) load.setup().size() * cell.replicas());
        Endpoint first = targets.endpoints().get(0);
        byte[] descriptors = redactor.refusing(() -> types.of(
                load,
                first,
                order -> drivers.get(0).call(Route.REFLECT, order, BUSY_TIMEOUT.multipliedBy(2)),
                login -> redactor.setUp(
                        cell, () -> drivers.get(0).prepare(LoadOrders.setupOnly(load, login, first), setup))));
        for (int i = 0; i < drivers.size(); i++) {
            AgentClient driver = drivers.get(i);
            LoadOrders.sendLog(load, driver);
            LoadOrder order = LoadOrders.load(load, repetition, targets.endpoints(), i, drivers.size(), descriptors);
            redactor.setUp(cell, () -> driver.prepare(order, setup));
        }
        partner.meet();
        Warmup.Outcome warmed = new Warmup(deployment, cell, targets, phases, partner).run();
        partner.meet();

        // Clocks drift, so they are synchronized again after the warm-up.
        ClockSynchronizer clocks = new ClockSynchronizer(drivers.get(0));
        Slices slices = load.profile().slices();
        WindowProbes probes = new WindowProbes(deployment, targets, tenants, clocks, slices);
        List<ContextSwitches> before = selfReportedSwitches();
        long opening = partner.opening(
                drivers.get(0),
                clocks,
                () -> phases.opening(clocks, ClockSynchronizer.WINDOW_LEAD, probes.ofServices, probes.ofTenants));
        probes.start(opening, load.duration().toNanos());
        phases.drive(
                TrialPhase.MEASURING, 0, null, load.duration(), clocks, opening, probes.ofServices, probes.ofTenants);
        // Neither side is worked through or removed while the other still answers.
        partner.meet();
        probes.rest();
        ProbeGroup.Results probed = finish(probes.ofServices, before);
        probes.finishTenants();
        List<LoadReport> reports = phases.reports();
        probes.requireAllAlive();

        List<DriverResult> results = IntStream.range(0, drivers.size())
                .mapToObj(i -> ResultConverter.driver(
                        reports.get(i), slices, drivers.get(i).node(), clocks.of(drivers.get(i))))
                .toList();
        Schedule schedule = load.schedule(repetition);
        requireAllCounted(reports, results, schedule.count());
        long timeoutNanos = load.timeout().toNanos();
        var sent = new WindowProbes.Sent(
                load.seedOf(repetition),
                load.duration().toNanos(),
                timeoutNanos,
                results,
                WindowRequests.sent(reports, schedule, targets.endpoints().size(), timeoutNanos),
                SessionWarnings.about(load, reports, results, redactor::redact).toList());
        return probes.outcome(probed, sent, warmed);
    }

    /** A probe in a driver's process fails if the driver exhausts a resource; the trial then reports the exhaustion. */
    private ProbeGroup.Results finish(ProbeGroup probes, List<ContextSwitches> before) {
        try {
            return probes.finish(() -> switchesSince(before));
        } catch (RuntimeFault e) {
            if (drivers.stream().anyMatch(AgentClient::isLost)
                    || phases.reports().stream()
                            .allMatch(report -> report.exhausted().isEmpty())) {
                throw e;
            }
            return new ProbeGroup.Results(List.of(), Map.of(), 0, List.of());
        }
    }

    /** A journey that began in the window has ended or paused, and some that ended had begun before it. */
    private static void requireAllCounted(List<LoadReport> reports, List<DriverResult> results, long scheduled) {
        List<JourneyReport> journeys = mapNotNull(reports, LoadReport::journeys);
        long counted = journeys.isEmpty()
                ? sumOf(results, result -> result.total().scheduled())
                : sumOf(results, result -> DriverResult.total(result.journeys()).scheduled())
                        + sumOf(journeys, each -> each.openAtEnd() - each.openAtStart());
        if (counted != scheduled) {
            throw new RuntimeFault("the drivers accounted for " + counted + " of " + scheduled
                    + (journeys.isEmpty() ? " requests" : " journeys"));
        }
    }

    /** Per-request threads exit before a scan finds them, so such a target is asked for its own count. */
    private List<ContextSwitches> selfReportedSwitches() {
        boolean threadPerRequest = cell.target() instanceof Target.BuiltIn builtIn
                && builtIn.serve().threading() == ServeOrder.Threading.PER_REQUEST;
        return threadPerRequest
                ? targets.endpoints().stream()
                        .map(target ->
                                drivers.get(0).relay(target, Route.SWITCHES, Route.Nothing.NOTHING, BUSY_TIMEOUT))
                        .toList()
                : List.of();
    }

    private List<ContextSwitches> switchesSince(List<ContextSwitches> before) {
        List<ContextSwitches> after = selfReportedSwitches();
        return IntStream.range(0, after.size())
                .mapToObj(i -> new ContextSwitches(
                        after.get(i).voluntary() - before.get(i).voluntary(),
                        after.get(i).involuntary() - before.get(i).involuntary()))
                .toList();
    }
}
