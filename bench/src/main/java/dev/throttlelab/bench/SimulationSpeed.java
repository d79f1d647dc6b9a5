package dev.throttlelab.bench;

import static dev.throttlelab.bench.MarkdownTable.number;

import dev.throttlelab.model.Scenario;
import dev.throttlelab.model.ServiceModel;
import dev.throttlelab.model.SimulatedFigures;
import dev.throttlelab.model.SmallPlans;
import dev.throttlelab.plan.Cell;
import dev.throttlelab.plan.Target;

/** Times a million simulated requests, the first row on a cold JVM. Exits 1 if a row takes 2 s or more. */
final class SimulationSpeed {
    private SimulationSpeed() {}

    public static void main(String[] args) {
        MarkdownTable table = new MarkdownTable("Cell", "Cores", "Seconds", "p99, ms");
        double slowest = Math.max(
                time(table, 2, "target.burn=30ms", "limits.cpus=0.5", "load.rate=10"),
                Math.max(
                        time(table, 2, "target.burn=2ms", "limits.cpus=1", "load.rate=400"),
                        time(table, 64, "target.burn=10ms", "target.threads=200", "limits.cpus=32", "load.rate=2500")));
        System.exit(slowest < 2 ? 0 : 1);
    }

    private static double time(MarkdownTable table, int cores, String... settings) {
        Cell cell = SmallPlans.cell(settings);
        long start = System.nanoTime();
        SimulatedFigures figures = new SimulatedFigures(
                Scenario.of(cell, 0, cores).longRun(1_000_000),
                ServiceModel.of((Target.BuiltIn) cell.target(), 0),
                0.5);
        double seconds = (System.nanoTime() - start) / 1e9;
        table.row("`" + String.join(" ", settings) + "`", cores, number(seconds, 2), number(figures.latencyMs(99), 1));
        return seconds;
    }
}
