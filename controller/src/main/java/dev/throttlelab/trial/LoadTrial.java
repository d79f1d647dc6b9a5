package dev.throttlelab.trial;

import dev.throttlelab.agent.wire.LoadOrder;
import dev.throttlelab.agent.wire.LoadProgress;
import dev.throttlelab.agent.wire.LoadReport;
import dev.throttlelab.agent.wire.Route;
import dev.throttlelab.agent.wire.ServeOrder;
import dev.throttlelab.agent.wire.Switches;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Load;
import dev.throttlelab.plan.Target;
import dev.throttlelab.result.DriverResult;
import dev.throttlelab.result.Measurement;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import dev.throttlelab.runtime.Stage;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The warm-up and the measured window of one trial, on targets that are ready. */
final class LoadTrial {
    private static final Duration POLL = Duration.ofMillis(500);
    private static final Duration LAST_POLL = Duration.ofMillis(20);

    /** Beyond a stretch and its timeout, every request has ended unless the driver is stuck. */
    private static final Duration OVERTIME = Duration.ofSeconds(20);

    private static final Duration BUSY_PATIENCE = Duration.ofMinutes(1);

    private final Stage stage;
    private final Cell cell;
    private final Load load;
    private final Targets targets;
    private final Onlooker onlooker;
    private final List<AgentClient> drivers;

    LoadTrial(Stage stage, Cell cell, Targets targets, Onlooker onlooker) {
        this.stage = stage;
        this.cell = cell;
        this.load = cell.load();
        this.targets = targets;
        this.onlooker = onlooker;
        this.drivers = stage.drivers();
    }

    Outcome run(int repetition, Censor censor) {
        Duration setup = load.timeout()
                .plus(BUSY_PATIENCE)
                .multipliedBy(1 + (long) load.setup().size() * cell.replicas());
        for (int i = 0; i < drivers.size(); i++) {
            AgentClient driver = drivers.get(i);
            LoadOrder order = Orders.load(load, repetition, targets.endpoints(), i, drivers.size());
            censor.setUp(cell, () -> driver.call(Route.LOAD_PREPARE, order, setup));
        }
        if (!load.warmup().isZero()) {
            Clocks clocks = new Clocks(drivers.get(0));
            drive(Phase.WARMING_UP, load.warmup(), clocks, clocks.soon(drivers));
        }

        // Clocks drift, so they are set afresh after the warm-up.
        Clocks clocks = new Clocks(drivers.get(0));
        Probes probes = new Probes(targets, clocks);
        List<Switches> before = ownSwitches();
        long opening = clocks.soon(
                Stream.concat(probes.agents().stream(), drivers.stream()).toList());
        probes.start(opening, load.duration().toNanos());
        drive(Phase.MEASURING, load.duration(), clocks, opening);
        Probes.Seen seen = finish(probes, before);
        List<LoadReport> reports = reports();
        stage.checkAlive();
        targets.requireNoneKilled();

        List<DriverResult> results = IntStream.range(0, drivers.size())
                .mapToObj(i -> Readings.driver(reports.get(i), drivers.get(i).node(), clocks.of(drivers.get(i))))
                .toList();
        long scheduled = load.schedule(repetition).count();
        requireWhole(results, scheduled);
        Hangs.since(results, seen.results()).ifPresent(second -> {
            throw new RuntimeFault(
                    "the target hung: from second " + second + " of the window on, it answered nothing and stood idle");
        });
        return new Outcome.Measured(
                new Measurement(
                        load.seedOf(repetition),
                        load.duration().toNanos(),
                        load.timeout().toNanos(),
                        results,
                        targets.results(),
                        seen.results(),
                        Tails.of(reports, seen.frozen(), scheduled),
                        null),
                seen.flaws());
    }

    /** Starts a stretch on every driver, and returns when its time is up and every request of it has ended. */
    private void drive(Phase phase, Duration length, Clocks clocks, long atNanos) {
        onlooker.see(phase, null);
        for (AgentClient driver : drivers) {
            driver.call(
                    Route.LOAD_START,
                    new LoadOrder.Start(phase == Phase.WARMING_UP, clocks.on(driver, atNanos)),
                    AgentClient.PROMPT);
        }
        long untilStart = atNanos - drivers.get(0).ask(Route.CLOCK);
        long closing = System.nanoTime() + untilStart + length.toNanos();
        while (true) {
            long left = closing - System.nanoTime();
            // A backlog can take as long as the timeout to drain, and is not polled hard meanwhile.
            Interruption.sleep(Duration.ofNanos(Math.min(POLL.toNanos(), Math.abs(left) + LAST_POLL.toNanos())));
            stage.checkAlive();
            List<LoadProgress> progress = drivers.stream()
                    .map(driver -> driver.ask(Route.LOAD_PROGRESS))
                    .toList();
            onlooker.see(
                    phase,
                    progress.stream()
                            .flatMap(each -> Stream.ofNullable(each.p99Micros()))
                            .max(Long::compare)
                            .orElse(null));
            long over = System.nanoTime() - closing;
            if (over > 0 && progress.stream().allMatch(LoadProgress::done)) {
                return;
            }
            if (over > load.timeout().plus(OVERTIME).toNanos()) {
                throw new RuntimeFault("the driver hung: its requests had not ended " + OVERTIME.toSeconds()
                        + " s after their timeout");
            }
        }
    }

    /** A probe may share its driver's process, and so its shortages; then the shortage is what the trial reports. */
    private Probes.Seen finish(Probes probes, List<Switches> before) {
        try {
            return probes.finish(() -> switchesSince(before));
        } catch (RuntimeFault e) {
            if (drivers.stream().anyMatch(AgentClient::isLost)
                    || reports().stream().allMatch(report -> report.exhausted().isEmpty())) {
                throw e;
            }
            return new Probes.Seen(List.of(), List.of(), 0, List.of());
        }
    }

    private List<LoadReport> reports() {
        return drivers.stream()
                .map(driver -> driver.call(Route.LOAD_REPORT, Route.Nothing.NOTHING, BUSY_PATIENCE))
                .toList();
    }

    private static void requireWhole(List<DriverResult> results, long scheduled) {
        long counted =
                results.stream().mapToLong(result -> result.total().scheduled()).sum();
        if (counted != scheduled) {
            throw new RuntimeFault("the drivers accounted for " + counted + " of " + scheduled + " requests");
        }
    }

    /** A thread a request ends too soon for any scan, so such a target is asked for its own count. */
    private List<Switches> ownSwitches() {
        boolean fleeting = cell.target() instanceof Target.BuiltIn builtIn
                && builtIn.serve().threading() == ServeOrder.Threading.PER_REQUEST;
        return fleeting
                ? targets.endpoints().stream()
                        .map(target ->
                                drivers.get(0).relay(target, Route.SWITCHES, Route.Nothing.NOTHING, BUSY_PATIENCE))
                        .toList()
                : List.of();
    }

    private List<Switches> switchesSince(List<Switches> before) {
        List<Switches> after = ownSwitches();
        return IntStream.range(0, after.size())
                .mapToObj(i -> new Switches(
                        after.get(i).voluntary() - before.get(i).voluntary(),
                        after.get(i).involuntary() - before.get(i).involuntary()))
                .toList();
    }
}
