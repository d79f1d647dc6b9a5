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
import dev.throttlelab.api.protocol.LoadProgress;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.api.protocol.ServeOrder;
import dev.throttlelab.evidence.TrialEvidence;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Target;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.store.result.DriverResult;
import dev.throttlelab.store.result.Measurement;
import dev.throttlelab.store.result.ProbeResult;
import dev.throttlelab.store.result.TenantResult;
import dev.throttlelab.timeline.WindowRequests;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The warm-up and the measured window of one trial, on targets that are ready. */
final class LoadTrial {
    private static final Duration POLL = Duration.ofMillis(500);
    private static final Duration LAST_POLL = Duration.ofMillis(20);

    /** This long after a phase and its timeout, every request has ended unless the driver is stuck. */
    private static final Duration GRACE_PERIOD = Duration.ofSeconds(20);

    private static final Duration BUSY_TIMEOUT = Duration.ofMinutes(1);

    private final Deployment deployment;
    private final Cell cell;
    private final Load load;
    private final ReadyTargets targets;
    private final @Nullable Tenants tenants;
    private final TrialListener listener;
    private final List<AgentClient> drivers;

    LoadTrial(
            Deployment deployment, Cell cell, ReadyTargets targets, @Nullable Tenants tenants, TrialListener listener) {
        this.tenants = tenants;
        this.deployment = deployment;
        this.cell = cell;
        this.load = cell.load();
        this.targets = targets;
        this.listener = listener;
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
        Duration bound = load.maxWarmup();
        AutoWarmup auto = bound == null ? null : warmUpUntilSettled(bound);
        if (auto == null && !load.warmup().isZero()) {
            ClockSynchronizer clocks = new ClockSynchronizer(drivers.get(0));
            drive(TrialPhase.WARMING_UP, 0, load.warmup(), clocks, clocks.earliestStart(drivers));
        }

        // Clocks drift, so they are synchronized again after the warm-up.
        ClockSynchronizer clocks = new ClockSynchronizer(drivers.get(0));
        Slices slices = load.profile().slices();
        WindowProbes probes = new WindowProbes(targets, runningTenants(), clocks, slices);
        List<ContextSwitches> before = selfReportedSwitches();
        long opening = opening(clocks, probes.ofServices, probes.ofTenants);
        probes.start(opening, load.duration().toNanos());
        drive(TrialPhase.MEASURING, 0, load.duration(), clocks, opening, probes.ofServices, probes.ofTenants);
        probes.rest();
        ProbeGroup.Results probed = finish(probes.ofServices, before);
        List<TenantResult> others = probes.finishTenants();
        List<LoadReport> reports = reports();
        var unused = runningTenants();
        deployment.checkAlive();
        targets.requireNoneKilled();

        List<DriverResult> results = IntStream.range(0, drivers.size())
                .mapToObj(i -> ResultConverter.driver(
                        reports.get(i), slices, drivers.get(i).node(), clocks.of(drivers.get(i))))
                .toList();
        Schedule schedule = load.schedule(repetition);
        requireAllCounted(reports, results, schedule.count());
        HangDetector.requireNone(results, probed.results());
        TrialEvidence evidence = new TrialEvidence(
                WindowRequests.sent(
                        reports,
                        schedule,
                        targets.endpoints().size(),
                        load.timeout().toNanos()),
                probed.samples());
        return new TrialOutcome.Measured(
                new Measurement(
                        load.seedOf(repetition),
                        load.duration().toNanos(),
                        load.timeout().toNanos(),
                        results,
                        probes.services(probed, others, evidence),
                        null,
                        auto == null ? null : auto.elapsed().toNanos(),
                        null),
                Stream.of(
                                probed.errors().stream(),
                                Stream.ofNullable(auto).flatMap(AutoWarmup::warnings),
                                SessionWarnings.about(load, reports, results, redactor::redact))
                        .flatMap(warnings -> warnings)
                        .toList(),
                evidence.attachments());
    }

    private AutoWarmup warmUpUntilSettled(Duration bound) {
        Duration round = AutoWarmup.roundLength(load);
        AutoWarmup warmup = new AutoWarmup(bound);
        while (warmup.needsAnotherRound()) {
            long began = System.nanoTime();
            ClockSynchronizer clocks = new ClockSynchronizer(drivers.get(0));
            ProbeGroup probes = new ProbeGroup(targets, clocks, Slices.SECONDS);
            long opening = opening(clocks, probes);
            probes.start(opening, round.toNanos());
            drive(TrialPhase.WARMING_UP, warmup.rounds(), round, clocks, opening, probes);
            List<ProbeResult> probed = probes.finish(List::of).results();
            warmup.add(AutoWarmup.Round.of(System.nanoTime() - began, reports(), probed));
        }
        return warmup;
    }

    private ReadyTargets runningTenants() {
        return tenants == null ? new ReadyTargets(List.of()) : tenants.running();
    }

    private long opening(ClockSynchronizer clocks, ProbeGroup... groups) {
        return clocks.earliestStart(
                Stream.concat(Stream.of(groups).flatMap(group -> group.agents().stream()), drivers.stream())
                        .toList());
    }

    /** Starts the warm-up or the window on every driver, and returns when its time is up and every request has ended. */
    private void drive(
            TrialPhase phase,
            int round,
            Duration length,
            ClockSynchronizer clocks,
            long atNanos,
            ProbeGroup... probes) {
        listener.onProgress(phase, null);
        for (AgentClient driver : drivers) {
            driver.call(
                    Route.LOAD_START,
                    new LoadOrder.Start(phase == TrialPhase.WARMING_UP, round, clocks.toAgentTime(driver, atNanos)));
        }
        long untilStart = atNanos - drivers.get(0).ask(Route.CLOCK);
        long closing = System.nanoTime() + Math.max(0, untilStart + length.toNanos());
        while (true) {
            long left = closing - System.nanoTime();
            // A backlog can take as long as the timeout to drain, so polling slows down again meanwhile.
            Interruption.sleep(Duration.ofNanos(Math.min(POLL.toNanos(), Math.abs(left) + LAST_POLL.toNanos())));
            deployment.checkAlive();
            LoadProgress progress = LoadProgress.of(drivers.stream()
                    .map(driver -> driver.ask(Route.LOAD_PROGRESS))
                    .toList());
            listener.onProgress(phase, progress.p99Micros());
            long over = System.nanoTime() - closing;
            if (over > 0 && progress.done()) {
                return;
            }
            Stream.of(probes).forEach(ProbeGroup::collect);
            if (over > load.longestDrain().plus(GRACE_PERIOD).toNanos()) {
                throw new RuntimeFault("the driver hung: its requests had not ended " + GRACE_PERIOD.toSeconds()
                        + " s after their timeout");
            }
        }
    }

    /** A probe in a driver's process fails if the driver exhausts a resource; the trial then reports the exhaustion. */
    private ProbeGroup.Results finish(ProbeGroup probes, List<ContextSwitches> before) {
        try {
            return probes.finish(() -> switchesSince(before));
        } catch (RuntimeFault e) {
            if (drivers.stream().anyMatch(AgentClient::isLost)
                    || reports().stream().allMatch(report -> report.exhausted().isEmpty())) {
                throw e;
            }
            return new ProbeGroup.Results(List.of(), Map.of(), 0, List.of());
        }
    }

    private List<LoadReport> reports() {
        return drivers.stream()
                .map(driver -> driver.call(Route.LOAD_REPORT, Route.Nothing.NOTHING, BUSY_TIMEOUT))
                .toList();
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
