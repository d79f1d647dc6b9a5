package dev.throttlelab.run.trial;

import dev.throttlelab.api.protocol.FastRound;
import dev.throttlelab.api.protocol.LoadOrder;
import dev.throttlelab.api.protocol.LoadProgress;
import dev.throttlelab.api.protocol.LoadReport;
import dev.throttlelab.api.protocol.Route;
import dev.throttlelab.plan.Load;
import dev.throttlelab.runtime.AgentClient;
import dev.throttlelab.runtime.Deployment;
import dev.throttlelab.runtime.Interruption;
import dev.throttlelab.runtime.RuntimeFault;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the loads that a deployment's drivers have been prepared for, one at a time. */
final class LoadPhases {
    private static final Duration POLL = Duration.ofMillis(500);
    private static final Duration LAST_POLL = Duration.ofMillis(20);

    /** This long after a phase and its timeout, every request has ended unless the driver is stuck. */
    private static final Duration GRACE_PERIOD = Duration.ofSeconds(20);

    private static final Duration REPORT_TIMEOUT = Duration.ofMinutes(1);

    private final Deployment deployment;
    private final Load load;
    private final TrialListener listener;
    private final List<AgentClient> drivers;

    LoadPhases(Deployment deployment, Load load, TrialListener listener) {
        this.deployment = deployment;
        this.load = load;
        this.listener = listener;
        this.drivers = deployment.drivers();
    }

    ClockSynchronizer clocks() {
        return new ClockSynchronizer(drivers.get(0));
    }

    long opening(ClockSynchronizer clocks, Duration lead, ProbeGroup... groups) {
        return clocks.earliestStart(
                Stream.concat(Stream.of(groups).flatMap(group -> group.agents().stream()), drivers.stream())
                        .toList(),
                lead);
    }

    /** Starts the warm-up or the window on every driver, and returns when its time is up and every request has ended. */
    void drive(
            TrialPhase phase,
            int round,
            @Nullable FastRound fast,
            Duration length,
            ClockSynchronizer clocks,
            long atNanos,
            ProbeGroup... probes) {
        listener.onProgress(phase, null);
        for (AgentClient driver : drivers) {
            driver.call(
                    Route.LOAD_START,
                    new LoadOrder.Start(
                            phase == TrialPhase.WARMING_UP, round, fast, clocks.toAgentTime(driver, atNanos)));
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

    List<LoadReport> reports() {
        return drivers.stream()
                .map(driver -> driver.call(Route.LOAD_REPORT, Route.Nothing.NOTHING, REPORT_TIMEOUT))
                .toList();
    }
}
