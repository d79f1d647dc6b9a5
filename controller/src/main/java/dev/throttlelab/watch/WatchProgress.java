package dev.throttlelab.watch;

import dev.throttlelab.run.progress.Console;
import dev.throttlelab.run.progress.TimeEstimates;
import dev.throttlelab.text.NumberFormats;
import dev.throttlelab.timeline.CounterSample;
import java.time.Duration;
import java.util.function.Consumer;

/** Shows how a live watch is going: in a terminal at every snapshot, and elsewhere at growing intervals. */
final class WatchProgress implements Consumer<FleetSnapshot> {
    private static final Duration LAST_LINE_INTERVAL = Duration.ofMinutes(10);

    private final Console console;
    private final Consumer<FleetSnapshot> table;
    private long nextLineNanos = Duration.ofSeconds(10).toNanos();

    /** The {@code table} stands in for the line where a terminal shows several targets. */
    WatchProgress(Console console, Consumer<FleetSnapshot> table) {
        this.table = table;
        this.console = console;
    }

    @Override
    public void accept(FleetSnapshot fleet) {
        if (console.isTerminal() && fleet.targets().size() > 1) {
            table.accept(fleet);
            return;
        }
        Duration left = fleet.left();
        String line = "watching  " + state(fleet) + (left == null ? "" : TimeEstimates.format(left) + " left");
        console.setStatus(line);
        long elapsed = fleet.elapsed().toNanos();
        if (!console.isTerminal() && elapsed > nextLineNanos) {
            nextLineNanos = elapsed + Math.min(elapsed, LAST_LINE_INTERVAL.toNanos());
            console.print(line);
        }
    }

    private static String state(FleetSnapshot fleet) {
        if (fleet.targets().size() != 1) {
            long throttled = fleet.targets().stream()
                    .filter(target -> target.underLimit().wasThrottled())
                    .count();
            return NumberFormats.count(fleet.targets().size(), "target") + "  " + throttled + " throttled  ";
        }
        CounterSample rise = fleet.targets().get(0).underLimit().surveyed();
        double cpus = (double) rise.usageNanos() / Math.max(1, rise.nanos());
        double throttled = (double) rise.throttledPeriods() / rise.periods();
        return NumberFormats.cpus(NumberFormats.brief(cpus)) + " in use  "
                + (rise.periods() == 0 ? "" : "throttled in " + NumberFormats.percent(throttled) + " of periods  ");
    }
}
